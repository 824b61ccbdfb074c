"""Land tenant-days from their snapshots, a bounded piece at a time."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

from ..errors import ConnectionFault
from ..ledger.records import NORMALIZE_LOAD, Day, File
from ..parallel import groups, in_processes
from ..progress import progress
from ..reader import PARSER_VERSION, Treatment
from ..result import Failure
from ..selection import Selection
from ..session import Session
from ..settings import Source
from . import direct
from . import receipts as accounting
from .commit import commit
from .prepare import Job, Prepared, prepare

_DAYS_IN_ONE_COMMIT = 4000
_DIRECT_DAYS_IN_ONE_COMMIT = 100


def land_waiting(session: Session, selection: Selection, accept_removals: bool = False) -> None:
    """Land new snapshots, and refused ones that may now pass. Then report what still stands."""
    ledger = session.ledger
    unsettled = "state in ('pending', 'failed', 'held')"
    waiting = [
        day
        for day in ledger.days(selection, unsettled).values()
        if day.state == "pending"
        or (day.state == "held" and accept_removals)
        or day.reader_signature != signature(session.source_of(day))
    ]
    land(session, plan(session, [(day, day.snapshot_batch_id) for day in waiting], accept_removals))
    reported = {(failure.tenant_id, failure.business_date) for failure in session.result.failures}
    for key, day in sorted(ledger.days(selection, "state in ('failed', 'held')").items()):
        if key not in reported:
            status: Any = day.state
            session.result.failures.append(Failure(*key, status, day.message or "", is_new=False))
    accounting.clear_retry_markers(session, selection)


def plan(
    session: Session, wanted: Sequence[tuple[Day, str]], accept_removals: bool = False
) -> list[Job]:
    """A job for each tenant-day and the snapshot to take it from, in date order."""
    if not wanted:
        return []
    ledger = session.ledger
    dates = [day.business_date for day, _ in wanted]
    span = ledger.within(Selection(start=min(dates), end=max(dates)))
    files: dict[tuple[str, object], list[File]] = {}
    for file in ledger.select(File, f"{span} and {ledger.among(found for _, found in wanted)}"):
        files.setdefault((file.batch_id, file.business_date), []).append(file)
    attempts = ledger.batches(day.last_batch_id for day, _ in wanted)
    cutoff, treatment = ledger.cutoff(), session.treatment()

    jobs = []
    for day, snapshot_id in sorted(wanted, key=lambda w: (w[0].business_date, w[0].tenant_id)):
        source = session.source_of(day)
        last = attempts.get(day.last_batch_id or "")
        is_rerun = last and (last.upstream_batch_id == snapshot_id or last.status != "succeeded")
        batch = session.new_batch(NORMALIZE_LOAD, *day.key, source)._replace(
            upstream_batch_id=snapshot_id, rerun_of_batch_id=day.last_batch_id if is_rerun else None
        )
        is_past_cutoff = cutoff is not None and day.business_date < cutoff
        jobs.append(
            Job(
                day,
                batch,
                files[snapshot_id, day.business_date],
                source,
                Treatment("drop") if is_past_cutoff else treatment,
                session.settings.workspace,
                signature(source),
                is_direct=source.landing == "direct" and not is_past_cutoff,
                accept_removals=accept_removals,
            )
        )
    return jobs


def signature(source: Source) -> str:
    """All that decides how a file is read. A refused file is read again when this changes."""
    reading = (source.same_day, source.allow_other_business_dates, source.max_object_bytes)
    text = repr((PARSER_VERSION, source.landing, *reading))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def land(session: Session, jobs: Sequence[Job]) -> None:
    unfinished = {job.day.key for job in jobs}
    try:
        if jobs:
            with progress("Landing tenant-days", len(jobs)) as advance:
                for piece, mode in _staged_pieces(session, jobs):
                    commit(session, [(job, p) for job, p in piece if not p.fault], mode)
                    _defer(session, [(job, p.fault) for job, p in piece if p.fault])
                    unfinished -= {job.day.key for job, _ in piece}
                    advance(len(piece))
    except ConnectionFault as error:
        accounting.mark_for_retry(session, unfinished, error)
        raise
    accounting.account(session)


def _staged_pieces(
    session: Session, jobs: Sequence[Job]
) -> Iterator[tuple[list[tuple[Job, Prepared]], str]]:
    warehouse = session.ledger.warehouse
    prepared_jobs = [job for job in jobs if not job.is_direct]
    results: Any = in_processes(
        prepare,
        prepared_jobs,
        lambda job: job.size,
        session.settings.workers,
        min(session.workspace.threads, 8),
    )
    with closing(results):
        pairs: Iterable[tuple[Job, Prepared]] = zip(prepared_jobs, results, strict=True)
        for piece in groups(pairs, lambda p: p[1].size, warehouse.piece_bytes, _DAYS_IN_ONE_COMMIT):
            with session.scratch() as scratch:
                warehouse.stage_orders([order for _, p in piece for order in p.orders], scratch)
            for _, prepared in piece:
                prepared.orders.clear()
            yield piece, "prepared"

    direct_jobs = (job for job in jobs if job.is_direct)
    limits = (warehouse.piece_bytes, _DIRECT_DAYS_IN_ONE_COMMIT)
    for group in groups(direct_jobs, lambda job: job.size, *limits):
        yield list(zip(group, direct.stage(session, group), strict=True)), "direct"


def _defer(session: Session, faults: list[tuple[Job, str]]) -> None:
    """These days stay as they were, so the next run takes them up."""
    for job, fault in faults:
        message = f"{fault}. The next run tries again."
        session.result.failures.append(Failure(*job.day.key, "failed", message))
        accounting.mark_for_retry(session, [job.day.key], ConnectionFault(fault))
