"""Where each tenant-day stands, from the ledger alone."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Literal

from ..ledger.records import Batch, Day, File, Problem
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
    ledger, settings = session.ledger, session.settings
    tested_seq = ledger.state().tested_seq
    known: dict[tuple[str, date], DayStatus] = {}
    for row in ledger.warehouse.query(f"""
        select days.tenant_id, days.business_date, days.state, coalesce(days.message, batches.message),
            batches.status, batches.load_seq, batches.order_count, batches.net_sales
        from (select * from {ledger.table(Day)} where {ledger.within(selection)}) as days
        left join {ledger.table(Batch)} as batches on days.current_batch_id = batches.batch_id
    """):
        tenant_id, when, state, message, batch_status, load_seq, orders, net_sales = row
        if state == "pending" or (state == "loaded" and load_seq > tested_seq):
            state = "waiting"
        elif state == "loaded":
            state = "failed" if batch_status == "failed" else "loaded" if orders else "empty"
        known[tenant_id, when] = _status(tenant_id, when, state, orders, net_sales, message)

    unplaced = []
    for found in ledger.select(Problem, ledger.ours):
        tenant_id, when = found.tenant_id, found.business_date
        if tenant_id is None or when is None:
            is_selected = (
                selection.has(tenant_id, when) if when else selection.has_tenant(tenant_id)
            )
            if is_selected and not found.is_dismissed:
                unplaced.append(found.message)
        elif selection.has(tenant_id, when):
            had = known.get((tenant_id, when))
            if not found.is_dismissed:
                figures = (had.orders, had.net_sales) if had else (None, None)
                known[tenant_id, when] = _status(tenant_id, when, "failed", *figures, found.message)
            elif had is None:
                known[tenant_id, when] = DayStatus(tenant_id, when, "withdrawn")

    # The same calendar as audit.coverage, which cannot be read before dbt has run.
    spans = ledger.warehouse.query(f"""
        select tenant_id, min(case when is_live then business_date end), min(business_date),
            max(business_date)
        from (
            select tenant_id, business_date, state <> 'withdrawn' as is_live
            from {ledger.table(Day)} where {ledger.ours}
            union all
            select tenant_id, business_date, true as is_live from {ledger.table(Problem)}
            where {ledger.ours} and not is_dismissed
                and tenant_id is not null and business_date is not null
        ) as seen
        group by tenant_id
    """)
    first_seen = {tenant_id: first for tenant_id, first, _, _ in spans if first}
    start = selection.start or min((first for _, _, first, _ in spans), default=selection.end)
    end = selection.end or max([last for *_, last in spans] + [start or date.min])
    named = {source.tenant_id for source in settings.sources if source.tenant_id}
    for tenant_id in selection.tenants or {*first_seen, *settings.tenants, *named}:
        own = settings.tenants.get(tenant_id)
        # Dates that were asked for are expected even before a store's first file.
        since = (own and own.opened) or (None if selection.start else first_seen.get(tenant_id))
        first = max(filter(None, (start, since)), default=date.max)
        last = min(end, (own and own.closed) or end)
        for when in (first + timedelta(days=n) for n in range((last - first).days + 1)):
            if (tenant_id, when) not in known:
                known[tenant_id, when] = _status(tenant_id, when, "missing")
    if not known and not unplaced and not spans:
        unplaced.append("No tenant-day has been loaded. Start with `brink-elt run`.")

    is_one_day = (
        len(selection.tenants) == 1 and selection.start and selection.start == selection.end
    )
    days = [known[key] for key in sorted(known)]
    return Status(days, unplaced, _batches(session, selection) if is_one_day else [])


def _status(
    tenant_id: str,
    when: date,
    state: State,
    orders: int | None = None,
    net_sales: Decimal | None = None,
    message: str | None = None,
) -> DayStatus:
    command = None
    if state == "waiting":
        command = "brink-elt run"
    elif state in ("failed", "held", "missing"):
        flag = " --accept-removals" if state == "held" else ""
        command = f"brink-elt run{flag} --tenant {tenant_id} --business-date {when}"
    return DayStatus(tenant_id, when, state, orders, net_sales, message, command)


def _batches(session: Session, selection: Selection) -> list[BatchStatus]:
    ledger = session.ledger
    day = ledger.within(selection)
    snapshots = f"batch_id in (select batch_id from {ledger.table(File)} where {day})"
    return [
        BatchStatus(
            b.batch_id,
            b.pipeline_stage,
            b.status,
            b.checkpoint,
            b.is_current,
            b.started_at,
            b.trigger_type,
            b.requested_by,
            b.upstream_batch_id,
            b.order_count,
            b.net_sales,
            b.message,
        )
        for b in ledger.select(Batch, f"({day}) or {snapshots} order by started_at")
    ]
