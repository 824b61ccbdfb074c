"""Write each tested batch's 18 contracts as Parquet under load/, and remove what it supersedes."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from ..errors import BrinkError, ConnectionFault
from ..ledger.inventory import document
from ..ledger.records import Batch, Contract, now
from ..parallel import for_each, groups
from ..progress import progress
from ..project import columns, tables
from ..selection import Selection
from ..session import Session
from ..storage import keys

if TYPE_CHECKING:
    import pyarrow

_ORDERS_AT_ONCE = 40_000
_DAYS_AT_ONCE = 1000
_BATCH = "_etl_batch_id"
# On average. Rows in shorter runs are quicker to copy than to slice.
_SHORTEST_RUN = 100
_EXPORTED = {"status": "succeeded", "checkpoint": "exported", "export_status": "exported"}


def export(session: Session, selection: Selection) -> None:
    ledger = session.ledger
    tested_seq = ledger.state().tested_seq
    batches = ledger.select(Batch, selection, is_current=True, checkpoint="tested")
    ready = sorted(batch for batch in batches if (batch.load_seq or 0) <= tested_seq)
    if ready:
        with progress("Exporting tenant-days", len(ready)) as advance:
            for group in groups(
                ready, lambda b: b.order_count or 0, _ORDERS_AT_ONCE, _DAYS_AT_ONCE
            ):
                _export(session, group)
                advance(len(group))
    remove_superseded(session)


def remove_superseded(session: Session, at_once: bool = False) -> None:
    """Old files go once their successor is exported; at once if the day is withdrawn or treated."""
    ledger, workspace = session.ledger, session.workspace

    def stale() -> list[Batch]:
        return ledger.select(
            Batch, is_current=False, export_status=["started", "failed", "exported"]
        )

    def remove() -> None:
        old, cutoff = stale(), date.max if at_once else ledger.cutoff() or date.min
        keys_at_stake = {batch.key for batch in old}
        current = ledger.select(Batch, Selection.of(keys_at_stake), is_current=True)
        exported = {batch.key for batch in current if batch.checkpoint == "exported"}
        waiting = {batch.key for batch in current if batch.key[1] >= cutoff} - exported
        old = [batch for batch in old if batch.key not in waiting]
        workspace.delete(
            keys.pointer(ledger.company_id, *k) for k in keys_at_stake - exported - waiting
        )
        workspace.delete(_key(batch, table) for batch in old for table in tables("staging"))
        removed = [batch.batch_id for batch in old]
        ledger.update(Batch, {"export_status": "removed"}, batch_id=removed)
        ledger.update(Contract, {"uri": None}, batch_id=removed)

    if stale():
        ledger.note(remove)


def to_parquet(table: pyarrow.Table) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    recurring = [name for name in table.column_names if not name.endswith(("_key", "_row_ordinal"))]
    pq.write_table(
        table, sink, store_decimal_as_integer=True, use_dictionary=recurring, store_schema=False
    )
    return bytes(sink.getvalue().to_pybytes())


@cache
def contract_schema(table: str) -> pyarrow.Schema:
    import pyarrow as pa

    types = {
        "bigint": pa.int64(),
        "boolean": pa.bool_(),
        "date": pa.date32(),
        "decimal": pa.decimal128(18, 6),
        "integer": pa.int32(),
        "timestamp": pa.timestamp("us"),
        "varchar": pa.string(),
    }
    return pa.schema(
        [(c["name"], types[re.sub(r"\(.*", "", c["data_type"])]) for c in columns(table)]
    )


def _export(session: Session, batches: Sequence[Batch]) -> None:
    ledger, workspace = session.ledger, session.workspace
    these = [batch.batch_id for batch in batches]
    # Noted before any write, so that a killed run's files are deleted when the batch is replaced.
    ledger.note(lambda: ledger.update(Batch, {"export_status": "started"}, batch_id=these))
    contracts = {
        (row.batch_id, row.contract_name.removeprefix("staging.")): row
        for row in ledger.select(Contract, batch_id=these)
    }
    errors: dict[str, BrinkError] = {}

    def write(item: tuple[Batch, str, pyarrow.Table]) -> None:
        batch, table, rows = item
        expected = contracts[batch.batch_id, table].row_count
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

    # The next table is fetched while this one is written.
    threads = max(workspace.threads, os.cpu_count() or 1)
    for_each(write, _slices(session, batches), threads, ahead=len(batches))

    def written(batch: Batch) -> dict[str, Contract]:
        return {
            table: contracts[batch.batch_id, table]._replace(uri=workspace.uri(_key(batch, table)))
            for table in tables("staging")
        }

    def point(batch: Batch) -> None:
        pointer = document(
            **{
                n: getattr(batch, n)
                for n in ("company_id", "tenant_id", "business_date", "batch_id")
            },
            exported_at=now(),
            contracts={
                table: {name: getattr(row, name) for name in ("schema_version", "row_count", "uri")}
                for table, row in written(batch).items()
            },
        )
        try:
            workspace.write(keys.pointer(batch.company_id, *batch.key), pointer)
        except BrinkError as error:
            errors[batch.batch_id] = error

    def publish() -> int:
        # Under the lock, so that a slow exporter cannot point back at a batch that was replaced.
        current = ledger.select(Batch, batch_id=these, is_current=True)
        for_each(point, [b for b in current if b.batch_id not in errors], workspace.threads)
        done = {batch.batch_id: batch for batch in current if batch.batch_id not in errors}
        ledger.update(Batch, {"export_status": "started"}, batch_id=these, is_current=False)
        ledger.update(Batch, _EXPORTED, batch_id=list(done))
        if errors:
            ledger.update(
                Batch, {"status": "failed", "export_status": "failed"}, batch_id=[*errors]
            )
        ledger.delete(Contract, batch_id=list(done))
        ledger.insert([row for batch in done.values() for row in written(batch).values()])
        return len(done)

    session.result.exported_days += ledger.note(publish)
    for batch in batches:
        if error := errors.get(batch.batch_id):
            message = f"The export failed: {error}. The next run repeats only the export."
            session.result.error(message, batch.key)
            if isinstance(error, ConnectionFault):
                session.mark_for_retry([batch.key], str(error))


def _slices(
    session: Session, batches: Sequence[Batch]
) -> Iterator[tuple[Batch, str, pyarrow.Table]]:
    """One query for each contract, cut into the rows of each batch."""
    ledger = session.ledger
    span = Selection.spanning(batch.key[1] for batch in batches)
    where = ledger.within(span, _etl_batch_id=[batch.batch_id for batch in batches])
    for table in tables("staging"):
        schema = contract_schema(table)
        relation = f"{ledger.warehouse.schema(session.settings.schemas.staging)}.{table}"
        with session.scratch() as scratch:
            rows = ledger.warehouse.fetch(
                f"select {', '.join(schema.names)} from {relation} where {where}", schema, scratch
            )
        found = dict(_by_batch(rows))
        yield from (
            (batch, table, found.get(batch.batch_id, rows.slice(0, 0))) for batch in batches
        )


def _by_batch(rows: pyarrow.Table) -> Iterator[tuple[str, pyarrow.Table]]:
    """Each batch's rows in order. DuckDB mostly gives them so, and then they need no copying."""
    import pyarrow as pa
    import pyarrow.compute as pc

    order = pc.sort_indices(rows, [(_BATCH, "ascending"), ("_etl_row_ordinal", "ascending")])
    steps = pc.pairwise_diff(order.cast(pa.int64()))
    starts = pc.indices_nonzero(pc.not_equal(steps, 1).fill_null(True))
    if len(starts) * _SHORTEST_RUN > len(order):
        rows = rows.take(order)
    else:
        edges = pairwise([*starts.to_pylist(), len(order)])
        rows = pa.concat_tables(
            [rows[:0], *(rows.slice(order[a].as_py(), b - a) for a, b in edges)]
        )
    offset = 0
    for found in rows[_BATCH].value_counts().to_pylist():
        yield found["values"], rows.slice(offset, found["counts"])
        offset += found["counts"]


def _key(batch: Batch, table: str) -> str:
    return keys.parquet(batch.company_id, batch.tenant_id, table, batch.key[1], batch.batch_id)
