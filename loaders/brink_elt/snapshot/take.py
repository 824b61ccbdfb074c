"""Copy the wanted tenant-days into snapshots: one extract_raw batch for each store and source."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..errors import BrinkError, ConnectionFault
from ..ledger import inventory, life
from ..ledger.records import Batch, File, now
from ..parallel import groups, in_threads
from ..progress import Advance, progress
from ..result import Failure
from ..selection import Selection
from ..session import Session
from ..storage import Changed, Missing, threads_for
from . import ask, findings
from .survey import Retake, Survey, Take, problem, survey

_TENANTS_AT_ONCE = 4
_FILES_IN_ONE_COMMIT = 4000
_PASSES = 3


class Taken(NamedTuple):
    take: Take
    batch: Batch
    files: list[File]


def snapshot(
    session: Session,
    selection: Selection,
    retake: Retake,
    on_work: Callable[[], object] = lambda: None,
) -> None:
    """A day that another loader records first is looked at again."""
    asked = ask.ask(session, selection, retake.unchanged)
    for _ in range(_PASSES):
        found = survey(session, selection, retake, asked)
        if found.takes:
            on_work()
        if take_all(session, found, [start(session, take) for take in found.takes]):
            break
        retake = retake._replace(unchanged=False)
    else:
        session.result.error("Another loader kept changing the same tenant-days. Run again.")
        found.replies.clear()
        found.answered.clear()
    findings.record(session, selection, found)


def dry_run(session: Session, selection: Selection, retake: Retake) -> None:
    ask.dry_run(session, selection, retake.unchanged)
    found = survey(session, selection, retake, ask.Asked())
    for take in found.takes:
        batch = start(session, take)
        files = _planned(session, take, batch)
        session.result.snapshots.append(inventory.summarize(batch, files, is_dry_run=True))
    findings.report(session, found)
    for day in findings.changed_days(session, found, found.days):
        if day.refusal:
            session.result.failures.append(Failure(*day.key, "failed", day.refusal))


def start(session: Session, take: Take) -> Batch:
    return session.new_batch(take.tenant_id, None, *take.source.identity)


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
            copier.stop.set()
            failed = {"status": "failed", "message": "Interrupted", "ended_at": now()}
            ids = [batch.batch_id for batch in batches]
            ledger.commit(lambda: ledger.update(Batch, failed, batch_id=ids, status="running"))
            raise
        finally:
            copier.stop.set()
    return unopposed


def record(session: Session, found: Survey, wave: Sequence[Taken]) -> bool:
    ledger = session.ledger
    taken = {(one.take.tenant_id, when): one for one in wave if one.files for when in one.take.days}

    def commit() -> bool:
        fresh, days = ledger.days(Selection.of(taken)), []
        for key, (take, batch, _) in taken.items():
            new = life.new(batch.company_id, *key, take.source)
            day = fresh.get(key, new)
            if day.snapshot_batch_id == found.days.get(key, new).snapshot_batch_id:
                days.append(life.seen(day, take.source, batch.batch_id, key in found.same))
        ledger.save_batches([one.batch for one in wave])
        ledger.insert([file for one in wave for file in one.files])
        ledger.save_days(days)
        return len(days) == len(taken)

    unopposed = ledger.commit(commit)
    for take, batch, files in wave:
        if files:
            session.result.snapshots.append(inventory.summarize(batch, files))
            continue
        message = f"The copy failed: {batch.message}"
        found.problems += (
            problem(session, take.source, take.tenant_id, when, message) for when in take.days
        )
    return unopposed


def _planned(session: Session, take: Take, batch: Batch) -> list[File]:
    names, source = inventory.keys_of(batch), take.source

    def uri(key: str) -> str:
        if source.is_api:
            return f"{source.url}/Sales2.svc#{take.tenant_id}/{key.rpartition('/')[2]}"
        return session.store(source).uri(key)

    owner = (batch.batch_id, batch.company_id, batch.tenant_id)
    return [
        File(*owner, when, key, uri(key), etag, size, modified, stamp, names.object(when, key))
        for when, files in sorted(take.days.items())
        for key, size, modified, etag, stamp, _ in sorted(files)
    ]


class _Copier:
    """Copies several tenants at once, with one bound on the requests of them all."""

    def __init__(self, session: Session, advance: Advance, tenants: int, threads: int) -> None:
        self.session = session
        self.advance = advance
        self.tenants = min(tenants, _TENANTS_AT_ONCE, threads)
        self.threads = threads // self.tenants
        self.stop = threading.Event()

    def take(self, work: tuple[Take, Batch]) -> Taken:
        """A snapshot that failed has no files."""
        take, batch = work
        workspace = self.session.workspace
        try:
            files = self._copy(take, batch)
            return Taken(take, inventory.write(workspace, batch, files, self.threads), files)
        except BrinkError as error:
            cause = f"{error}{' since it was listed' * isinstance(error, Changed | Missing)}"
            if isinstance(error, ConnectionFault):
                self.session.mark_for_retry(((take.tenant_id, when) for when in take.days), cause)
            else:
                # A partial snapshot is of no use, and holds card data.
                with suppress(BrinkError):
                    workspace.delete_under(inventory.keys_of(batch).batch_prefix)
            message = f"{cause}. The next run tries again."
            return Taken(take, batch._replace(status="failed", ended_at=now(), message=message), [])

    def _copy(self, take: Take, batch: Batch) -> list[File]:
        source, workspace = self.session.store(take.source), self.session.workspace
        errors: list[BrinkError] = []

        def copy(file: File) -> File:
            if errors or self.stop.is_set():
                raise errors[0] if errors else BrinkError("Interrupted")
            try:
                mark = file.stamp or file.etag
                copied = workspace.copy(
                    source, file.source_key, mark, file.size_bytes, file.snapshot_key
                )
            except BrinkError as error:
                errors.append(error)
                raise
            self.advance(1)
            return file._replace(
                etag=copied.source_etag, snapshot_etag=copied.etag, version_id=copied.source_version
            )

        return list(in_threads(copy, _planned(self.session, take, batch), self.threads))
