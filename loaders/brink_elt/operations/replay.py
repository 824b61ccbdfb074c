"""Act on tenant-days that are already snapshotted: normalize, restore and withdraw."""

from datetime import date
from decimal import Decimal

from ..errors import BrinkError, SettingsError, printable
from ..land.pieces import land, plan
from ..ledger.records import EXTRACT_RAW, NORMALIZE_LOAD, Batch, Day, File, Problem, now
from ..result import DayResult
from ..selection import Selection
from ..session import Session
from ..snapshot.findings import publish_tenants
from ..storage.keys import ENTITIES


def normalize(
    session: Session,
    selection: Selection,
    extract_batch_id: str | None,
    force_reset: bool,
    accept_removals: bool,
) -> None:
    days = list(session.ledger.days(selection, "state <> 'withdrawn'").values())
    if not days:
        raise BrinkError(
            "No selected tenant-day has a snapshot. Take one with `brink-elt snapshot`, "
            "or bring back a withdrawn day with `brink-elt restore`."
        )
    for day in days if extract_batch_id else ():
        _check_snapshot(session, day, extract_batch_id or "")
        if extract_batch_id != day.snapshot_batch_id:
            raise BrinkError(
                f"The snapshot {extract_batch_id} is not current for {day.tenant_id} "
                f"{day.business_date}; {day.snapshot_batch_id} is. "
                "To go back to it, use `brink-elt restore`."
            )
    wanted = [(day, day.snapshot_batch_id) for day in days if force_reset or day.state != "loaded"]
    if done := len(days) - len(wanted):
        session.result.notes.append(
            f"{done:,} tenant-days have already landed; --force-reset redoes them."
        )
    land(session, plan(session, wanted, accept_removals))
    publish_tenants(session)


def restore(session: Session, tenant_id: str, when: date, extract_batch_id: str) -> None:
    key = (tenant_id, when)
    day = session.ledger.days(Selection((tenant_id,), when, when)).get(key)
    if day is None:
        raise BrinkError(f"{tenant_id} {when} has never been snapshotted.")
    snapshot = _check_snapshot(session, day, extract_batch_id)
    if (snapshot.source_id, snapshot.source_type) != (day.source_id, ENTITIES[day.source_format]):
        raise BrinkError(
            f"The snapshot {extract_batch_id} is of another source than the one that owns this day."
        )
    land(session, plan(session, [(day, extract_batch_id)], accept_removals=True))
    publish_tenants(session)


def withdraw(session: Session, selection: Selection, reason: str) -> None:
    """A day stays withdrawn until its files change, another source claims it, or it is restored."""
    reason = printable(reason.strip())
    if not reason or len(reason) > 2000:
        raise SettingsError("--reason takes from 1 to 2,000 characters.")
    ledger = session.ledger
    standing = f"{ledger.within(selection)} and not is_dismissed and business_date is not null"

    def commit() -> tuple[list[Batch], int]:
        days = ledger.days(selection, "state <> 'withdrawn'")
        problems = ledger.select(Problem, standing)
        # A second source's claim is not dismissed: withdrawing the day is how it is handed over.
        dismissed = [one for one in problems if not _is_second_claim(one, days)]
        ledger.delete(Problem, standing)
        ledger.insert([one._replace(is_dismissed=True) for one in dismissed])

        refused = {
            (one.tenant_id, one.business_date): session.source_of(one)
            for one in dismissed
            if one.tenant_id
        }
        batches = [
            session.new_batch(NORMALIZE_LOAD, tenant_id, when, source)._replace(
                status="withdrawn",
                checkpoint="withdrawn",
                ended_at=now(),
                order_count=0,
                net_sales=Decimal(0),
                message=reason,
            )
            for (tenant_id, when), source in (
                refused | {key: session.source_of(day) for key, day in days.items()}
            ).items()
        ]
        batches = [
            b._replace(replaces_batch_id=days[b.key].current_batch_id) if b.key in days else b
            for b in batches
        ]
        if replaced := [b.replaces_batch_id for b in batches if b.replaces_batch_id]:
            ledger.supersede(replaced, ledger.next_load())
        ledger.insert(batches)
        ledger.save_days(
            [
                days[b.key]._replace(
                    state="withdrawn",
                    message=reason,
                    current_batch_id=None,
                    last_batch_id=b.batch_id,
                )
                for b in batches
                if b.key in days
            ]
        )
        return batches, len(problems)

    batches, problems = ledger.commit(commit)
    if not batches and not problems and not ledger.days(selection):
        raise BrinkError("No selected tenant-day is loaded or failed, so nothing was withdrawn.")
    session.result.days += [
        DayResult(*batch.key, "withdrawn", batch.batch_id, 0, Decimal(0)) for batch in batches
    ]
    publish_tenants(session)


def _is_second_claim(problem: Problem, days: dict[tuple[str, date], Day]) -> bool:
    day = days.get((problem.tenant_id or "", problem.business_date or date.min))
    claimant = (problem.source_id, problem.source_format, problem.source_url)
    return day is not None and claimant != (day.source_id, day.source_format, day.source_url)


def _check_snapshot(session: Session, day: Day, batch_id: str) -> Batch:
    ledger = session.ledger
    batch = ledger.batches([batch_id]).get(batch_id)
    files = ledger.select(
        File, f"{ledger.among([batch_id])} and {ledger.within(Selection.of([day.key]))}"
    )
    if batch is None or batch.pipeline_stage != EXTRACT_RAW:
        cause = "is not an extract_raw batch in the ledger"
    elif (batch.company_id, batch.tenant_id) != (day.company_id, day.tenant_id):
        cause = f"belongs to another tenant ({batch.company_id}, {batch.tenant_id})"
    elif batch.status != "succeeded":
        cause = "failed, or never finished"
    elif not files:
        cause = f"has no files for the date {day.business_date}"
    elif files[0].retention == "purged":
        cause = "was deleted by `retain`"
    else:
        return batch
    raise BrinkError(
        f"The batch {printable(batch_id)} {cause}. `brink-elt status --tenant {day.tenant_id} "
        f"--business-date {day.business_date}` lists this day's snapshots."
    )
