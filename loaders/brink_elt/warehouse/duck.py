"""DuckDB: a local file that one process holds at a time."""

import re
import secrets
import time
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import duckdb

from ..errors import BrinkError, ConnectionFault, printable
from ..parallel import groups
from .base import INCOMING, REPLIES, Incoming, Manifest, Row, Scratch, Warehouse
from .target import DuckDBTarget

if TYPE_CHECKING:
    import pyarrow

_SECONDS_TO_WAIT_FOR_FILE = 10
# At the default size a row group of payloads is 500 MB, and each commit would compress it again.
_ROW_GROUP = 8192
_CHUNK_BYTES = 4 * 2**20

# DuckDB passes a number through a double when it splits a document, so each fraction travels as
# marked text and is put back afterwards. A letter before a quote means that a name just ended.
_DOCUMENTS = r"""
insert into brink_documents
select {batch}, {uri}, regexp_replace(
    json, '([A-Za-z]"\s*:\s*)(-?[0-9]+\.[0-9]+([eE][-+]?[0-9]+)?)', '\1"{mark}\2"', 'g'
)
from read_json_objects({files}, format = 'unstructured', hive_partitioning = false)
"""
_REPLIES = f"""
create or replace temp view {REPLIES} as
select
    batch_id,
    coalesce(json_type(document, 'ResultCode') in ('UBIGINT', 'BIGINT'), false)
        and coalesce(json_type(document, 'Orders') in ('ARRAY', 'NULL'), false) as is_reply,
    try_cast(document ->> 'ResultCode' as bigint) as result_code
from brink_documents
"""
_ORDERS = rf"""
create or replace temp view {INCOMING} as
with items as (
    select
        batch_id,
        raw_path,
        try_cast(orders[1] ->> 'Id' as bigint) as first_id,
        generate_subscripts(orders, 1) as place,
        regexp_replace(unnest(orders), '"{{mark}}([^"]+)"', '\1', 'g') as payload
    from (select *, document -> '$.Orders[*]' as orders from brink_documents)
)
select
    batch_id,
    row_number() over (partition by batch_id order by first_id, place) - 1 as order_ordinal,
    case when json_type(payload, 'Id') in ('UBIGINT', 'BIGINT')
        then try_cast(payload ->> 'Id' as bigint)
    end as order_id,
    try_cast(payload ->> 'IsClosed' as boolean) as is_closed,
    json_transform(payload, '{{{{"NetSales": "decimal(18,6)"}}}}').NetSales as net_sales,
    raw_path,
    payload
from items
"""


class DuckDB(Warehouse):
    name = "duckdb"
    is_exclusive = True
    piece_bytes = 64 * 2**20

    def __init__(self, target: DuckDBTarget) -> None:
        self.target = target
        # dbt's views name the database as DuckDB does, after its file.
        self._database = '"' + target.path.stem.replace('"', '""') + '"'
        self._connection: duckdb.DuckDBPyConnection | None = None

    def schema(self, name: str) -> str:
        # In a file named staging.duckdb, "staging" alone would be ambiguous.
        return f"{self._database}.{super().schema(name)}"

    def query(self, sql: str) -> list[Row]:
        with self._connected() as connection:
            return connection.execute(sql).fetchall()

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        import pyarrow

        arrow = pyarrow.table(dict(zip(columns, zip(*rows, strict=True), strict=True)))
        with self._connected() as connection:
            connection.register("brink_rows", arrow)
            connection.execute(f"insert into {table} by name select * from brink_rows")

    def transaction[T](self, work: Callable[[], T], lock: str | None = None) -> T:
        return self._all_or_nothing(work)

    def stage_orders(
        self, orders: Sequence[Incoming], scratch: Scratch, table: str = INCOMING
    ) -> None:
        import pyarrow as pa

        text = pa.string()
        types = (text, pa.int32(), pa.int64(), pa.bool_(), text, text)
        columns = [
            pa.array([order[number] for order in orders], kind) for number, kind in enumerate(types)
        ]
        kind, chunks = pa.json_(pa.large_string()), []
        # The reader wrote the payloads, so Arrow need not check them. Small buffers reuse memory.
        for payloads in groups((order.payload for order in orders), len, _CHUNK_BYTES):
            ends = array("q", accumulate(map(len, payloads), initial=0))
            buffers = (pa.py_buffer(ends), pa.py_buffer(b"".join(payloads)))
            chunks.append(
                kind.wrap_array(pa.LargeStringArray.from_buffers(len(payloads), *buffers))
            )
        columns.append(pa.chunked_array(chunks, kind))
        with self._connected() as connection:
            # Direct staging may have left a view of this name.
            connection.execute(f"drop view if exists {table}")
            connection.register(table, pa.table(columns, names=Incoming._fields))

    def stage_manifests(self, manifests: Sequence[Manifest]) -> dict[str, str]:
        mark = secrets.token_hex(8)
        failures = {}
        self.temporary("brink_documents", "batch_id varchar, raw_path varchar, document varchar")
        for manifest in manifests:
            with TemporaryDirectory() as folder, self._connected() as connection:
                for number, data in enumerate(manifest.read()):
                    Path(folder, f"{number}.json").write_bytes(data)
                statement = _DOCUMENTS.format(
                    batch=self.literal(manifest.batch_id),
                    uri=self.literal(manifest.uri),
                    files=self.literal(f"{folder}/*.json"),
                    mark=mark,
                )
                try:
                    connection.execute(statement)
                except duckdb.InvalidInputException:
                    failures[manifest.batch_id] = "a file is not valid JSON"
        self.query(_REPLIES)
        self.query(_ORDERS.format(mark=mark))
        return failures

    def fetch(self, sql: str, schema: pyarrow.Schema | None, scratch: Scratch) -> pyarrow.Table:
        with self._connected() as connection:
            table: Any = connection.sql(sql).to_arrow_table()
        return table.cast(schema) if schema else table

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    @contextmanager
    def _connected(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            self._connection = self._connection or self._open()
            yield self._connection
        except duckdb.Error as error:
            cause = printable(str(error).splitlines()[0])
            raise BrinkError(f"DuckDB ({self.target.path}): {cause}") from None

    def _open(self) -> duckdb.DuckDBPyConnection:
        connection = duckdb.connect(config={"memory_limit": self.target.memory})
        connection.execute("set enable_progress_bar = false")
        # Left to choose, DuckDB takes twice as long over payloads and stores five times as much.
        connection.execute("set force_compression = 'zstd'")
        name = self._database
        attach = f"attach {self.literal(self.target.path)} as {name} (row_group_size {_ROW_GROUP})"
        deadline = time.monotonic() + _SECONDS_TO_WAIT_FOR_FILE
        while True:
            try:
                connection.execute(f"{attach}; use {name}.main")
                break
            except duckdb.IOException as error:
                if not re.search("lock|being used", str(error)):
                    raise
                if time.monotonic() > deadline:
                    raise ConnectionFault(
                        f"Another program has {self.target.path} open, and DuckDB allows one at a "
                        "time. Close it, or let its dbt run end, and try again."
                    ) from None
                time.sleep(0.2)
        return connection
