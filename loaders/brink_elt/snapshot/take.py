"""The extract_raw stage: copy the wanted tenant-days into immutable snapshots."""

import json
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..errors import BrinkError, ConnectionFault
from ..land import receipts as accounting
from ..ledger import inventory as metadata
from ..ledger.records import EXTRACT_RAW, Batch, Day, File, now
from ..parallel import groups, in_threads, threads_for
from ..progress import Advance, progress
from ..result import Failure, SnapshotResult
from ..selection import Selection
from ..session import Session
from ..storage import Changed, Missing
from . import findings
from .survey import Survey, Take, problem, survey

_TENANTS_AT_ONCE = 4
_FILES_IN_ONE_COMMIT = 4000
_PASSES = 3


class Taken(NamedTuple):
    take: Take
    batch: Batch
    files: list[File]
    error: BrinkError | None = None


def snapshot(
    session: Session,
    selection: Selection,
    full: bool,
    accept_removals: bool,
    on_work: Callable[[], object] = lambda: None,
) -> Survey:
    """Returns the last survey. A day that another loader records first is looked at again."""
    for _ in range(_PASSES):
        found = survey(session, selection, full, accept_removals)
        if found.takes:
            on_work()
        if take_all(session, found, [start(session, take) for take in found.takes]):
            break
        full = False
    else:
        message = "Another loader kept changing the same tenant-days. Run again."
        session.result.failures.append(Failure(None, None, "failed", message))
    findings.record(session, selection, found)
    return found


def dry_run(session: Session, selection: Selection, full: bool, accept_removals: bool) -> None:
    found = survey(session, selection, full, accept_removals)
    for take in found.takes:
        sizes = [listed.size for files in take.days.values() for listed in files]
        session.result.snapshots.append(
            SnapshotResult(
                take.tenant_id,
                take.source.folder,
                len(sizes),
                sum(sizes),
                len(take.days),
                min(take.days),
                max(take.days),
            )
        )
    findings.report(session, selection, found)


def start(session: Session, take: Take) -> Batch:
    """A snapshot spans dates, so its own row has none."""
    batch = session.new_batch(EXTRACT_RAW, take.tenant_id, None, take.source)
    return batch._replace(checkpoint="listed")


def finish(session: Session, batch: Batch, files: Sequence[File]) -> Batch:
    summary = metadata.summarize(batch, files)
    fields = ("files", "bytes", "dates", "first_date", "last_date")
    return batch._replace(
        status="succeeded",
        checkpoint="indexed",
        ended_at=now(),
        message=None,
        index_uri=session.workspace.uri(metadata.keys_of(batch).index),
        summary=json.dumps({name: getattr(summary, name) for name in fields}, default=str),
    )


def take_all(session: Session, found: Survey, batches: list[Batch]) -> bool:
    """False when another loader changed one of the days meanwhile."""
    if not batches:
        return True
    ledger = session.ledger
    ledger.commit(lambda: ledger.save_batches(batches))
    files = [listed for take in found.takes for day in take.days.values() for listed in day]
    stores = {session.workspace, *(session.store(take.source) for take in found.takes)}
    unopposed = True
    with progress("Snapshotting files", len(files)) as advance:
        copier = _Copier(session, advance, len(batches), threads_for(files, stores))
        taken = in_threads(copier.take, zip(found.takes, batches, strict=True), copier.tenants)
        try:
            for wave in groups(taken, lambda one: len(one.files), _FILES_IN_ONE_COMMIT, 200):
                unopposed &= record(session, found, wave)
        except KeyboardInterrupt:
            unfinished = (
                f"{ledger.among(batch.batch_id for batch in batches)} and status = 'running'"
            )
            failed = {"status": "failed", "message": "Interrupted", "ended_at": now()}
            copier.stop.set()
            ledger.commit(lambda: ledger.update(Batch, unfinished, **failed))
            raise
        finally:
            copier.stop.set()
    return unopposed


