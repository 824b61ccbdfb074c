"""Land tenant-days from their snapshots, a bounded piece at a time."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from typing import Any

from ..errors import BrinkError, ConnectionFault, some
from ..ledger import holds, life, queries
from ..ledger.records import Batch, Day
from ..parallel import groups, in_processes
from ..progress import progress
from ..selection import DayKey, Selection
from ..session import Session
from . import direct, receipts
from .commit import Piece, commit
from .jobs import Job, plan, plan_again, signature
from .prepare import prepare

_DAYS_IN_ONE_COMMIT = 4000
_DIRECT_DAYS_IN_ONE_COMMIT = 100


def land_waiting(session: Session, selection: Selection, waived: Collection[str] = ()) -> None:
    """Land new snapshots, and those of failed or held days that may now pass."""
    ledger = session.ledger

    def land_days(days: Iterable[Day]) -> None:
        land(session, plan(session, ((day, day.snapshot_batch_id) for day in days), waived=waived))

    days = ledger.days(selection, state=[life.PENDING, life.FAILED, life.HELD])
    waiting = {
        key: day
        for key, day in days.items()
        if day.state == life.PENDING
        or day.cause in waived
        or day.reader_signature != signature(session, day)
    }
    # A new file may be a third copy of two days that are held, so those are judged again with it.
    dates = {when for _, when in waiting}
    waiting |= {k: day for k, day in days.items() if day.cause == holds.DUPLICATE and k[1] in dates}
    land_days((waiting | _duplicates_to_review(session, selection, days)).values())

    # A hold can depend on another day, which may have changed by now.
    while days and (days := ledger.days(selection, state=life.HELD)):
        landed = len(session.result.days)
        overtaken = {key: days[key] for key in queries.overtaken(ledger, selection) & days.keys()}
        land_days((overtaken | _duplicates_to_review(session, selection, days)).values())
        if len(session.result.days) == landed:
            break
    receipts.clear_retry_markers(session, selection)


def land(session: Session, jobs: Sequence[Job]) -> None:
    """`rename` and `recover` leave current batches without orders. They land first, for the holds to see."""
    if awaited := session.ledger.select(Batch, is_current=True, load_seq=None):
        _land(session, plan_again(session, awaited, "replay"))
        if left := session.ledger.select(Batch, is_current=True, load_seq=None):
            causes = some([failure.message for failure in session.result.failures], 1)
            raise BrinkError(f"{len(left):,} tenant-days have not landed again: {causes}")
        session.earlier_seq = session.ledger.state().load_seq
    _land(session, jobs)
    receipts.write_receipts(session)


def _duplicates_to_review(
    session: Session, selection: Selection, days: dict[DayKey, Day]
) -> dict[DayKey, Day]:
    """If one duplicate's rival has gone, all are judged again. Alone, one of two held copies would pass."""
    duplicates = {key: day for key, day in days.items() if day.cause == holds.DUPLICATE}
    is_due = duplicates and duplicates.keys() - queries.contested(session.ledger, selection)
    return duplicates if is_due else {}


def _land(session: Session, jobs: Sequence[Job]) -> None:
    first_rows: dict[str, holds.Candidate] = {}
    unfinished = {job.day.key for job in jobs}
    try:
        if jobs:
            with progress("Landing tenant-days", len(jobs)) as advance:
                for piece in _staged_pieces(session, jobs):
                    commit(session, [pair for pair in piece if not pair[1].error], first_rows)
                    for job, read in piece:
                        unfinished.remove(job.day.key)
                        # The day stays as it was, so the same command takes it up again.
                        if read.error:
                            session.result.error(f"{read.error}. Run again.", job.day.key)
                            session.mark_for_retry([job.day.key], read.error)
                    advance(len(piece))
    except ConnectionFault as error:
        session.mark_for_retry(unfinished, str(error))
        raise


def _staged_pieces(session: Session, jobs: Sequence[Job]) -> Iterator[Piece]:
    """A piece has one landing mode. Known stores come first in both, so that they win over copies."""

    def is_direct(job: Job) -> bool:
        return job.batch.landing_mode == "direct"

    in_order = sorted(jobs, key=lambda job: (not job.is_known, is_direct(job)))
    for are_direct, same in groupby(in_order, is_direct):
        yield from (_direct_pieces if are_direct else _prepared_pieces)(session, list(same))


def _prepared_pieces(session: Session, jobs: Sequence[Job]) -> Iterator[Piece]:
    warehouse, threads = session.ledger.warehouse, min(session.workspace.threads, 8)
    results: Any = in_processes(prepare, jobs, lambda j: j.size, session.settings.workers, threads)
    with closing(results):
        pairs = zip(jobs, results, strict=True)
        for piece in groups(pairs, lambda p: p[1].size, warehouse.piece_bytes, _DAYS_IN_ONE_COMMIT):
            with session.scratch() as scratch:
                warehouse.stage_orders([order for _, p in piece for order in p.orders], scratch)
            for _, prepared in piece:
                prepared.orders.clear()
            yield piece


def _direct_pieces(session: Session, jobs: Sequence[Job]) -> Iterator[Piece]:
    limits = (session.ledger.warehouse.piece_bytes, _DIRECT_DAYS_IN_ONE_COMMIT)
    for group in groups(jobs, lambda job: job.size, *limits):
        yield list(zip(group, direct.stage(session, group), strict=True))
