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
    """`is_new` is False for a failure that an earlier run had already reported."""

    tenant_id: str | None
    business_date: date | None
    status: Literal["failed", "held"]
    message: str
    is_new: bool = True


@dataclass
class Result:
    snapshots: list[SnapshotResult] = field(default_factory=list)
    days: list[DayResult] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    ignored_objects: int = 0
    vanished_files: int = 0
    dbt: Literal["not run", "passed", "failed"] = "not run"
    exported_days: int = 0

    @property
    def ok(self) -> bool:
        return not self.failures and self.dbt != "failed"
