"""Where each tenant-day stands, from the ledger alone."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from ..ledger import queries
from ..ledger.records import Problem
from ..selection import Selection
from ..session import Session

State = Literal["loaded", "empty", "failed", "held", "missing", "waiting", "withdrawn"]


@dataclass(frozen=True, slots=True)
class DayStatus:
    """`waiting` means snapshotted or landed, and not yet tested by dbt."""

    tenant_id: str
    business_date: date
    state: State
    orders: int | None = None
    net_sales: Decimal | None = None
    message: str | None = None
    next_command: str | None = None


@dataclass(frozen=True)
class BatchStatus:
    batch_id: str
    pipeline_stage: str
    status: str
    checkpoint: str
    is_current: bool
    started_at: datetime
    trigger: str
    requested_by: str
    upstream_batch_id: str | None
    orders: int | None
    net_sales: Decimal | None
    message: str | None


@dataclass(frozen=True)
class Status:
    """`days` leaves out dates on which a store is not open. `batches` is for a single day."""

    days: list[DayStatus]
    problems: list[str]
    batches: list[BatchStatus]

    @property
    def ok(self) -> bool:
        """A withdrawn day was somebody's decision, so it does not count against this."""
        settled = all(day.state in ("loaded", "empty", "withdrawn") for day in self.days)
        return settled and not self.problems


def status(session: Session, selection: Selection) -> Status:
    ledger = session.ledger
    unknown = session.unknown_tenants(selection)
    tenants = session.tenants(*() if unknown else selection.tenants)
    days = [
        DayStatus(tenant_id, when, state, orders, net_sales, message, _next(tenant_id, when, state))
        for tenant_id, when, state, orders, net_sales, _, message in queries.standings(
            ledger, selection, tenants
        )
    ]
    problems = [
        one.message
        for one in ledger.select(Problem, is_dismissed=False)
        if not (one.tenant_id and one.business_date)
        and selection.touches(one.tenant_id, one.business_date)
    ]
    if unknown:
        problems.append(unknown)
    elif not days and not problems and not queries.tenant_ids(ledger):
        problems.append("No tenant-day has been loaded. Start with `brink-elt run`.")
    batches = [
        BatchStatus(
            *(b.batch_id, b.pipeline_stage, b.status, b.checkpoint, b.is_current, b.started_at),
            *(b.trigger_type, b.requested_by, b.upstream_batch_id),
            *(b.order_count, b.net_sales, b.message),
        )
        for b in (queries.history(ledger, selection) if selection.is_one_day else ())
    ]
    return Status(days, problems, batches)


def _next(tenant_id: str, when: date, state: str) -> str | None:
    if state in ("failed", "held", "missing"):
        flag = " --accept-removals" if state == "held" else ""
        return f"brink-elt run{flag} --tenant {tenant_id} --business-date {when}"
    return "brink-elt run" if state == "waiting" else None
