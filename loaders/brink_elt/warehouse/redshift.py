"""Redshift: bulk data goes through S3, and writers take turns on one lock."""

import gzip
import json
import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import redshift_connector
from botocore.exceptions import BotoCoreError, ClientError

from ..errors import BrinkError, ConnectionFault, printable
from ..parallel import groups
from . import redshift_sql
from .base import INCOMING, Incoming, Manifest, Row, Scratch, Warehouse
from .target import RedshiftTarget

if TYPE_CHECKING:
    import pyarrow

_ATTEMPTS = 5
# A statement may be 16 MB. COPY gives each file to one slice.
_STATEMENT_BYTES = 2 * 2**20
_PART_BYTES = 8 * 2**20


class Conflict(ConnectionFault):
    """Error 1023: Redshift cancelled the transaction in favour of another."""


class CopyRefused(BrinkError):
    """COPY could not parse a file."""


class Redshift(Warehouse):
    name = "redshift"
    is_exclusive = False
    piece_bytes = 192 * 2**20

    def __init__(self, target: RedshiftTarget) -> None:
        self.target = target
        self._connection: Any = None
        self._last_refused_copy: int | None = None

    def literal(self, value: object) -> str:
        # A backslash is an escape inside a Redshift string.
        return super().literal(value.replace("\\", "\\\\") if isinstance(value, str) else value)

    def query(self, sql: str) -> list[Row]:
        if self._connection is None:
            self._open()
        try:
            cursor = self._connection.cursor()
            cursor.execute(sql)
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else []
        except redshift_connector.InterfaceError, redshift_connector.OperationalError, OSError:
            self.close()
            raise ConnectionFault("The connection to Redshift was lost") from None
        except redshift_connector.Error as error:
            message = self._explain(error)
            is_conflict = message.startswith("1023") or "Serializable isolation" in message
            raise (Conflict if is_conflict else BrinkError)(f"Redshift: {message}") from None

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        values = [self.literals(row) for row in rows]
        for chunk in groups(values, len, _STATEMENT_BYTES):
            self.query(f"insert into {table} ({', '.join(columns)}) values {', '.join(chunk)}")

    def transaction[T](self, work: Callable[[], T], lock: str | None = None) -> T:
        def locked() -> T:
            # The snapshot starts at the first read, so it includes the last holder's commit.
            if lock:
                self.query(f"lock {lock}")
            return work()

        for attempt in range(1, _ATTEMPTS):
            with suppress(Conflict):
                return self._all_or_nothing(locked)
            time.sleep(random.uniform(0, attempt))
        return self._all_or_nothing(locked)

    def schemas(self) -> set[str]:
        """information_schema would list only those that the user owns."""
        return {name for (name,) in self.query("select nspname from pg_namespace")}

    def create_schema(self, name: str) -> None:
        # "If not exists" needs the right to create schemas, even when this one is there.
        if name not in self.schemas():
            super().create_schema(name)

    def stage_orders(
        self, orders: Sequence[Incoming], scratch: Scratch, table: str = INCOMING
    ) -> None:
        def upload(number: int, part: list[Incoming]) -> dict[str, Any]:
            name = f"orders-{number}.ndjson.gz"
            scratch.write(name, gzip.compress(b"".join(map(_line, part)), compresslevel=1))
            return {"url": scratch.uri(name), "mandatory": True}

        self.temporary(*redshift_sql.COPIED)
        self.temporary(table, redshift_sql.INCOMING_TABLE[1])
        if not orders:
            return
        parts = list(groups(orders, lambda order: len(order.payload), _PART_BYTES))
        with ThreadPoolExecutor(4) as pool:
            entries = list(pool.map(upload, range(len(parts)), parts))
        scratch.write("orders.manifest", json.dumps({"entries": entries}).encode())
        self._copy(scratch.uri("orders.manifest"), "gzip")
        self.query(f"insert into {table} {redshift_sql.PREPARED_ORDERS}")
        [(staged,)] = self.query(f"select count(*) from {table}")
        if staged != len(orders):
            raise BrinkError(f"COPY loaded {staged:,} of {len(orders):,} orders; none was landed")

    def stage_manifests(self, manifests: Sequence[Manifest]) -> dict[str, str]:
        for table in redshift_sql.DIRECT_TABLES:
            self.temporary(*table)
        failures = {}
        for manifest in manifests:
            try:
                self._copy(manifest.uri)
            except CopyRefused as error:
                failures[manifest.batch_id] = str(error)
                continue
            # No COPY option puts the source on a row, so each date is labelled before the next.
            self.query(
                f"insert into brink_documents select {self.literal(manifest.batch_id)}, "
                f"{self.literal(manifest.uri)}, document from brink_copied"
            )
            self.query("delete from brink_copied")
        self.query(redshift_sql.DIRECT_REPLIES)
        self.query(redshift_sql.DIRECT_ORDERS)
        return failures

    def fetch(self, sql: str, schema: pyarrow.Schema | None, scratch: Scratch) -> pyarrow.Table:
        import pyarrow as pa
        import pyarrow.parquet as pq

        self.query(
            f"unload ({self.literal(sql)}) to {self.literal(scratch.uri('unload/'))} "
            f"{self.access()} format parquet{self._encryption()}"
        )
        # UNLOAD writes INT96 timestamps, which overflow when they are read as nanoseconds.
        parts = [
            pq.read_table(pa.BufferReader(data), coerce_int96_timestamp_unit="us")
            for data in scratch.read_all("unload/")
        ]
        if not parts:
            return (schema or self._schema_of(sql)).empty_table()
        table = pa.concat_tables(parts)
        return table.cast(schema) if schema else table

    def close(self) -> None:
        if self._connection is not None:
            with suppress(redshift_connector.Error, OSError):
                self._connection.close()
            self._connection = None

    def _schema_of(self, sql: str) -> pyarrow.Schema:
        """UNLOAD writes no file for no rows, so the columns come from the query itself."""
        import pyarrow as pa

        types = {
            16: pa.bool_(),
            20: pa.int64(),
            23: pa.int32(),
            1082: pa.date32(),
            1114: pa.timestamp("us"),
            1700: pa.decimal128(38, 6),
        }
        cursor = self._connection.cursor()
        cursor.execute(f"select * from ({sql}) as shown limit 0")
        return pa.schema([(c[0], types.get(c[1], pa.string())) for c in cursor.description])

    def _copy(self, manifest_uri: str, compression: str = "") -> None:
        [(since,)] = self.query("select getdate()")
        try:
            self.query(
                f"copy brink_copied from {self.literal(manifest_uri)} {self.access()} "
                f"manifest format json 'noshred' {compression} compupdate off statupdate off"
            )
        except ConnectionFault:
            raise
        except BrinkError as error:
            details = self.query(redshift_sql.LOAD_ERRORS.format(since=self.literal(since)))
            if not details or details[0][0] == self._last_refused_copy:
                raise BrinkError(f"COPY from {manifest_uri} failed. {error}") from None
            self._last_refused_copy, file, line, cause = details[0]
            # The end of a load error can quote the payload.
            cause = cause.split(":")[0].split("'")[0].split('"')[0].strip()
            raise CopyRefused(printable(f"COPY refused {file} at line {line}: {cause}")) from None

    def access(self) -> str:
        role, region = self.target.copy_role, self.target.bucket_region
        clause = f"iam_role {role if role == 'default' else self.literal(role)}"
        return f"{clause} region {self.literal(region)}" if region else clause

    def _encryption(self) -> str:
        """Left to itself UNLOAD uses SSE-S3, whatever the bucket's default is."""
        key = self.target.kms_key
        return f" kms_key_id {self.literal(key)} encrypted" if key else ""

    def _open(self) -> None:
        target = self.target
        if target.method == "database":
            sign_in: dict[str, Any] = {"user": target.user, "password": target.password}
        else:
            sign_in = {
                "iam": True,
                "user": "",
                "password": "",
                "db_user": target.user,
                "cluster_identifier": None if target.is_serverless else target.cluster_id,
                "serverless_work_group": target.workgroup,
                "group_federation": target.method == "iam_role" and not target.is_serverless,
            }
        try:
            # No timeout: the driver would apply it to a long COPY as well.
            self._connection = redshift_connector.connect(
                host=target.host,
                port=target.port,
                database=target.database,
                region=target.region,
                is_serverless=target.is_serverless,
                **sign_in,
            )
        except (redshift_connector.Error, BotoCoreError, ClientError, OSError) as error:
            raise ConnectionFault(
                f"Could not connect to Redshift at {target.host}:{target.port} "
                f"({self._explain(error)}). Check the BRINK_ELT_REDSHIFT_* variables"
            ) from None
        self._connection.autocommit = True
        self.query("set enable_case_sensitive_identifier to true")
        self.query("set enable_case_sensitive_super_attribute to true")

    def _explain(self, error: Exception) -> str:
        fields = error.args[0] if error.args else None
        if isinstance(fields, dict):
            detail = [line.strip() for line in fields.get("D", "").splitlines()]
            causes = [line for line in detail if line.startswith(("error:", "Serializable"))]
            message = " ".join([fields.get("M", ""), *causes])
        else:
            message = type(error).__name__
        password = self.target.password
        return printable(message.replace(password, "***") if password else message)


def _line(order: Incoming) -> bytes:
    lineage = json.dumps(dict(zip(Incoming._fields, order[:-1], strict=False)))
    return b'%b, "payload": %b}\n' % (lineage[:-1].encode(), order.payload)
