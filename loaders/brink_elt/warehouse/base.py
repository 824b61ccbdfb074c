"""What every warehouse offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import BrinkError
from ..storage import Store

if TYPE_CHECKING:
    import pyarrow

Row = tuple[Any, ...]

# Either kind of staging leaves orders here, with the fields of Incoming, until they are committed.
INCOMING = "brink_incoming"
# Direct staging also leaves (batch_id, is_reply, result_code) here for each document.
REPLIES = "brink_replies"
# The directly staged orders of the days that have card data in a text, as the reader gives them.
CLEANED = "brink_cleaned"


class Incoming(NamedTuple):
    """An order on its way to landing. `net_sales` is decimal text, rounded to six places."""

    batch_id: str
    order_ordinal: int
    order_id: int
    is_closed: bool | None
    net_sales: str | None
    raw_path: str
    payload: bytes


class Manifest(NamedTuple):
    """One tenant-day for direct landing. `read` gives its files to a warehouse that cannot COPY."""

    batch_id: str
    uri: str
    read: Callable[[], Iterable[bytes]]


@dataclass
class Scratch:
    """A fresh folder in the workspace for COPY and UNLOAD files. Its owner deletes it."""

    store: Store
    prefix: str
    is_used: bool = False

    def uri(self, name: str) -> str:
        self.is_used = True
        return self.store.uri(self.prefix + name)

    def write(self, name: str, data: bytes) -> None:
        self.is_used = True
        self.store.write(self.prefix + name, data)

    def read_all(self, folder: str) -> Iterable[bytes]:
        return (self.store.read(found.key) for found in self.store.list(self.prefix + folder))


class Warehouse(ABC):
    name: str
    # True when no other process can be at work while this one is.
    is_exclusive: bool
    # How many bytes of payload go into one commit.
    piece_bytes: int

    @abstractmethod
    def query(self, sql: str) -> list[Row]:
        """Run one statement. Values go in through `literal`, since COPY takes no parameters."""

    @abstractmethod
    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        """Add rows in bulk."""

    @abstractmethod
    def transaction[T](self, work: Callable[[], T], lock: str | None = None) -> T:
        """Commit all of `work` or none, as the only holder of `lock`. It may run more than once."""

    @abstractmethod
    def stage_orders(
        self, orders: Sequence[Incoming], scratch: Scratch, table: str = INCOMING
    ) -> None:
        """Fill INCOMING, or CLEANED, with prepared orders."""

    @abstractmethod
    def stage_manifests(self, manifests: Sequence[Manifest]) -> dict[str, str]:
        """Fill INCOMING and REPLIES from whole files. Returns why, for batches that are not JSON."""

    @abstractmethod
    def fetch(self, sql: str, schema: pyarrow.Schema | None, scratch: Scratch) -> pyarrow.Table:
        """A query's rows in bulk, in no particular order."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the connection. The next statement opens another."""

    def schema(self, name: str) -> str:
        """A schema's name as SQL."""
        return '"' + name.replace('"', '""') + '"'

    def literal(self, value: object) -> str:
        match value:
            case None:
                return "null"
            case bool() | int() | Decimal():
                return format(value, "f") if isinstance(value, Decimal) else str(value).lower()
            case datetime():
                return f"cast('{value.isoformat(' ')}' as timestamp)"
            case date():
                return f"cast('{value}' as date)"
            case _:
                return "'" + str(value).replace("'", "''") + "'"

    def literals(self, values: Iterable[object]) -> str:
        """A list for `in`. An empty one matches nothing."""
        return f"({', '.join(map(self.literal, values)) or 'null'})"

    def temporary(
        self, name: str, definition: str, columns: Sequence[str] = (), rows: Sequence[Row] = ()
    ) -> str:
        """Make a temp table anew, and return its name."""
        self.query(f"drop table if exists {name}")
        self.query(f"create temp table {name} ({definition})")
        if rows:
            self.insert(name, columns, rows)
        return name

    def create_schema(self, name: str) -> None:
        self.query(f"create schema if not exists {self.schema(name)}")

    def tables(self, schemas: Iterable[str]) -> set[tuple[str, str]]:
        """The tables and views of these schemas."""
        rows = self.query(
            "select table_schema, table_name from information_schema.tables "
            f"where table_schema in {self.literals(schemas)}"
        )
        return {(schema, name) for schema, name in rows}

    def _all_or_nothing[T](self, work: Callable[[], T]) -> T:
        self.query("begin")
        try:
            result = work()
            self.query("commit")
        except BaseException:
            with suppress(BrinkError):
                self.query("rollback")
            raise
        return result
