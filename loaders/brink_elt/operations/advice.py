"""For each tenant-day that is not simply loaded, a command that gets it out of its state."""

from collections.abc import Sequence

from ..land.jobs import signature
from ..ledger import holds, life, queries
from ..ledger.queries import Standing
from ..ledger.records import Batch, Day, Problem
from ..project import NIGHTLY
from ..selection import DayKey, Selection
from ..session import Session


def next_commands(session: Session, standings: Sequence[Standing]) -> dict[DayKey, str]:
    ledger = session.ledger
    stuck = Selection.of(s.key for s in standings if s.status in ("failed", "held", "withdrawn"))
    days = ledger.days(stuck) if stuck.days else {}
    contested = queries.contested(ledger, stuck) if days else set()
    good = _good_snapshots(session, days) if days else {}

    # These could not be fetched or copied, whatever became of their earlier rows.
    to_take = {(one.tenant_id, one.business_date) for one in ledger.select(Problem)}

    def command(standing: Standing) -> str | None:
        key, day = standing.key, days.get(standing.key)
        which = f"--tenant {key[0]} --business-date {key[1]}"
        restore = key in good and f"restore {which} --extract-batch-id {good[key]}"
        if day is None and key in to_take:
            return "load" if session.other_dbt_project else "run"
        if day is None:
            waits_for_export = standing.checkpoint == "tested" and not session.settings.export
            commands = {
                "waiting": "export" if waits_for_export else "run",
                "missing": f"run {which}",
            }
            return commands.get(standing.status)
        if standing.status == "withdrawn":
            return None if day.decision == life.RENAMED else restore or f"run --full {which}"
        if not day.refusal:
            if day.cause == life.DAMAGED:
                return f"run --full {which}"
            if day.cause == holds.DUPLICATE and key not in contested:
                return f"run {which}"
            if day.reader_signature != signature(session, day):
                return f"run {which}"
            if day.cause in holds.ACCEPTABLE:
                return f'accept {which} --reason "..."'
        return (day.current_batch_id and restore) or f'withdraw {which} --reason "..."'

    def spelled_out(standing: Standing, words: str) -> str:
        if not session.other_dbt_project or not words.startswith("run"):
            return f"brink-elt {words}"
        if standing.status == "waiting" and standing.checkpoint in ("landed", "built"):
            return NIGHTLY
        is_tested = standing.status == "waiting" and standing.checkpoint == "tested"
        return f"brink-elt {'export' if is_tested else 'load'}{words.removeprefix('run')}"

    return {s.key: spelled_out(s, found) for s in standings if (found := command(s))}


def _good_snapshots(session: Session, days: dict[DayKey, Day]) -> dict[DayKey, str]:
    """For each day, the last snapshot that gave it rows, if `restore` can still land it."""
    batches = session.ledger.select(Batch, Selection.of(days))
    good: dict[DayKey, Batch] = {}
    for batch in sorted(batches, key=lambda batch: batch.ended_at or batch.started_at):
        if batch.load_seq is not None and batch.status != life.HELD:
            good[batch.key] = batch
        elif batch.key in good and batch.origin == good[batch.key].origin:
            del good[batch.key]
    files = session.ledger.files(batch.origin for batch in good.values())
    return {
        key: files[batch.origin][0].batch_id
        for key, batch in good.items()
        if all(file.is_stored for file in files[batch.origin])
        and (batch.source_id, batch.format) == (days[key].source_id, days[key].source_format)
    }
