"""A snapshot's inventory, manifests and index in the workspace: how they are written and checked."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import msgspec

from ..errors import BrinkError, printable, some
from ..parallel import for_each, in_threads
from ..result import SnapshotResult
from ..storage import Changed, Missing, Store, keys
from .records import Batch, File, now

# Of the JSON documents in the workspace. The landing schema has a version of its own.
DOCUMENT_VERSION = 1

# The inventory's name for each column of brink_files that it holds.
_INVENTORY = {
    "business_date": "business_date",
    "source_key": "source_key",
    "source_uri": "source_uri",
    "source_etag": "etag",
    "source_version_id": "version_id",
    "size": "size_bytes",
    "last_modified": "last_modified",
    "snapshot_key": "snapshot_key",
}


class Damaged(BrinkError):
    """A snapshot is not as it was written, so reading it again would not help."""

    def __init__(self, batch_id: str, cause: str) -> None:
        super().__init__(
            printable(
                f"The snapshot {batch_id} no longer matches its ETags: {cause}. "
                "Take a new one with `brink-elt run --full` for its tenant and dates"
            )
        )


def keys_of(batch: Batch) -> keys.SnapshotKeys:
    prefix = keys.batch_prefix(batch.company_id, batch.tenant_id, batch.source_type, batch.batch_id)
    return keys.SnapshotKeys(prefix, batch.source_id)


def summarize(batch: Batch, files: Sequence[File], is_dry_run: bool = False) -> SnapshotResult:
    dates = {file.business_date for file in files}
    counts = (len(files), sum(file.size_bytes for file in files), len(dates))
    place = (None, None) if is_dry_run else (batch.batch_id, batch.index_uri)
    return SnapshotResult(batch.tenant_id, batch.source_id, *counts, min(dates), max(dates), *place)


def manifest(workspace: Store, files: Sequence[File]) -> bytes:
    urls = sorted(workspace.uri(file.snapshot_key) for file in files)
    return _as_json({"entries": [{"url": url, "mandatory": True} for url in urls]})


def write(workspace: Store, batch: Batch, files: Sequence[File], threads: int) -> Batch:
    """Complete the snapshot, and return its finished batch."""
    *first, index = _documents(workspace, batch, files).items()
    for_each(lambda item: workspace.write(*item), first, min(threads, len(first)))
    workspace.write(*index)
    return _finished(workspace, batch, files)


def is_complete(workspace: Store, batch: Batch) -> bool:
    with suppress(Missing):
        return bool(workspace.read(keys_of(batch).index))
    return False


def read(workspace: Store, key: str, template: Batch) -> tuple[Batch, list[File]]:
    """The snapshot that an inventory describes. `template` gives what it does not say."""
    try:
        found = msgspec.json.decode(workspace.read(key))
        owner = {name: found[name] for name in ("batch_id", "company_id", "tenant_id")}
        rows: list[dict[str, Any]] = [
            {column: one[name] for name, column in _INVENTORY.items()}
            | {"last_modified": one["last_modified"].removesuffix("Z"), "stamp": None}
            | {"snapshot_etag": one["snapshot_etag"]}
            for one in found["objects"]
        ]
        files = [msgspec.convert(list(File(**owner, **row)), File) for row in rows]
        source = {"source_id": found["source_id"], "source_type": found["source_type"]}
        batch = _finished(workspace, template._replace(**owner, **source), files)
        # Where the workspace was when this was written, so that a move since then is noticed.
        url = found["objects"][0]["snapshot_uri"].removesuffix(files[0].snapshot_key)
        return batch._replace(index_uri=url + keys_of(batch).index), files
    except msgspec.DecodeError, LookupError, TypeError, ValueError, AttributeError:
        raise BrinkError(printable(f"{workspace.uri(key)} is damaged")) from None


def validate(workspace: Store, batch: Batch, files: Sequence[File]) -> None:
    """Hold the stored objects to their ETags, and the metadata to what the files should give."""
    names = keys_of(batch)
    stored = {listed.key: listed for listed in workspace.list(names.batch_prefix)}
    expected: dict[str, str | bytes] = {**_documents(workspace, batch, files)}
    expected |= {file.snapshot_key: file.snapshot_etag for file in files if file.is_stored}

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
        raise Damaged(batch.batch_id, some(faults))


def read_pinned(workspace: Store, file: File) -> bytes:
    if not file.is_stored:
        raise Damaged(file.batch_id, f"its files for {file.business_date} are {file.retention}")
    try:
        data = workspace.read(file.snapshot_key, file.snapshot_etag, file.size_bytes)
    except (Changed, Missing) as error:
        raise Damaged(file.batch_id, str(error)) from None
    if file.sha256 and hashlib.sha256(data).hexdigest() != file.sha256:
        raise Damaged(file.batch_id, f"{file.snapshot_key} changed when the workspace was moved")
    return data


def sha256_of(workspace: Store, file: File) -> str | None:
    """None if the object has gone. A folder's ETag is the SHA-256; any other takes a read."""
    for known in (file.sha256, file.snapshot_etag, file.etag):
        if known and len(known) == 64:
            return known
    with suppress(Damaged):
        return hashlib.sha256(read_pinned(workspace, file)).hexdigest()
    return None


