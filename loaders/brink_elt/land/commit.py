"""Commit a piece of staged tenant-days: their orders and their ledger rows, together."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from ..errors import printable
from ..ledger import landing, life, queries
from ..ledger.records import Batch, Day, FileResult, UnknownMember, now
from ..result import DayResult, Failure
from ..selection import Selection
from ..session import Session
from .jobs import Job
from .prepare import Prepared

Piece = Sequence[tuple[Job, Prepared]]


def commit(session: Session, piece: Piece) -> None:
    ledger = session.ledger
    if not piece:
        return
    totals = landing.totals(ledger)
    # Another loader may replace one of these batches before we commit. That raises the day's
    # revision, and `write` then skips the day.
    current = ledger.batches(job.day.current_batch_id for job, _ in piece)
    known_paths = queries.unknown_paths(ledger) if any(p.unknown for _, p in piece) else set()

    def write() -> list[tuple[Job, Prepared, Batch]]:
        fresh, ended = ledger.days(Selection.of(job.day.key for job, _ in piece)), now()
        ours = [(job, read) for job, read in piece if fresh[job.day.key] == job.day]
        holds = landing.losses(
            ledger,
            {
                job.batch.batch_id: current[job.day.current_batch_id]
                for job, _ in ours
                if job.day.current_batch_id and job.purpose == "load" and not job.waived
            },
        )
        settled = []
        for job, read in ours:
            batch = job.batch._replace(ended_at=ended, is_accounted=False)
            figures = totals.get(batch.batch_id, (0, Decimal(0)))
            old, failure = current.get(job.day.current_batch_id or ""), read.failure
            if job.is_repeat and old and figures != (old.order_count, old.net_sales):
                failure = failure or "Reading the snapshot again would change this day's figures."
            if failure or batch.batch_id in holds:
                status = life.FAILED if failure else life.HELD
                batch = batch._replace(status=status, message=failure or holds[batch.batch_id])
            else:
                batch = batch._replace(
                    status="succeeded",
                    is_current=True,
                    replaces_batch_id=job.day.current_batch_id,
                    order_count=figures[0],
                    net_sales=figures[1],
                )
            settled.append((job, read, batch))

        landing.land(ledger, [batch for _, _, batch in settled])
        ledger.insert([row for _, read, batch in settled for row in _file_results(read, batch)])
        ledger.insert([row for _, read, batch in settled for row in _unknown(read, batch)])
        ledger.save_days([_day_after(*outcome) for outcome in settled])
        return settled

    result, paths, skipped = session.result, set(), {job.day.key: job for job, _ in piece}
    for job, read, batch in ledger.commit(write):
        del skipped[batch.key]
        if batch.is_current:
            repeats = sum(file.orders_superseded or 0 for file in read.results)
            figures = (batch.order_count or 0, batch.net_sales or Decimal(0))
            result.days.append(DayResult(*batch.key, "loaded", batch.batch_id, *figures, repeats))
            paths |= {row.member_path for row in _unknown(read, batch)}
        elif _day_after(job, read, batch) == job.day:
            # The day is as it was, so the closing report would not mention this.
            status: Any = batch.status
            result.failures.append(Failure(*batch.key, status, batch.message or ""))
    for key, job in skipped.items():
        if job.purpose != "load":
            result.error("Another loader changed this day meanwhile. Run again.", key)
    result.notes += (
        f"Warning: unknown member {path} is kept in the payload but has no column. "
        "See audit.schema_drift."
        for path in sorted(paths - known_paths)[:20]
    )


def _day_after(job: Job, read: Prepared, batch: Batch) -> Day:
    if batch.is_current:
        events = {"accept": life.accepted, "restore": life.restored, "treat": life.treated}
        return events.get(job.purpose, life.landed)(job.day, batch)
    if job.purpose in ("restore", "treat"):
        return job.day
    if batch.status == life.HELD:
        return life.held(job.day, batch, "loses_orders", None)
    return life.failed(job.day, batch, life.DAMAGED if read.is_damaged else None)


def _file_results(read: Prepared, batch: Batch) -> list[FileResult]:
    if not batch.is_current:
        return [result._replace(orders_loaded=0) for result in read.results]
    if len(read.results) == 1 and read.results[0].orders_read is None:
        # Direct landing counts by day, which is by file when the day has only one.
        return [FileResult(*read.results[0][:4], batch.order_count, batch.order_count, 0, 0)]
    return read.results


def _unknown(read: Prepared, batch: Batch) -> list[UnknownMember]:
    return [
        UnknownMember(batch.batch_id, printable(path)[:256], count)
        for path, count in (read.unknown.most_common(1000) if batch.is_current else ())
    ]
