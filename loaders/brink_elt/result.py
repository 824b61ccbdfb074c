"""What a command did. `--json` prints these fields."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal


@dataclass(frozen=True)
class SnapshotResult:
    """`batch_id` and `index_uri` are None in a dry run."""

    tenant_id: str
    source_id: str
    files: int
    bytes: int
    dates: int
    first_date: date
    last_date: date
    batch_id: str | None = None
    index_uri: str | None = None


@dataclass
class DayResult:
    """`rows` counts all 18 tables, and is known once dbt has tested the batch."""

    tenant_id: str
    business_date: date
    status: Literal["loaded", "withdrawn"]
    batch_id: str
    orders: int
    net_sales: Decimal
    superseded_orders: int = 0
    rows: int | None = None


@dataclass(frozen=True)
class Failure:
    """A day is failed or held; anything else is an error. `is_new` is False for one that stood."""

    tenant_id: str | None
    business_date: date | None
    status: Literal["failed", "held", "error"]
    message: str
    is_new: bool = True
    # Of a hold: duplicate, goes_backwards, loses_orders, does_not_add_up or too_small.
    reason: str | None = None


@dataclass
class Result:
    """`api_calls` is how many GetOrders calls were planned, and `api_seconds` their pauses."""

    snapshots: list[SnapshotResult] = field(default_factory=list)
    days: list[DayResult] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    ignored_objects: int = 0
    vanished_files: int = 0
    dbt: Literal["not run", "passed", "failed"] = "not run"
    exported_days: int = 0
    api_calls: int = 0
    api_seconds: float = 0
    # The stores that have sent nothing for the latest selected date, and that date.
    missing_tenants: list[str] = field(default_factory=list)
    missing_date: date | None = None

    def error(self, message: str, day: tuple[str, date] | None = None) -> None:
        tenant_id, when = day or (None, None)
        self.failures.append(Failure(tenant_id, when, "error", message))

    @property
    def ok(self) -> bool:
        return not self.failures and self.dbt != "failed"