def has_bytes(workspace: Store, file: File, data: bytes) -> bool:
    if len(data) != file.size_bytes:
        return False
    # S3's ETag is the MD5, unless the object is encrypted with KMS or was uploaded in parts.
    sha256, md5 = (
        hashlib.new(n, data, usedforsecurity=False).hexdigest() for n in ("sha256", "md5")
    )
    return bool({sha256, md5} & {file.etag, file.snapshot_etag}) or sha256 == sha256_of(
        workspace, file
    )


def document(**fields: Any) -> bytes:
    return _as_json({"format_version": DOCUMENT_VERSION} | fields)


def _finished(workspace: Store, batch: Batch, files: Sequence[File]) -> Batch:
    summary = summarize(batch, files)
    fields = ("files", "bytes", "dates", "first_date", "last_date")
    return batch._replace(
        status="succeeded",
        checkpoint="indexed",
        ended_at=now(),
        message=None,
        index_uri=workspace.uri(keys_of(batch).index),
        summary=json.dumps({name: getattr(summary, name) for name in fields}, default=str),
    )


def _documents(workspace: Store, batch: Batch, files: Sequence[File]) -> dict[str, bytes]:
    """Every metadata object by key, the index last. The same files always give the same bytes."""
    names, summary = keys_of(batch), summarize(batch, files)
    files = sorted(files, key=lambda file: (file.business_date, file.source_key))
    by_date: dict[date, list[File]] = {}
    for file in files if batch.format == "json" else ():
        by_date.setdefault(file.business_date, []).append(file)
    identity = {
        name: getattr(batch, name)
        for name in ("batch_id", "company_id", "tenant_id", "source_id", "source_type")
    }
    objects = [
        {name: getattr(file, column) for name, column in _INVENTORY.items()}
        | {"snapshot_uri": workspace.uri(file.snapshot_key), "snapshot_etag": file.snapshot_etag}
        for file in files
    ]
    return {
        **{
            names.manifest(d): manifest(workspace, of)
            for d, of in by_date.items()
            if of[0].is_stored
        },
        names.inventory: document(**identity, objects=objects),
        names.index: document(
            **identity,
            inventory_uri=workspace.uri(names.inventory),
            manifests={str(day): workspace.uri(names.manifest(day)) for day in by_date},
            object_count=summary.files,
            date_count=summary.dates,
            total_bytes=summary.bytes,
            first_date=summary.first_date,
            last_date=summary.last_date,
        ),
    }


def _as_json(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(_with_utc(value)), indent=1) + b"\n"


def _with_utc(value: Any) -> Any:
    """The ledger's times are naive, and the documents say that they are UTC."""
    if type(value) is dict:
        return {name: _with_utc(item) for name, item in value.items()}
    if type(value) is list:
        return [_with_utc(item) for item in value]
    return f"{value.isoformat()}Z" if type(value) is datetime else value
