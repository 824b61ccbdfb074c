"""Results as text for people, or as one line of JSON. Each function returns whether all is well."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple
from decimal import Decimal
from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from ..progress import counted

if TYPE_CHECKING:
    from ..api import Check, DayResult, Failure, Result, RetentionPlan

_MOST_LINES = 20


def json_line(ok: bool, *parts: Any) -> bool:
    import msgspec

    fields = {"ok": ok}
    for part in parts:
        fields |= msgspec.to_builtins(part)
    click.echo(msgspec.json.encode(fields))
    return ok


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def table(header: Sequence[str], rows: Sequence[Sequence[object]], err: bool = False) -> None:
    def cell(value: object) -> str:
        if isinstance(value, Decimal):
            return f"{value:,.2f}"
        return f"{value:,}" if isinstance(value, int) else "" if value is None else str(value)

    cells = [list(header), *([cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    numeric = [
        any(isinstance(v, int | Decimal) for v in column) for column in zip(*rows, strict=True)
    ]
    for line in cells:
        padded = (
            text.rjust(width) if right else text.ljust(width)
            for text, width, right in zip(line, widths, numeric, strict=False)
        )
        click.echo("  ".join(padded).rstrip(), err=err)


def result(found: Result, as_json: bool, err: bool = False) -> bool:
    _messages(found)
    if as_json:
        return json_line(found.ok, _totals(found.days), found)
    if found.days:
        _days(found.days, err)
    elif found.snapshots:
        header = ("tenant", "source", "files", "bytes", "dates", "first", "last", "batch")
        table(header, [(*astuple(s)[:7], s.batch_id or "(dry run)") for s in found.snapshots], err)
    repeats = sum(day.superseded_orders for day in found.days)
    closing = [
        f"{repeats:,} repeated orders gave way to a later copy" if repeats else "",
        f"{found.ignored_objects:,} other objects ignored" if found.ignored_objects else "",
        f"dbt {found.dbt}" if found.dbt != "not run" else "",
        f"{found.exported_days:,} tenant-days exported" if found.exported_days else "",
        _count_failures(found.failures),
    ]
    if not (found.days or found.snapshots or found.notes or any(closing[2:])):
        closing.insert(0, "Nothing new")
    if any(closing):
        click.echo("; ".join(filter(None, closing)) + ".", err=err)
    return found.ok


def round(found: Result) -> None:
    result(found, as_json=False, err=True)


def checks(found: list[Check], as_json: bool) -> bool:
    ok = all(check.ok for check in found)
    if as_json:
        return json_line(ok, {"checks": found})
    for check in found:
        click.echo(f"{'ok  ' if check.ok else 'FAIL'}  {check.name}: {check.message}")
    return ok


def retention(plan: RetentionPlan, found: Result, applied: bool, as_json: bool) -> bool:
    _messages(found)
    if as_json:
        return json_line(found.ok, {"applied": applied, "plan": plan}, found)
    if plan.cutoff:
        click.echo(f"Business dates before {plan.cutoff} keep no personal data.")
    table(
        ("done" if applied else "would do", "count"),
        [
            ("treat tenant-days", plan.tenant_days),
            ("delete snapshot objects", plan.snapshot_objects),
            ("delete landed rows", plan.landed_rows),
            ("delete failed-row files", plan.failed_files),
            ("delete receipts and summaries", plan.receipts),
            ("delete abandoned batches", plan.abandoned_batches),
            ("delete temporary files", plan.temporary_files),
        ],
    )
    if not applied:
        click.echo("Nothing was changed. Pass --apply to act; it cannot be undone.")
    return found.ok


def _messages(found: Result) -> None:
    for note in found.notes:
        click.echo(note, err=True)
    if missing := found.missing_tenants:
        click.echo(
            f"MISSING {found.missing_date}: nothing has come from {listed(missing, 50)}.", err=True
        )
    failures = sorted(found.failures, key=lambda failure: not failure.is_new)
    # The days that one bad file blocks say the same thing, so they share a line.
    lines = [_failure(list(same)) for _, same in groupby(failures, lambda f: f.message)]
    for line in lines[: _MOST_LINES * 5]:
        click.echo(line, err=True)
    if len(lines) > _MOST_LINES * 5:
        click.echo(
            f"... and {len(lines) - _MOST_LINES * 5:,} more; see `brink-elt status`.", err=True
        )


def _count_failures(failures: Sequence[Failure]) -> str:
    counts = Counter(failure.status for failure in failures)
    words = (
        counted(count, "error") if status == "error" else f"{counted(count, 'day')} {status}"
        for status, count in counts.items()
    )
    return f"{', '.join(words)} ({sum(one.is_new for one in failures):,} new)" if failures else ""


def _failure(same: list[Failure]) -> str:
    first = same[0]
    place = " ".join(str(part) for part in (first.tenant_id, first.business_date) if part)
    others = f" and {len(same) - 1:,} more days" if len(same) > 1 else ""
    age = "new" if first.is_new else "old"
    return f"{first.status.upper()} ({age}) {place}{others}".rstrip() + f": {first.message}"


def _totals(days: Sequence[DayResult]) -> dict[str, Any]:
    rows = [day.rows for day in days if day.rows is not None]
    return {
        "tenant_days": len(days),
        "orders": sum(day.orders for day in days),
        "rows": sum(rows) if rows else None,
        "net_sales": sum((day.net_sales for day in days), Decimal(0)),
    }


def _days(days: list[DayResult], err: bool) -> None:
    def group(day: DayResult) -> tuple[str, str]:
        return day.tenant_id, day.status

    rows = [
        (*key, *_totals(list(same)).values())
        for key, same in groupby(sorted(days, key=group), group)
    ]
    if len(rows) > _MOST_LINES:
        rows[_MOST_LINES:] = [(f"... {len(rows) - _MOST_LINES:,} more", "", None, None, None, None)]
    rows.append(("total", "", *_totals(days).values()))
    table(("tenant", "status", "tenant-days", "orders", "rows", "net sales"), rows, err)
