"""`status` for a person: one line, then the problems by cause, then a grid of the recent days."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date

import click

from ..api import BatchStatus, DayStatus, Status
from ..progress import counted
from .show import json_line, listed, table

_GRID_DAYS, _GRID_ROWS, _EXAMPLES = 14, 10, 3
# The gravest state comes first.
_MARKS = {
    "failed": "F",
    "held": "H",
    "missing": ".",
    "waiting": "w",
    "withdrawn": "-",
    "empty": "0",
    "loaded": "#",
}
_COMPLETE = ("loaded", "empty")


def show_status(found: Status, as_json: bool) -> bool:
    if as_json:
        return json_line(found.ok, found)
    days = sorted(
        found.days, key=lambda day: ([*_MARKS].index(day.state), -day.business_date.toordinal())
    )
    # A withdrawal is no problem, so it is explained only to someone who asks about that day.
    settled = _COMPLETE if found.batches else (*_COMPLETE, "withdrawn")
    groups = _grouped((d for d in days if d.state not in settled), lambda d: (d.state, d.cause))
    unshown = len(found.problems) - _GRID_ROWS
    paragraphs = [
        [_headline(days)] if days else [],
        [f"ERROR: {problem}" for problem in found.problems[:_GRID_ROWS]],
        [f"... and {counted(unshown, 'more error')}"] if unshown > 0 else [],
        *(list(_problem(group)) for group in groups.values()),
        list(_grid(days)) if days and not found.batches else [],
    ]
    click.echo("\n\n".join("\n".join(lines) for lines in paragraphs if lines))
    if found.batches:
        click.echo()
        header = ("id", "kind", "status", "checkpoint", "started (UTC)", "orders", "net sales")
        table((*header, "note"), list(map(_batch_row, found.batches)))
    return found.ok


def _grouped[Key](
    days: Iterable[DayStatus], key: Callable[[DayStatus], Key]
) -> dict[Key, list[DayStatus]]:
    groups = defaultdict(list)
    for day in days:
        groups[key(day)].append(day)
    return groups


def _dates(days: Sequence[DayStatus]) -> list[date]:
    """A file under a date to come is a problem, and does not move the last date."""
    dates = sorted({day.business_date for day in days})
    return [when for when in dates if when <= date.today()] or dates


def _headline(days: Sequence[DayStatus]) -> str:
    last = _dates(days)[-1]
    states = [day.state for day in days if day.business_date == last]
    age = (date.today() - last).days
    complete = sum(state in _COMPLETE for state in states)
    when = f"{last} ({age:,} days ago)" if age > 1 else last
    return f"{when}: {complete:,} of {counted(len(states), 'store')} complete."


def _problem(days: list[DayStatus]) -> Iterator[str]:
    """Days that share a cause, the latest first."""
    cause = days[0].cause
    yield f"{days[0].state.upper()}: {counted(len(days), 'day')}{f', {cause}' if cause else ''}"
    examples = list(_grouped(days, lambda day: day.message).items())
    for message, same in examples[:_EXAMPLES]:
        stores = listed(list(dict.fromkeys(day.tenant_id for day in same)), 8)
        first, last = same[-1].business_date, same[0].business_date
        said = f": {message.removeprefix(f'{cause}: ')}" if message else ""
        yield f"  {stores} {first if first == last else f'between {first} and {last}'}{said}"
    if rest := sum(len(same) for _, same in examples[_EXAMPLES:]):
        yield f"  ... and {rest:,} more. --tenant narrows this, and --json lists them all."
    shown = (day for _, same in examples[:_EXAMPLES] for day in same if day.advice)
    for advice, same in _grouped(shown, lambda day: day.advice).items():
        yield f"  {advice}"
        commands = list(dict.fromkeys(filter(None, (day.next_command for day in same))))
        yield from (f"    {command}" for command in commands[:_EXAMPLES])
        if len(commands) > _EXAMPLES:
            yield "    ... and likewise for the other days."


def _grid(days: Sequence[DayStatus]) -> Iterator[str]:
    """Stores whose days look alike share a row."""
    dates = _dates(days)[-_GRID_DAYS:]
    recent = [day for day in days if dates[0] <= day.business_date <= dates[-1]]
    rows: dict[str, list[str]] = {}
    for store, own in _grouped(recent, lambda day: day.tenant_id).items():
        marks = {day.business_date: _MARKS[day.state] for day in own}
        rows.setdefault(" ".join(f"{marks.get(when, ''):>2}" for when in dates), []).append(store)
    yield " ".join(f"{when.day:2}" for when in dates) + f"  {dates[0]} to {dates[-1]}"
    for row, stores in list(rows.items())[:_GRID_ROWS]:
        yield f"{row}  {listed(sorted(stores), 3)}"
    if rest := sum(map(len, list(rows.values())[_GRID_ROWS:])):
        yield f"... and {counted(rest, 'more store')}"
    yield ", ".join(f"{_MARKS[state]} {state}" for state in _grouped(recent, lambda day: day.state))


def _batch_row(batch: BatchStatus) -> tuple[object, ...]:
    kind = "snapshot" if batch.pipeline_stage == "extract_raw" else "batch"
    status = f"{batch.status}, current" if batch.is_current else batch.status
    note = f"{batch.trigger} by {batch.requested_by}"
    # A person's reason for an accept or a withdrawal.
    if batch.message and batch.status in ("succeeded", "withdrawn"):
        note += f": {batch.message}"
    progress = (status, batch.checkpoint, f"{batch.started_at:%Y-%m-%d %H:%M:%S}")
    return batch.batch_id, kind, *progress, batch.orders, batch.net_sales, note
