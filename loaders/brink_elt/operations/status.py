"""Where each tenant-day stands."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from ..errors import BrinkError
from ..ledger import holds, pairing, queries
from ..ledger.records import Problem
from ..selection import Selection
from ..session import Session
from .advice import Advice, advise

State = Literal["loaded", "empty", "failed", "held", "missing", "waiting", "withdrawn"]


@dataclass(frozen=True, slots=True)
class DayStatus:
    """For a day that is not complete, `advice` has the safe step, and when to run `next_command`."""

    tenant_id: str
    business_date: date
    state: State
    orders: int | None = None
    net_sales: Decimal | None = None
    message: str | None = None
    next_command: str | None = None
    cause: str | None = None
    advice: str | None = None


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
    standings = queries.standings(ledger, selection, tenants)
    advice = advise(session, standings)
    days = [_day(standing, advice.get(standing.key)) for standing in standings]
    problems = [
        one.message
        for one in ledger.select(Problem, is_dismissed=False)
        if not (one.tenant_id and one.business_date)
        and selection.touches(one.tenant_id, one.business_date)
    ]
    try:
        pairing.check(ledger, session.workspace)
    except BrinkError as error:
        problems.insert(0, str(error))
        # No other command would run.
        days = [replace(day, next_command=None, advice=None) for day in days]
    if unknown:
        problems.append(unknown)
    elif not days and not problems and not queries.tenant_ids(ledger):
        first = "load" if session.other_dbt_project else "run"
        problems.append(f"No tenant-day has been loaded. Start with `brink-elt {first}`.")
    batches = [
        BatchStatus(
            *(b.batch_id, b.pipeline_stage, b.status, b.checkpoint, b.is_current, b.started_at),
            *(b.trigger_type, b.requested_by, b.upstream_batch_id),
            *(b.order_count, b.net_sales, b.message),
        )
        for b in (queries.history(ledger, selection) if selection.is_one_day else ())
    ]
    return Status(days, problems, batches)


def _day(standing: queries.Standing, advice: Advice | None) -> DayStatus:
    message = standing.message
    if message and standing.status == "held":
        message = holds.without_advice(message)
    found = DayStatus(
        *standing.key, standing.status, standing.order_count, standing.net_sales, message
    )
    if advice is None:
        return found
    return replace(found, next_command=advice.command, cause=advice.cause, advice=advice.words)
