"""Write each tested batch's 18 contracts as Parquet under load/, and remove what it supersedes."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from ..errors import BrinkError, ConnectionFault
from ..land import receipts as accounting
from ..ledger.inventory import FORMAT_VERSION, as_json
from ..ledger.records import Batch, Contract, Day, now
from ..parallel import for_each, groups
from ..progress import progress
from ..project import MODELS, tables
from ..result import Failure
from ..selection import Selection
from ..session import Session
from ..storage import keys

if TYPE_CHECKING:
    import pyarrow

_ORDERS_AT_ONCE = 40_000
_DAYS_AT_ONCE = 1000


def export(session: Session, selection: Selection) -> None:
    ledger = session.ledger
    lacking = f"{ledger.within(selection)} and is_current and checkpoint <> 'exported'"
    tested_seq = ledger.state().tested_seq
    batches = sorted(ledger.select(Batch, lacking), key=lambda batch: batch.batch_id)
    ready = [b for b in batches if b.checkpoint == "tested" and (b.load_seq or 0) <= tested_seq]
    if ready:
        with progress("Exporting tenant-days", len(ready)) as advance:
            for group in groups(
                ready, lambda b: b.order_count or 0, _ORDERS_AT_ONCE, _DAYS_AT_ONCE
            ):
                _export(session, group)
                advance(len(group))
    remove_superseded(session)

    untested = sum(batch.checkpoint != "landed" for batch in batches) - len(ready)
    if untested:
        message = f"{untested:,} tenant-days are built but have not passed their dbt tests."
        session.result.failures.append(Failure(None, None, "failed", f"{message} Run `dbt build`."))
    if unbuilt := len(batches) - len(ready) - untested:
        session.result.notes.append(
            f"{unbuilt:,} tenant-days wait for dbt to build them in the schema "
            f"{session.settings.schemas.staging} (the setting schemas.staging)."
        )


def remove_superseded(session: Session) -> None:
    """Old files go once their successor is exported; at once if the day is withdrawn or treated."""
    ledger, workspace = session.ledger, session.workspace
    stale = (
        f"{ledger.ours} and not is_current and export_status in ('started', 'failed', 'exported')"
    )

    def remove() -> None:
        old = ledger.select(Batch, stale)
        days = ledger.days(Selection.of(batch.key for batch in old))
        current = ledger.batches(day.current_batch_id for day in days.values())
        cutoff = ledger.cutoff()

        def is_exported(day: Day) -> bool:
            return day.current_batch_id in current and (
                current[day.current_batch_id].checkpoint == "exported"
            )

        emptied = {
            key
            for key, day in days.items()
            if not is_exported(day) and (not day.current_batch_id or (cutoff and key[1] < cutoff))
        }
        old = [batch for batch in old if batch.key in emptied or is_exported(days[batch.key])]
        workspace.delete(keys.pointer(ledger.company_id, *key) for key in emptied)
        workspace.delete(_key(batch, table) for batch in old for table in tables("staging"))
        removed = ledger.among(batch.batch_id for batch in old)
        ledger.update(Batch, removed, export_status="removed")
        ledger.update(Contract, removed, uri=None)

    if ledger.select(Batch, f"{stale} limit 1"):
        ledger.commit(remove)


def to_parquet(table: "pyarrow.Table") -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, store_decimal_as_integer=True)
    return bytes(sink.getvalue().to_pybytes())


@cache
def contract_schema(table: str) -> "pyarrow.Schema":
    import pyarrow as pa
    import yaml

    types = {
        "bigint": pa.int64(),
        "boolean": pa.bool_(),
        "date": pa.date32(),
        "decimal": pa.decimal128(18, 6),
        "integer": pa.int32(),
        "timestamp": pa.timestamp("us"),
        "varchar": pa.string(),
    }
    text = (MODELS / "staging" / f"{table}.yml").read_bytes()
    columns = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))["models"][0]["columns"]
    return pa.schema([(c["name"], types[re.sub(r"\(.*", "", c["data_type"])]) for c in columns])


def _export(session: Session, batches: Sequence[Batch]) -> None:
    ledger, workspace = session.ledger, session.workspace
    these = ledger.among(batch.batch_id for batch in batches)
    # Recorded first, so that files which a dying run leaves behind are removed in their turn.
    ledger.commit(lambda: ledger.update(Batch, these, export_status="started"))
    contracts = {(row.batch_id, row.contract_name): row for row in ledger.select(Contract, these)}
    errors: dict[str, BrinkError] = {}

    def write(item: tuple[Batch, str, "pyarrow.Table"]) -> None:
        batch, table, rows = item
        expected = contracts[batch.batch_id, f"staging.{table}"].row_count
        try:
            if rows.num_rows != expected:
                raise BrinkError(
                    f"{table} has {rows.num_rows:,} rows for this batch, but had {expected:,} when "
                    "it was tested. Rebuild with `brink-elt run --full-refresh`"
                )
            if batch.batch_id not in errors:
                workspace.write(_key(batch, table), to_parquet(rows))
        except BrinkError as error:
            errors.setdefault(batch.batch_id, error)

    for_each(write, _slices(session, batches), max(workspace.threads, os.cpu_count() or 1))

    def point(batch: Batch) -> None:
        files = {
            table: {
                "schema_version": (
                    row := contracts[batch.batch_id, f"staging.{table}"]
                ).schema_version,
                "row_count": row.row_count,
                "uri": workspace.uri(_key(batch, table)),
            }
            for table in tables("staging")
        }
        pointer = {
            "format_version": FORMAT_VERSION,
            "company_id": batch.company_id,
            "tenant_id": batch.tenant_id,
            "business_date": batch.business_date,
            "batch_id": batch.batch_id,
            "exported_at": f"{now().isoformat()}Z",
            "contracts": files,
        }
        try:
            workspace.write(keys.pointer(batch.company_id, *batch.key), as_json(pointer))
        except BrinkError as error:
            errors[batch.batch_id] = error

    def publish() -> tuple[list[Batch], list[Batch]]:
        # Under the lock, so that a slow exporter cannot point back at a batch that was replaced.
        fresh = ledger.select(Batch, these)
        current = [batch for batch in fresh if batch.is_current]
        for_each(point, [b for b in current if b.batch_id not in errors], workspace.threads)
        done = [
            b._replace(
                status="succeeded", checkpoint="exported", export_status="exported", message=None
            )
            for b in current
            if b.batch_id not in errors
        ]
        failed = [
            b._replace(
                status="failed", export_status="failed", message=_failure(errors[b.batch_id])
            )
            for b in current
            if b.batch_id in errors
        ]
        replaced = [b._replace(export_status="started") for b in fresh if not b.is_current]
        ledger.save_batches(done + failed + replaced)
        ledger.delete(Contract, ledger.among(batch.batch_id for batch in done))
        ledger.insert(
            [
                contracts[b.batch_id, f"staging.{table}"]._replace(
                    uri=workspace.uri(_key(b, table))
                )
                for b in done
                for table in tables("staging")
            ]
        )
        return done, failed

    done, failed = ledger.commit(publish)
    session.result.exported_days += len(done)
    for batch in failed:
        session.result.failures.append(Failure(*batch.key, "failed", batch.message or ""))
        if isinstance(error := errors[batch.batch_id], ConnectionFault):
            accounting.mark_for_retry(session, [batch.key], error)


def _slices(
    session: Session, batches: Sequence[Batch]
) -> Iterator[tuple[Batch, str, "pyarrow.Table"]]:
    """One query for each contract, cut into the rows of each batch."""
    ledger = session.ledger
    dates = [batch.key[1] for batch in batches]
    where = (
        f"{ledger.within(Selection(start=min(dates), end=max(dates)))} "
        f"and {ledger.among((batch.batch_id for batch in batches), '_etl_batch_id')}"
    )
    for table in tables("staging"):
        schema = contract_schema(table)
        relation = f"{ledger.warehouse.schema(session.settings.schemas.staging)}.{table}"
        with session.scratch() as scratch:
            rows = ledger.warehouse.fetch(
                f"select {', '.join(schema.names)} from {relation} where {where}", schema, scratch
            )
        rows = rows.sort_by([("_etl_batch_id", "ascending"), ("_etl_row_ordinal", "ascending")])
        counts = {
            found["values"]: found["counts"]
            for found in rows["_etl_batch_id"].value_counts().to_pylist()
        }
        offset = 0
        for batch in batches:
            count = counts.get(batch.batch_id, 0)
            yield batch, table, rows.slice(offset, count)
            offset += count


def _key(batch: Batch, table: str) -> str:
    return keys.parquet(batch.company_id, batch.tenant_id, table, batch.key[1], batch.batch_id)


def _failure(error: BrinkError) -> str:
    return f"The export failed: {error}. The next run repeats only the export."
