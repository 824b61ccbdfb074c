"""Land tenant-days from their snapshots, a bounded piece at a time."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from typing import Any

from ..errors import ConnectionFault
from ..ledger import life
from ..parallel import groups, in_processes
from ..progress import progress
from ..selection import Selection
from ..session import Session
from . import direct, receipts
from .commit import Piece, commit
from .jobs import Job, plan, signature
from .prepare import prepare

_DAYS_IN_ONE_COMMIT = 4000
_DIRECT_DAYS_IN_ONE_COMMIT = 100


def land_waiting(session: Session, selection: Selection, waived: Collection[str] = ()) -> None:
    """Land new snapshots, and those of failed or held days that may now pass."""
    days = session.ledger.days(selection, state=[life.PENDING, life.FAILED, life.HELD])
    waiting = [
        (day, day.snapshot_batch_id)
        for day in days.values()
        if day.state == life.PENDING
        or day.cause in waived
        or day.reader_signature != signature(session, day)
    ]
    land(session, plan(session, waiting, waived=waived))
    receipts.clear_retry_markers(session, selection)


def land(session: Session, jobs: Sequence[Job]) -> None:
    unfinished = {job.day.key for job in jobs}
    try:
        if jobs:
            with progress("Landing tenant-days", len(jobs)) as advance:
                for piece in _staged_pieces(session, jobs):
                    commit(session, [(job, read) for job, read in piece if not read.error])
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
    receipts.write_receipts(session)


def _staged_pieces(session: Session, jobs: Sequence[Job]) -> Iterator[Piece]:
    warehouse = session.ledger.warehouse
    prepared_jobs = [job for job in jobs if job.batch.landing_mode != "direct"]
    results: Any = in_processes(
        prepare,
        prepared_jobs,
        lambda job: job.size,
        session.settings.workers,
        min(session.workspace.threads, 8),
    )
    with closing(results):
        pairs = zip(prepared_jobs, results, strict=True)
        for piece in groups(pairs, lambda p: p[1].size, warehouse.piece_bytes, _DAYS_IN_ONE_COMMIT):
            with session.scratch() as scratch:
                warehouse.stage_orders([order for _, p in piece for order in p.orders], scratch)
            for _, prepared in piece:
                prepared.orders.clear()
            yield piece

    direct_jobs = (job for job in jobs if job.batch.landing_mode == "direct")
    limits = (warehouse.piece_bytes, _DIRECT_DAYS_IN_ONE_COMMIT)
    for group in groups(direct_jobs, lambda job: job.size, *limits):
        yield list(zip(group, direct.stage(session, group), strict=True))
