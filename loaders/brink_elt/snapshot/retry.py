"""`snapshot --batch-id B`: return a complete snapshot once it is validated, or finish a partial one."""

import re
from contextlib import suppress
from dataclasses import replace

from ..errors import BrinkError, SettingsError
from ..ledger import inventory as metadata
from ..ledger.records import EXTRACT_RAW, Batch, File
from ..selection import Selection
from ..session import Session
from ..storage import Missing
from . import findings
from . import take as snapshot
from .survey import Take, survey


def snapshot_as(session: Session, batch_id: str, selection: Selection, full: bool) -> None:
    if not re.fullmatch(r"[0-9a-f]{1,64}", batch_id):
        raise SettingsError("A batch id is up to 64 lower-case hex digits.")
    ledger = session.ledger
    known = ledger.batches([batch_id]).get(batch_id)
    if known:
        is_ours = known.company_id == ledger.company_id and selection.has_tenant(known.tenant_id)
        if known.pipeline_stage != EXTRACT_RAW or not is_ours:
            raise SettingsError(
                f"The batch {batch_id} is not a snapshot of this company and tenant."
            )
        if known.status == "succeeded":
            _validate(session, known)
            return
        selection = replace(selection, tenants=(known.tenant_id,))

    found = survey(session, selection, full, accept_removals=False)
    if known:
        found.takes = [t for t in found.takes if _prefix(session, t, batch_id) == _prefix_of(known)]
    if len(found.takes) > 1:
        raise SettingsError("A snapshot holds one tenant of one source. Choose it with --tenant.")
    if found.takes:
        [take] = found.takes
        batch = snapshot.start(session, take)._replace(batch_id=batch_id)
        if _has_index(session, batch):
            # It was written whole, and its run died before the ledger heard of it.
            files = metadata.read_inventory(session.workspace, batch)
            metadata.validate(session.workspace, batch, files)
            complete = snapshot.finish(session, batch, files)
            snapshot.record(
                session, found, [snapshot.Taken(_matching(take, files), complete, files)]
            )
        else:
            session.workspace.delete_under(_prefix_of(batch))
            snapshot.take_all(session, found, [batch])
    elif known and not _has_index(session, known):
        session.workspace.delete_under(_prefix_of(known))
    findings.record(session, selection, found)


def _validate(session: Session, batch: Batch) -> None:
    ledger, workspace = session.ledger, session.workspace
    files = ledger.select(File, ledger.among([batch.batch_id]))
    if all(file.retention == "purged" for file in files):
        raise BrinkError(f"`retain` has deleted the snapshot {batch.batch_id}.")
    if not _has_index(session, batch):
        _restore_missing(session, batch, files)
    metadata.validate(workspace, batch, files)
    session.result.snapshots.append(metadata.summarize(batch, files))


def _restore_missing(session: Session, batch: Batch, files: list[File]) -> None:
    """The ledger knows what the snapshot held, so its gaps are filled with those very bytes."""
    workspace = session.workspace
    stored = {listed.key: listed for listed in workspace.list(_prefix_of(batch))}
    for file in files:
        listed = stored.pop(file.snapshot_key, None)
        if file.retention or (listed and workspace.etag(listed) == file.snapshot_etag):
            continue
        for store in map(session.store, session.settings.sources):
            if store.uri(file.source_key) == file.source_uri:
                workspace.copy(store, file.source_key, file.etag, file.snapshot_key)
    workspace.delete(stored)
    metadata.write(workspace, batch, files, workspace.threads)


def _matching(take: Take, files: list[File]) -> Take:
    """The wanted days that the snapshot holds exactly as they are listed now."""
    held: dict[object, set[tuple[str, str]]] = {}
    for file in files:
        held.setdefault(file.business_date, set()).add((file.source_key, file.etag))
    days = {
        when: listed
        for when, listed in take.days.items()
        if {(one.key, one.etag) for one in listed} == held.get(when)
    }
    return replace(take, days=days)


def _has_index(session: Session, batch: Batch) -> bool:
    with suppress(Missing):
        return bool(session.workspace.read(metadata.keys_of(batch).index))
    return False


def _prefix(session: Session, take: Take, batch_id: str) -> str:
    return _prefix_of(snapshot.start(session, take)._replace(batch_id=batch_id))


def _prefix_of(batch: Batch) -> str:
    return metadata.keys_of(batch).batch_prefix
