"""The workspace's account of each file: summaries, receipts and retry markers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from ..errors import BrinkError
from ..ledger.inventory import FORMAT_VERSION, as_json
from ..ledger.records import Batch, File, FileResult, now
from ..parallel import for_each, groups
from ..selection import DayKey, Selection
from ..session import Session
from ..storage import keys

_BATCHES_AT_ONCE = 4000


def account(session: Session) -> None:
    """Works from the ledger, so that a run which dies after its commit is accounted for by the next."""
    ledger, workspace = session.ledger, session.workspace
    unaccounted = ledger.select(Batch, f"{ledger.ours} and not is_accounted")
    unaccounted.sort(key=lambda batch: batch.key[::-1])
    for batches in groups(unaccounted, lambda _: 1, _BATCHES_AT_ONCE, _BATCHES_AT_ONCE):
        for_each(lambda r: workspace.write(*r), _records(session, batches), workspace.threads)
        done = ledger.among(batch.batch_id for batch in batches)
        ledger.commit(lambda: ledger.update(Batch, done, is_accounted=True))  # noqa: B023


def mark_for_retry(session: Session, days: Iterable[DayKey], error: BrinkError) -> None:
    """The ledger already has these days waiting. The marker is for people, and may not be writable."""
    company_id, workspace, at = session.settings.company_id, session.workspace, now()

    def mark(day: DayKey) -> None:
        marker = {
            "format_version": FORMAT_VERSION,
            "company_id": company_id,
            "tenant_id": day[0],
            "business_date": day[1],
            "failed_at": _utc(at),
            "reason": str(error),
        }
        workspace.write(
            keys.record("reprocessed", company_id, *day, at, "day", "json"), as_json(marker)
        )

    with suppress(BrinkError):
        for_each(mark, days, workspace.threads)


def clear_retry_markers(session: Session, selection: Selection) -> None:
    ledger, workspace = session.ledger, session.workspace
    markers = {
        listed.key: day
        for listed in workspace.list(keys.records("reprocessed", ledger.company_id))
        if (day := keys.day_of_record(listed.key)) and selection.has(*day)
    }
    if markers:
        failed = {(f.tenant_id, f.business_date) for f in session.result.failures}
        settled = ledger.days(Selection.of(markers.values()), "state in ('failed', 'held')")
        unreached = (None, None) in failed
        workspace.delete(
            key
            for key, day in markers.items()
            if day in settled or not (day in failed or unreached)
        )


def _records(session: Session, batches: list[Batch]) -> Iterator[tuple[str, bytes]]:
    ledger, workspace = session.ledger, session.workspace
    by_id = {batch.batch_id: batch for batch in batches}
    upstream = {batch.upstream_batch_id for batch in batches}
    snapshots = ledger.batches(upstream)
    span = ledger.within(Selection(start=batches[0].business_date, end=batches[-1].business_date))
    files = {
        (file.batch_id, file.source_key): file
        for file in ledger.select(File, f"{span} and {ledger.among(upstream)}")
    }
    for result in ledger.select(FileResult, ledger.among(by_id)):
        batch = by_id[result.batch_id]
        snapshot = snapshots[batch.upstream_batch_id or ""]
        file = files[snapshot.batch_id, result.source_key]
        place = (batch.company_id, *batch.key, batch.started_at, file.source_key)
        in_s3 = file.source_uri.startswith("s3://")
        bucket, _, key = file.source_uri.removeprefix("s3://").partition("/")
        receipt: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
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
            yield completed_key, as_json(receipt)
        summary = receipt | {
            "format": "json" if batch.source_type == keys.ENTITIES["json"] else "xml",
            "schema_version": batch.contract_version,
            "status": "loaded" if completed_key else batch.status,
            "message": None if completed_key else batch.message,
            "steps": {
                "snapshot": _span(snapshot.started_at, snapshot.ended_at),
                "read": _span(result.read_started_at, result.read_ended_at),
                "land": _span(result.read_ended_at, batch.ended_at),
            },
            "orders_read": result.orders_read,
            "orders_loaded": result.orders_loaded,
            "orders_failed": result.orders_failed,
            "orders_superseded": result.orders_superseded,
            "failed_rows_key": result.failed_rows_key,
            "reasons_key": result.reasons_key,
            "completed_key": completed_key,
        }
        yield keys.record("summary", *place, "summary.json"), as_json(summary)


def _span(start: datetime, end: datetime | None) -> dict[str, str | None]:
    return {"started_at": _utc(start), "ended_at": _utc(end) if end else None}


def _utc(moment: datetime) -> str:
    return f"{moment.isoformat()}Z"
