"""Commit a piece of staged tenant-days: their orders and their ledger rows, together."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from ..errors import printable
from ..ledger import holds, landing, life, queries
from ..ledger.holds import Candidate, Hold
from ..ledger.records import Batch, Day, FileResult, UnknownMember, now
from ..result import DayResult, Failure, Result
from ..selection import Selection
from ..session import Session
from .jobs import Job
from .prepare import Prepared

Piece = Sequence[tuple[Job, Prepared]]

_ABSENT = {
    "NetSales": "is closed and has lines or payments, but no NetSales",
    "IsClosed": "has a ClosedTime, but no IsClosed",
}


class Outcome(NamedTuple):
    job: Job
    read: Prepared
    batch: Batch
    hold: Hold | None


def commit(session: Session, piece: Piece, first_rows: dict[str, Candidate]) -> None:
    """`first_rows` has the batches of this run that gave a day its first rows, and gains this piece's."""
    ledger = session.ledger
    if not piece:
        return
    totals = landing.summarize(ledger)
    # Another loader may replace one of these batches before we commit. That raises the day's
    # revision, and `write` then skips the day.
    current = ledger.batches(job.day.current_batch_id for job, _ in piece)
    known_paths = queries.unknown_paths(ledger) if any(p.unknown for _, p in piece) else set()
    figures = {
        job.batch.batch_id: totals.get(job.batch.batch_id, landing.Totals()) for job, _ in piece
    }
    for job, read in piece:
        read.failure = read.failure or _failure(job, figures[job.batch.batch_id], current)
    readable = [job for job, read in piece if not read.failure]
    candidates = {job.batch.batch_id: _candidate(job, figures) for job in readable}

    def write() -> tuple[list[Outcome], set[str]]:
        fresh = ledger.days(Selection.of(job.day.key for job, _ in piece))
        ours = [(job, read) for job, read in piece if fresh[job.day.key] == job.day]
        waived = {job.batch.batch_id: job.waived for job, read in ours if not read.failure}
        held = holds.judge(ledger, [candidates[one] for one in waived], waived, session.earlier_seq)
        ended = now()
        outcomes = [_outcome(*pair, figures, held, ended) for pair in ours]
        landing.land(ledger, [outcome.batch for outcome in outcomes])
        ledger.insert([row for outcome in outcomes for row in _file_results(outcome)])
        ledger.insert([row for outcome in outcomes for row in _unknown(outcome)])
        ledger.save_days([day for o in outcomes if (day := _day_after(o)) != o.job.day])
        return outcomes, _hold_rivals(session, held, first_rows)

    outcomes, taken_back = ledger.commit(write)
    if taken_back:
        session.result.days[:] = [d for d in session.result.days if d.batch_id not in taken_back]
    for job, _, batch, _ in outcomes:
        if batch.is_current and job.day.current_batch_id is None:
            first_rows[batch.batch_id] = candidates[batch.batch_id]
    _report(session.result, piece, outcomes, known_paths)


def _candidate(job: Job, figures: dict[str, landing.Totals]) -> Candidate:
    batch, day = job.batch, job.day
    closed = figures[batch.batch_id].closed_orders
    return Candidate(
        batch.batch_id, day.company_id, *day.key, day.current_batch_id, closed, job.is_known
    )


def _report(result: Result, piece: Piece, outcomes: list[Outcome], known_paths: set[str]) -> None:
    paths, skipped = set(), {job.day.key: job for job, _ in piece}
    for outcome in outcomes:
        job, read, batch, hold = outcome
        del skipped[batch.key]
        if batch.is_current:
            repeats = sum(file.orders_superseded or 0 for file in read.results)
            counts = (batch.order_count or 0, batch.net_sales or Decimal(0))
            result.days.append(DayResult(*batch.key, "loaded", batch.batch_id, *counts, repeats))
            paths |= {row.member_path for row in _unknown(outcome)}
        elif _day_after(outcome) == job.day:
            # The day is as it was, so the closing report would not mention this.
            status: Any = batch.status
            reason = hold.reason if hold else None
            result.failures.append(Failure(*batch.key, status, batch.message or "", reason=reason))
    for key, job in skipped.items():
        if job.purpose != "load":
            result.error("Another loader changed this day meanwhile. Run again.", key)
    result.notes += (
        f"Warning: the unknown member {path} has no column. See audit.schema_drift."
        for path in sorted(paths - known_paths)[:20]
    )


