"""Land tenant-days again from snapshots that they have: `normalize` and `restore`."""

from collections.abc import Collection

from ..errors import BrinkError, printable
from ..land.jobs import plan
from ..land.pieces import land
from ..ledger import holds, life, queries
from ..ledger.records import EXTRACT_RAW, Day
from ..selection import Selection
from ..session import Session


def normalize(
    session: Session,
    selection: Selection,
    snapshot_id: str | None,
    force_reset: bool,
    waived: Collection[str],
) -> None:
    states = [life.PENDING, life.LOADED, life.FAILED, life.HELD]
    days = session.ledger.days(selection, state=states).values()
    if not days:
        raise BrinkError(
            "No selected tenant-day has a snapshot. Take one with `brink-elt snapshot`, "
            "or bring back a withdrawn day with `brink-elt restore`."
        )
    for day in days if snapshot_id else ():
        _check_snapshot(session, day, snapshot_id or "")
        if snapshot_id != day.snapshot_batch_id:
            raise BrinkError(
                f"The snapshot {snapshot_id} is not current for {day.tenant_id} "
                f"{day.business_date}; {day.snapshot_batch_id} is. "
                "To go back to it, use `brink-elt restore`."
            )
    wanted = [(d, d.snapshot_batch_id) for d in days if force_reset or d.state != life.LOADED]
    if done := len(days) - len(wanted):
        session.result.notes.append(
            f"{done:,} tenant-days have already landed; --force-reset redoes them."
        )
    contested = queries.contested(session.ledger, selection)
    land(session, plan(session, [w for w in wanted if w[0].key not in contested], waived=waived))


def restore(session: Session, one_day: Selection, snapshot_id: str) -> None:
    day = next(iter(session.ledger.days(one_day).values()), None)
    if day is None:
        raise BrinkError(f"{one_day.tenants[0]} {one_day.start} has never been snapshotted.")
    _check_snapshot(session, day, snapshot_id)
    if snapshot_id == day.snapshot_batch_id and queries.contested(session.ledger, one_day):
        raise BrinkError(f"A duplicate cannot be restored. {day.message}")
    land(session, plan(session, [(day, snapshot_id)], "restore", holds.ACCEPTABLE))


def _check_snapshot(session: Session, day: Day, batch_id: str) -> None:
    batch = next(iter(queries.batch_of_any_company(session.ledger, batch_id)), None)
    [files] = session.ledger.files([(batch_id, day.business_date)]).values()
    if batch is None or batch.pipeline_stage != EXTRACT_RAW:
        cause = "is not an extract_raw batch in the ledger"
    elif (batch.company_id, batch.tenant_id) != (day.company_id, day.tenant_id):
        cause = f"belongs to another tenant ({batch.company_id}, {batch.tenant_id})"
    elif batch.status != "succeeded":
        cause = "failed, or never finished"
    elif not files:
        cause = f"has no files for the date {day.business_date}"
    elif not files[0].is_stored:
        cause = "was deleted by `retain`, or lost with the workspace"
    elif (batch.source_id, batch.format) != (day.source_id, day.source_format):
        cause = "is of another source than the one that owns this day"
    else:
        return
    raise BrinkError(
        f"The batch {printable(batch_id)} {cause}. `brink-elt status --tenant {day.tenant_id} "
        f"--business-date {day.business_date}` lists this day's snapshots."
    )
