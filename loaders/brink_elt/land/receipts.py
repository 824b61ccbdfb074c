"""The workspace's account of each file that was read: its summary, and a receipt if it landed."""

from collections.abc import Iterator
from functools import partial

from ..ledger.inventory import document
from ..ledger.records import Batch, FileResult
from ..parallel import for_each, groups
from ..selection import Selection
from ..session import Session
from ..storage import keys

_BATCHES_AT_ONCE = 4000
_COUNTS = ("orders_read", "orders_loaded", "orders_failed", "orders_superseded")


def write_receipts(session: Session) -> None:
    """Works from the ledger, so that a run which dies after its commit is accounted for by the next."""
    ledger, workspace = session.ledger, session.workspace
    unaccounted = sorted(ledger.select(Batch, is_accounted=False), key=lambda b: b.key[::-1])
    for batches in groups(unaccounted, lambda _: 1, _BATCHES_AT_ONCE):
        for_each(lambda r: workspace.write(*r), _records(session, batches), workspace.threads)
        done = [batch.batch_id for batch in batches]
        ledger.note(partial(ledger.update, Batch, {"is_accounted": True}, batch_id=done))


def clear_retry_markers(session: Session, selection: Selection) -> None:
    errors = {(f.tenant_id, f.business_date) for f in session.result.failures}
    markers = session.workspace.list(keys.records("reprocessed", session.settings.company_id))
    days = {listed.key: keys.day_of_record(listed.key) for listed in markers}
    if days and (None, None) not in errors:
        session.workspace.delete(
            key for key, day in days.items() if day and selection.has(*day) and day not in errors
        )


def _records(session: Session, batches: list[Batch]) -> Iterator[tuple[str, bytes]]:
    ledger, workspace = session.ledger, session.workspace
    by_id = {batch.batch_id: batch for batch in batches}
    snapshots = ledger.batches(batch.upstream_batch_id for batch in batches)
    files = {
        (*key, file.source_key): file
        for key, found in ledger.files(batch.origin for batch in batches).items()
        for file in found
    }
    for result in ledger.select(FileResult, batch_id=list(by_id)):
        batch = by_id[result.batch_id]
        file = files[*batch.origin, result.source_key]
        snapshot = snapshots[file.batch_id]
        place = (batch.company_id, *batch.key, batch.started_at, file.source_key)
        in_s3 = file.source_uri.startswith("s3://")
        bucket, _, key = file.source_uri.removeprefix("s3://").partition("/")
        receipt = {
            "company_id": batch.company_id,
            "tenant_id": batch.tenant_id,
            "business_date": batch.business_date,
            "bucket": bucket if in_s3 else None,
            "source_key": key if in_s3 else file.source_key,
            "source_uri": file.source_uri,
            "snapshot_uri": workspace.uri(file.snapshot_key),
            "snapshot_etag": file.snapshot_etag,
            "extract_batch_id": snapshot.batch_id,
            "batch_id": batch.batch_id,
        }
        completed_key = None
        if batch.load_seq is not None:
            completed_key = keys.record("completed", *place, "receipt.json")
            yield completed_key, document(**receipt)
        summary = document(
            **receipt,
            format=batch.format,
            schema_version=batch.contract_version,
            status="loaded" if completed_key else batch.status,
            message=None if completed_key else batch.message,
            steps={
                "snapshot": {"started_at": snapshot.started_at, "ended_at": snapshot.ended_at},
                "read": {"started_at": result.read_started_at, "ended_at": result.read_ended_at},
                "land": {"started_at": result.read_ended_at, "ended_at": batch.ended_at},
            },
            **{n: getattr(result, n) for n in (*_COUNTS, "failed_rows_key", "reasons_key")},
            completed_key=completed_key,
        )
        yield keys.record("summary", *place, "summary.json"), summary
