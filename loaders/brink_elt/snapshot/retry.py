"""`snapshot --batch-id B`: check a complete snapshot, or finish a partial one."""

import re
from dataclasses import replace

from ..errors import BrinkError, SettingsError
from ..ledger import inventory, queries
from ..ledger.records import EXTRACT_RAW, Batch, File
from ..selection import Selection
from ..session import Session
from . import findings
from .ask import ask
from .survey import Retake, survey
from .take import Taken, record, start, take_all


def snapshot_as(session: Session, batch_id: str, selection: Selection, retake: Retake) -> None:
    if not re.fullmatch(r"[0-9a-f]{1,64}", batch_id):
        raise SettingsError("A batch id is up to 64 lower-case hex digits.")
    ledger, workspace = session.ledger, session.workspace
    for known in queries.batch_of_any_company(ledger, batch_id):
        is_ours = known.company_id == ledger.company_id and selection.has_tenant(known.tenant_id)
        if known.pipeline_stage != EXTRACT_RAW or not is_ours:
            raise SettingsError(
                f"The batch {batch_id} is not a snapshot of this company and tenant."
            )
        if known.status == "succeeded":
            _validate(session, known)
            return
        selection = replace(selection, tenants=(known.tenant_id,))
        if not inventory.is_complete(workspace, known):
            workspace.delete_under(inventory.keys_of(known).batch_prefix)

    found = survey(session, selection, retake, ask(session, selection, retake.unchanged))
    if len(found.takes) > 1:
        raise SettingsError("A snapshot holds one tenant of one source. Choose it with --tenant.")
    for take in found.takes:
        batch = start(session, take)._replace(batch_id=batch_id)
        if not inventory.is_complete(workspace, batch):
            take_all(session, found, [batch])
            continue
        # It was written whole, and its run died before the ledger heard of it.
        batch, files = inventory.read(workspace, inventory.keys_of(batch).inventory, batch)
        inventory.validate(workspace, batch, files)
        unchanged = {
            when: listed
            for when, listed in take.days.items()
            if {(one.key, session.store(take.source).etag(one)) for one in listed}
            == {(file.source_key, file.etag) for file in files if file.business_date == when}
        }
        found.replies.clear()
        record(session, found, [Taken(replace(take, days=unchanged), batch, files)])
    findings.record(session, selection, found)


def _validate(session: Session, batch: Batch) -> None:
    files = session.ledger.select(File, batch_id=batch.batch_id)
    if all(file.retention == "purged" for file in files):
        raise BrinkError(f"`retain` has deleted the snapshot {batch.batch_id}.")
    if not inventory.is_complete(session.workspace, batch):
        files = _repair(session, batch, files)
    inventory.validate(session.workspace, batch, files)
    session.result.snapshots.append(inventory.summarize(batch, files))


def _repair(session: Session, batch: Batch, files: list[File]) -> list[File]:
    """The ledger knows what the snapshot held, so its gaps are filled with those very bytes."""
    workspace = session.workspace
    stored = {
        listed.key: listed for listed in workspace.list(inventory.keys_of(batch).batch_prefix)
    }
    for place, file in enumerate(files):
        listed = stored.pop(file.snapshot_key, None)
        if file.retention or (listed and workspace.etag(listed) == file.snapshot_etag):
            continue
        for store in map(session.store, session.settings.sources):
            if store.uri(file.source_key) == file.source_uri:
                # Under KMS, the same bytes get another ETag each time that they are written.
                copy = workspace.copy(
                    store, file.source_key, file.etag, file.size_bytes, file.snapshot_key
                )
                files[place] = file._replace(snapshot_etag=copy.etag)
    workspace.delete(stored)
    session.ledger.commit(lambda: session.ledger.change_files(files))
    inventory.write(workspace, batch, files, workspace.threads)
    return files
