"""Commit a piece of staged tenant-days: their orders and their ledger rows, together."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from ..errors import printable
from ..ledger import landing
from ..ledger.records import Batch, Day, File, FileResult, UnknownMember, now
from ..result import DayResult, Failure
from ..selection import Selection
from ..session import Session
from .prepare import Job, Prepared

Piece = Sequence[tuple[Job, Prepared]]


def commit(session: Session, piece: Piece, mode: str) -> None:
    ledger = session.ledger
    if not piece:
        return
    totals = landing.totals(ledger)
    # Should a current batch change from here on, its day's revision moves and the day is skipped.
    current = ledger.batches(job.day.current_batch_id for job, _ in piece)
    holds = _holds(session, piece, current)
    unknown_before = _unknown_paths(session) if any(p.unknown for _, p in piece) else set()

    def write() -> list[tuple[Job, Prepared, Batch]]:
        fresh = ledger.days(Selection.of(job.day.key for job, _ in piece))
        ended = now()
        settled = []
        for job, prepared in piece:
            if fresh[job.day.key].revision != job.day.revision:
                continue
            batch_id = job.batch.batch_id
            figures = totals.get(batch_id, (0, Decimal(0)))
            old = current.get(job.day.current_batch_id or "")
            failure = prepared.failure
            if job.is_retention and old and figures != (old.order_count, old.net_sales):
                failure = failure or "The treated snapshot would change this day's figures."
            batch = job.batch._replace(ended_at=ended, is_accounted=False, checkpoint="read")
            if failure or batch_id in holds:
                status = "failed" if failure else "held"
                batch = batch._replace(status=status, message=failure or holds[batch_id])
            else:
                batch = batch._replace(
                    status="succeeded",
                    checkpoint="landed",
                    is_current=True,
                    replaces_batch_id=job.day.current_batch_id,
                    order_count=figures[0],
                    net_sales=figures[1],
                )
            settled.append((job, prepared, batch))

        landed = [batch for _, _, batch in settled if batch.is_current]
        if landed:
            load_seq = ledger.next_load()
            landed = [batch._replace(load_seq=load_seq) for batch in landed]
            ledger.supersede((batch.replaces_batch_id for batch in landed), load_seq)
        ledger.insert(landed + [batch for _, _, batch in settled if not batch.is_current])
        ledger.insert([row for _, p, batch in settled for row in _file_results(p, batch)])
        ledger.insert(
            [
                UnknownMember(batch.batch_id, printable(path)[:256], count)
                for _, prepared, batch in settled
                if batch.is_current
                for path, count in prepared.unknown.most_common(1000)
            ]
        )
        ledger.save_days([_day_after(job, batch) for job, _, batch in settled])
        if landed:
            landing.land(ledger, landed, mode)
        return settled

    settled = ledger.commit(write)
    _report(session, settled, unknown_before)
    if skipped := len(piece) - len(settled):
        session.result.notes.append(f"Another loader took over {skipped:,} tenant-days meanwhile.")


def _holds(session: Session, piece: Piece, current: dict[str, Batch]) -> dict[str, str]:
    """Why each replacement that would lose orders is held."""
    ledger = session.ledger
    jobs = {
        job.batch.batch_id: job
        for job, prepared in piece
        if job.day.current_batch_id and not job.accept_removals and not prepared.failure
    }
    replaced = {new: current[job.day.current_batch_id or ""] for new, job in jobs.items()}
    losses = landing.losses(ledger, replaced)
    old_files: dict[tuple[str | None, object], set[str]] = {}
    if losses:
        snapshots = ledger.among(replaced[new].upstream_batch_id for new in losses)
        days = ledger.within(Selection.of(jobs[new].day.key for new in losses))
        for file in ledger.select(File, f"{snapshots} and {days}"):
            old_files.setdefault((file.batch_id, file.business_date), set()).add(file.source_key)

    holds = {}
    for batch_id, loss in losses.items():
        job, old = jobs[batch_id], replaced[batch_id]
        had = old_files[old.upstream_batch_id, old.business_date]
        vanished = had - {file.source_key for file in job.files}
        if loss.closed_orders or vanished:
            count = loss.closed_orders or loss.orders
            ids = ", ".join(map(str, loss.first_ids[:count])) + (", ..." if count > 5 else "")
            holds[batch_id] = (
                f"The replacement lacks {count:,} {'closed' if loss.closed_orders else 'open'} "
                f"order{'s' * (count != 1)} ({ids}) with net sales of {loss.net_sales:,.2f}, so "
                "the earlier rows are kept. If that is right: brink-elt run --accept-removals "
                f"--tenant {old.tenant_id} --business-date {old.business_date}"
            )
    return holds


def _day_after(job: Job, batch: Batch) -> Day:
    day = job.day
    if batch.is_current:
        day = day._replace(current_batch_id=batch.batch_id)
    if job.is_retention and not (batch.is_current and day.state == "loaded"):
        # Treating a day's last good batch does not settle a later file that failed.
        return day
    if not batch.is_current and batch.upstream_batch_id != day.snapshot_batch_id:
        # A restore that fails leaves the day as it was.
        return day
    return day._replace(
        state="loaded" if batch.is_current else batch.status,
        message=batch.message,
        snapshot_batch_id=batch.upstream_batch_id or day.snapshot_batch_id,
        last_batch_id=batch.batch_id,
        reader_signature=job.signature,
    )


def _file_results(prepared: Prepared, batch: Batch) -> list[FileResult]:
    if not batch.is_current:
        return [result._replace(orders_loaded=0) for result in prepared.results]
    if len(prepared.results) == 1 and prepared.results[0].orders_read is None:
        # Direct landing counts by day, which is by file when the day has only one.
        counts = {"orders_read": batch.order_count, "orders_loaded": batch.order_count}
        return [prepared.results[0]._replace(**counts, orders_failed=0, orders_superseded=0)]  # type: ignore[arg-type]
    return prepared.results


def _unknown_paths(session: Session) -> set[str]:
    ledger = session.ledger
    rows = ledger.warehouse.query(f"select distinct member_path from {ledger.table(UnknownMember)}")
    return {path for (path,) in rows}


def _report(session: Session, settled: list[tuple[Job, Prepared, Batch]], known: set[str]) -> None:
    result = session.result
    new_paths: set[str] = set()
    for _, prepared, batch in settled:
        if not batch.is_current:
            status: Any = batch.status
            result.failures.append(Failure(*batch.key, status, batch.message or ""))
            continue
        repeats = sum(file.orders_superseded or 0 for file in prepared.results)
        figures = (batch.order_count or 0, batch.net_sales or Decimal(0))
        result.days.append(DayResult(*batch.key, "loaded", batch.batch_id, *figures, repeats))
        new_paths.update(printable(path)[:256] for path in prepared.unknown)
    for path in sorted(new_paths - known)[:20]:
        result.notes.append(
            f"Warning: unknown member {path} is kept in the payload but has no column. "
            "See audit.schema_drift."
        )
