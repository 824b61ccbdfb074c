"""A snapshot's inventory, manifests and index: how they are written and checked."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import msgspec

from ..errors import BrinkError, printable
from ..parallel import for_each, in_threads
from ..result import SnapshotResult
from ..snapshot.refusals import some
from ..storage import Changed, Missing, Store, keys
from .records import Batch, File

FORMAT_VERSION = 1


def keys_of(batch: Batch) -> keys.SnapshotKeys:
    prefix = keys.batch_prefix(batch.company_id, batch.tenant_id, batch.source_type, batch.batch_id)
    return keys.SnapshotKeys(prefix, batch.source_id)


def summarize(batch: Batch, files: Sequence[File]) -> SnapshotResult:
    dates = {file.business_date for file in files}
    return SnapshotResult(
        batch.tenant_id,
        batch.source_id,
        len(files),
        sum(file.size_bytes for file in files),
        len(dates),
        min(dates),
        max(dates),
        batch.batch_id,
        batch.index_uri,
    )


def manifest(workspace: Store, files: Sequence[File]) -> bytes:
    urls = sorted(workspace.uri(file.snapshot_key) for file in files)
    return as_json({"entries": [{"url": url, "mandatory": True} for url in urls]})


def documents(workspace: Store, batch: Batch, files: Sequence[File]) -> dict[str, bytes]:
    """Every metadata object by key, the index last. The same files always give the same bytes."""
    names = keys_of(batch)
    files = sorted(files, key=lambda file: (file.business_date, file.source_key))
    by_date: dict[date, list[File]] = {}
    for file in files if batch.source_type == keys.ENTITIES["json"] else ():
        by_date.setdefault(file.business_date, []).append(file)
    summary = summarize(batch, files)
    identity = {
        "format_version": FORMAT_VERSION,
        "batch_id": batch.batch_id,
        "company_id": batch.company_id,
        "tenant_id": batch.tenant_id,
        "source_id": batch.source_id,
        "source_type": batch.source_type,
    }
    objects = [
        {
            "business_date": file.business_date,
            "source_key": file.source_key,
            "source_uri": file.source_uri,
            "source_etag": file.etag,
            "source_version_id": file.version_id,
            "size": file.size_bytes,
            "last_modified": f"{file.last_modified.isoformat()}Z",
            "snapshot_key": file.snapshot_key,
            "snapshot_uri": workspace.uri(file.snapshot_key),
            "snapshot_etag": file.snapshot_etag,
        }
        for file in files
    ]
    index = identity | {
        "inventory_uri": workspace.uri(names.inventory),
        "manifests": {str(day): workspace.uri(names.manifest(day)) for day in by_date},
        "object_count": summary.files,
        "date_count": summary.dates,
        "total_bytes": summary.bytes,
        "first_date": summary.first_date,
        "last_date": summary.last_date,
    }
    return {
        **{names.manifest(day): manifest(workspace, found) for day, found in by_date.items()},
        names.inventory: as_json(identity | {"objects": objects}),
        names.index: as_json(index),
    }


def write(workspace: Store, batch: Batch, files: Sequence[File], threads: int) -> None:
    *first, index = documents(workspace, batch, files).items()
    for_each(lambda item: workspace.write(*item), first, min(threads, len(first)))
    workspace.write(*index)


def read_inventory(workspace: Store, batch: Batch) -> list[File]:
    key = keys_of(batch).inventory
    try:
        return [
            File(
                batch.batch_id,
                batch.company_id,
                batch.tenant_id,
                date.fromisoformat(found["business_date"]),
                found["source_key"],
                found["source_uri"],
                found["source_etag"],
                found["size"],
                datetime.fromisoformat(found["last_modified"].removesuffix("Z")),
                None,
                found["snapshot_key"],
                found["snapshot_etag"],
                found["source_version_id"],
            )
            for found in msgspec.json.decode(workspace.read(key))["objects"]
        ]
    except (msgspec.DecodeError, LookupError, TypeError, ValueError, AttributeError):
        raise BrinkError(printable(f"{workspace.uri(key)} is damaged")) from None


def validate(workspace: Store, batch: Batch, files: Sequence[File]) -> None:
    """Hold the stored objects to their ETags, and the metadata to what the files should give."""
    names = keys_of(batch)
    stored = {listed.key: listed for listed in workspace.list(names.batch_prefix)}
    expected: dict[str, str | bytes] = {**documents(workspace, batch, files)}
    for file in files:
        if file.retention == "purged":
            expected.pop(names.manifest(file.business_date), None)
        else:
            expected[file.snapshot_key] = file.snapshot_etag

    def fault(key: str) -> str | None:
        if key not in stored:
            return f"{key} is missing"
        if key not in expected:
            return f"{key} does not belong to it"
        wanted = expected[key]
        found = workspace.etag(stored[key]) if isinstance(wanted, str) else workspace.read(key)
        return None if found == wanted else f"{key} has changed"

    faults = list(filter(None, in_threads(fault, sorted({*stored, *expected}), workspace.threads)))
    if faults:
        raise BrinkError(damaged(batch.batch_id, some(faults)))


def read_pinned(workspace: Store, file: File) -> bytes:
    if file.retention == "purged":
        raise BrinkError(
            f"`retain` has deleted this day from the snapshot {file.batch_id}. "
            "Take it again with `brink-elt run --full` for its tenant and date"
        )
    try:
        return workspace.read(file.snapshot_key, file.snapshot_etag)
    except (Changed, Missing) as error:
        raise BrinkError(damaged(file.batch_id, str(error))) from None


def damaged(batch_id: str, cause: str) -> str:
    return printable(
        f"The snapshot {batch_id} no longer matches its ETags: {cause}. "
        "Take a new one with `brink-elt run --full` for its tenant and dates"
    )


def as_json(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"