def record(session: Session, found: Survey, wave: Sequence[Taken]) -> bool:
    ledger = session.ledger
    keys = [(one.take.tenant_id, day) for one in wave if not one.error for day in one.take.days]

    def commit() -> bool:
        fresh = ledger.days(Selection.of(keys))
        days = []
        for take, batch, _, error in wave:
            for when in () if error else take.days:
                day, before = (
                    fresh.get((take.tenant_id, when)),
                    found.days.get((take.tenant_id, when)),
                )
                if (day and day.snapshot_batch_id) == (before and before.snapshot_batch_id):
                    source = (take.source.folder, take.source.format, take.source.url)
                    pointers = ("pending", batch.batch_id, batch.batch_id)
                    new = Day(batch.company_id, batch.tenant_id, when, *source, *pointers)
                    days.append(new._replace(**_history(day)))
        ledger.save_batches([one.batch for one in wave])
        ledger.insert([file for one in wave for file in one.files])
        ledger.save_days(days)
        return len(days) == len(keys)

    unopposed = ledger.commit(commit)
    for take, batch, files, error in wave:
        if error is None:
            session.result.snapshots.append(metadata.summarize(batch, files))
            continue
        for when, listed in take.days.items():
            message = f"The snapshot {batch.batch_id} failed: {batch.message}"
            found.problems.append(
                problem(session, take.source, take.tenant_id, when, message, listed)
            )
        if isinstance(error, ConnectionFault):
            accounting.mark_for_retry(
                session, [(take.tenant_id, when) for when in take.days], error
            )
    return unopposed


def _history(day: Day | None) -> dict[str, Any]:
    names = ("current_batch_id", "last_batch_id", "revision")
    return {name: getattr(day, name) for name in names} if day else {}


class _Copier:
    """Copies several tenants at once, with one bound on the requests of them all."""

    def __init__(self, session: Session, advance: Advance, tenants: int, threads: int) -> None:
        self.session = session
        self.advance = advance
        self.tenants = min(tenants, _TENANTS_AT_ONCE, threads)
        self.threads = threads // self.tenants
        self.stop = threading.Event()

    def take(self, work: tuple[Take, Batch]) -> Taken:
        take, batch = work
        workspace = self.session.workspace
        try:
            files = self._copy(take, batch)
            metadata.write(workspace, batch, files, self.threads)
        except BrinkError as error:
            cause = str(error)
            if isinstance(error, Changed | Missing):
                cause += " since it was listed. The next run takes the source as it is then"
            # A partial snapshot is of no use, and holds card data.
            with suppress(BrinkError):
                if not isinstance(error, ConnectionFault):
                    workspace.delete_under(metadata.keys_of(batch).batch_prefix)
            failed = batch._replace(status="failed", ended_at=now(), message=f"{cause}.")
            return Taken(take, failed, [], error)
        return Taken(take, finish(self.session, batch, files), files)

    def _copy(self, take: Take, batch: Batch) -> list[File]:
        source, workspace = self.session.store(take.source), self.session.workspace
        names = metadata.keys_of(batch)
        errors: list[BrinkError] = []

        def copy(file: File) -> File:
            if errors or self.stop.is_set():
                raise errors[0] if errors else BrinkError("Interrupted")
            try:
                etag, version = workspace.copy(
                    source, file.source_key, file.etag, file.snapshot_key
                )
            except BrinkError as error:
                errors.append(error)
                raise
            self.advance(1)
            return file._replace(snapshot_etag=etag, version_id=version)

        planned: Iterable[File] = (
            File(
                batch.batch_id,
                batch.company_id,
                batch.tenant_id,
                when,
                listed.key,
                source.uri(listed.key),
                listed.etag,
                listed.size,
                listed.modified,
                listed.stamp,
                names.object(when, listed.key),
            )
            for when, files in sorted(take.days.items())
            for listed in sorted(files)
        )
        return list(in_threads(copy, planned, self.threads))
