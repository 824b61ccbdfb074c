"""Follow a workspace that was moved whole. Its ETags and every URI in it belong to the old place."""

from collections.abc import Sequence
from itertools import groupby

import msgspec

from ..errors import SettingsError, printable, some
from ..parallel import for_each, in_threads
from ..progress import progress
from ..storage import Listed, Store, keys
from . import inventory
from .records import EXTRACT_RAW, Batch, Contract, File, Pair
from .tables import Ledger

_LOAD = "/load/company_id="


def follow(ledger: Ledger, workspace: Store) -> None:
    """The ledger notes the new place last, so a run that is killed here starts it again."""
    moved = {
        batch.batch_id: batch
        for batch in ledger.select(Batch, pipeline_stage=EXTRACT_RAW, status="succeeded")
        if batch.index_uri != workspace.uri(inventory.keys_of(batch).index)
    }
    files = sorted(ledger.select(File, batch_id=list(moved)))
    if moved:
        files = _pinned_again(workspace, ledger.company_id, files)
        for batch_id, its_files in groupby(files, lambda file: file.batch_id):
            own = list(its_files)
            if any(file.is_stored for file in own):
                inventory.write(workspace, moved[batch_id], own, workspace.threads)
        _repoint(workspace, ledger.company_id)

    def commit() -> None:
        ledger.update(Pair, {"workspace_url": workspace.url})
        if not moved:
            return
        ledger.change_files(files)
        ledger.save_batches(
            [
                b._replace(index_uri=workspace.uri(inventory.keys_of(b).index))
                for b in moved.values()
            ]
        )
        ledger.warehouse.query(
            f"update {ledger.table(Contract)} "
            f"set uri = {ledger.warehouse.literal(workspace.url + _LOAD)} || split_part(uri, '{_LOAD}', 2) "
            f"where batch_id in (select batch_id from {ledger.table(Batch)} where {ledger.ours})"
        )

    ledger.commit(commit)


def _pinned_again(workspace: Store, company_id: str, files: Sequence[File]) -> list[File]:
    stored: dict[str, Listed] = {one.key: one for one in workspace.list(keys.raw(company_id))}
    lacking = [
        file.snapshot_key
        for file in files
        if file.is_stored and getattr(stored.get(file.snapshot_key), "size", 0) != file.size_bytes
    ]
    if lacking:
        raise _not_whole(workspace, lacking)

    def pin(file: File) -> File:
        advance(1)
        if not file.is_stored:
            return file
        # A folder's ETag is the SHA-256, which goes on checking the bytes in their new place.
        sha256 = file.sha256 or (file.snapshot_etag if len(file.snapshot_etag) == 64 else None)
        return file._replace(snapshot_etag=workspace.etag(stored[file.snapshot_key]), sha256=sha256)

    with progress("Following the moved workspace", len(files)) as advance:
        return list(in_threads(pin, files, 4))


def _repoint(workspace: Store, company_id: str) -> None:
    stored = {listed.key for listed in workspace.list(keys.records("load", company_id))}

    def repoint(key: str) -> None:
        pointer = msgspec.json.decode(workspace.read(key))
        for contract in pointer["contracts"].values():
            parquet = _LOAD[1:] + contract["uri"].rpartition(_LOAD)[2]
            if parquet not in stored:
                raise _not_whole(workspace, [parquet])
            contract["uri"] = workspace.uri(parquet)
        workspace.write(key, inventory.document(**pointer))

    for_each(repoint, filter(keys.is_pointer, stored), workspace.threads)


def _not_whole(workspace: Store, lacking: Sequence[str]) -> SettingsError:
    return SettingsError(
        printable(
            f"The workspace has moved to {workspace.url}, but not whole: it lacks {some(lacking, 1)}. "
            "Finish the copy, or run `brink-elt recover` to go on without what is missing."
        )
    )