def _failure(job: Job, totals: landing.Totals, current: dict[str, Batch]) -> str | None:
    if job.is_repeat:
        old = current[job.day.current_batch_id or ""]
        is_same = (totals.orders, totals.net_sales) == (old.order_count, old.net_sales)
        return None if is_same else "Reading the snapshot again would change this day's figures."
    if totals.absent_member:
        files = ", ".join(file.source_uri for file in job.files[:3])[:3000]
        return printable(
            f"{files}: order {totals.first_absent_id} {_ABSENT[totals.absent_member]}, so its sales "
            f"would count as zero ({totals.absent_orders:,} such orders). Have the extractor "
            f"write {totals.absent_member}."
        )
    return None


def _outcome(
    job: Job,
    read: Prepared,
    figures: dict[str, landing.Totals],
    held: dict[str, Hold],
    ended: datetime,
) -> Outcome:
    batch, hold = job.batch, held.get(job.batch.batch_id)
    if job.purpose != "replay":
        batch = batch._replace(ended_at=ended, is_accounted=False)
    if read.failure:
        batch = batch._replace(status=life.FAILED, message=read.failure, is_current=False)
    elif hold:
        batch = batch._replace(status=life.HELD, message=hold.message())
    elif job.purpose != "replay":
        totals = figures[batch.batch_id]
        batch = batch._replace(
            status="succeeded",
            is_current=True,
            replaces_batch_id=job.day.current_batch_id,
            order_count=totals.orders,
            closed_count=totals.closed_orders,
            net_sales=totals.net_sales,
        )
    return Outcome(job, read, batch, hold)


def _day_after(outcome: Outcome) -> Day:
    job, read, batch, hold = outcome
    if job.purpose == "replay":
        return job.day if batch.is_current else life.lost(job.day, batch)
    if batch.is_current:
        events = {"accept": life.accepted, "restore": life.restored, "treat": life.treated}
        return events.get(job.purpose, life.landed)(job.day, batch)
    if job.purpose in ("restore", "treat"):
        return job.day
    if hold:
        return life.held(job.day, batch, hold.reason, next(iter(hold.rival), None))
    return life.failed(job.day, batch, life.DAMAGED if read.is_damaged else None)


def _hold_rivals(
    session: Session, held: dict[str, Hold], first_rows: dict[str, Candidate]
) -> set[str]:
    """If two new days have the same orders, both are held, even if one landed earlier in this run."""
    ledger = session.ledger
    rivals = {
        rival.batch_id: (hold.of_rival(rival), hold.candidate)
        for hold in held.values()
        if hold.rival
        and (rival := first_rows.get(hold.rival[0]))
        and rival.is_known == hold.candidate.is_known
    }
    days = ledger.select(Day, current_batch_id=list(rivals)) if rivals else []
    if days:
        landing.supersede(ledger, rivals, ledger.next_load())
    for day in days:
        hold, other = rivals[day.current_batch_id or ""]
        ledger.update(
            Batch, {"status": life.HELD, "message": hold.message()}, batch_id=day.current_batch_id
        )
        ledger.save_days([life.taken_back(day, hold.message(), other.batch_id)])
    return set(rivals)


def _file_results(outcome: Outcome) -> list[FileResult]:
    job, read, batch, _ = outcome
    if job.purpose == "replay":
        return []
    if not batch.is_current:
        return [result._replace(orders_loaded=0) for result in read.results]
    if len(read.results) == 1 and read.results[0].orders_read is None:
        # Direct landing counts by day, which is by file when the day has only one.
        return [FileResult(*read.results[0][:4], batch.order_count, batch.order_count, 0, 0)]
    return read.results


def _unknown(outcome: Outcome) -> list[UnknownMember]:
    return [
        UnknownMember(outcome.batch.batch_id, printable(path)[:256], count)
        for path, count in (
            outcome.read.unknown.most_common(1000) if outcome.batch.is_current else ()
        )
    ]
