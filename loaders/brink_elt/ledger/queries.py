"""The questions that take more than one table of the ledger, or more than a plain match."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from ..selection import DayKey, Selection
from . import life
from .holds import DUPLICATE, LOSES_ORDERS
from .macros import macros
from .records import Batch, Contract, Day, File, Tenant, UnknownMember
from .tables import Ledger

_IS_LIVE = f"state not in ('{life.NEW}', '{life.WITHDRAWN}')"


class Seen(NamedTuple):
    """A file as it was at its day's last snapshot."""

    source_key: str
    etag: str
    stamp: str | None
    size_bytes: int
    retention: str | None


class Standing(NamedTuple):
    tenant_id: str
    business_date: date
    status: Any
    order_count: int | None
    net_sales: Decimal | None
    checkpoint: str | None
    message: str | None

    @property
    def key(self) -> DayKey:
        return self.tenant_id, self.business_date


def seen_files(ledger: Ledger, selection: Selection) -> dict[DayKey, list[Seen]]:
    found: dict[DayKey, list[Seen]] = {}
    for tenant_id, when, *identity in ledger.warehouse.query(f"""
        select tenant_id, business_date, {", ".join(Seen._fields)}
        from {ledger.table(File)}
        where {ledger.within(selection)} and batch_id || cast(business_date as varchar) in (
            select seen_batch_id || cast(business_date as varchar) from {ledger.table(Day)}
            where {ledger.within(selection)}
        )
    """):
        found.setdefault((tenant_id, when), []).append(Seen(*identity))
    return found


def tenant_ids(ledger: Ledger, having: str = "true") -> set[str]:
    rows = ledger.warehouse.query(
        f"select distinct tenant_id from {ledger.table(Day)} where {ledger.ours} and {having}"
    )
    return {tenant_id for (tenant_id,) in rows}


def live_tenant_ids(ledger: Ledger) -> set[str]:
    """The stores that have a snapshot which is not withdrawn."""
    return tenant_ids(ledger, _IS_LIVE)


def renames(ledger: Ledger) -> dict[str, str]:
    """The id that each store was last renamed to, unless its old id is in use again."""
    rows = ledger.warehouse.query(f"""
        select tenant_id, message from {ledger.table(Batch)}
        where batch_id in (
            select last_batch_id from {ledger.table(Day)}
            where {ledger.ours} and decision = '{life.RENAMED}'
        ) and tenant_id not in (select tenant_id from {ledger.table(Day)} where {ledger.ours} and {_IS_LIVE})
        order by started_at
    """)
    return {tenant_id: message.removeprefix(life.RENAMED_TO) for tenant_id, message in rows}


def tenants_with_rows(ledger: Ledger, seq: int) -> set[str]:
    """The stores that had a current batch after that load."""
    rows = ledger.warehouse.query(
        f"select distinct tenant_id from {ledger.table(Batch)} where {ledger.ours} "
        f"and coalesce(load_seq, case when is_current then 0 end) <= {seq} "
        f"and coalesce(superseded_seq, {seq + 1}) > {seq}"
    )
    return {tenant_id for (tenant_id,) in rows}


def contested(ledger: Ledger, selection: Selection) -> set[DayKey]:
    """The days held as duplicates whose rival is still current, or still held."""
    days = ledger.table(Day)
    rows = ledger.warehouse.query(f"""
        select tenant_id, business_date from {days}
        where {ledger.within(selection, cause=DUPLICATE)} and rival_batch_id in (
            select current_batch_id from {days}
            union all
            select last_batch_id from {days} where state = '{life.HELD}'
        )
    """)
    return set(rows)


def overtaken(ledger: Ledger, selection: Selection) -> set[DayKey]:
    """The days held for lost orders whose store has since landed a day, which may have them."""
    rows = ledger.warehouse.query(f"""
        select distinct held.tenant_id, held.business_date
        from {ledger.table(Batch)} as held
        inner join {ledger.table(Batch)} as later
            on {macros().same_store("held", "later")} and held.ended_at < later.ended_at
        where later.is_current and held.batch_id in (
            select last_batch_id from {ledger.table(Day)}
            where {ledger.within(selection, cause=LOSES_ORDERS)}
        )
    """)
    return set(rows)


def unsettled(ledger: Ledger, selection: Selection) -> list[Day]:
    """The days that are failed or held."""
    rows = ledger.warehouse.query(f"""
        select {", ".join(Day._fields)} from {ledger.table(Day)}
        where {ledger.within(selection)} and {macros().day_trouble("brink_days")} is not null
        order by tenant_id, business_date
    """)
    return list(map(Day._make, rows))


def count_waiting(ledger: Ledger, selection: Selection) -> int:
    """The days whose latest files are not yet in tested tables, though nothing is wrong with them."""
    tested_seq = ledger.state().tested_seq
    [(count,)] = ledger.warehouse.query(f"""
        select count(*) from {ledger.table(Day)}
        where {ledger.within(selection)} and (state = '{life.PENDING}' or current_batch_id in (
            select batch_id from {ledger.table(Batch)} where load_seq is null or load_seq > {tested_seq}
        ))
    """)
    return int(count)


def standings(ledger: Ledger, selection: Selection, tenants: list[Tenant]) -> list[Standing]:
    """What audit.coverage shows, for the selected dates and by today's settings."""
    warehouse = ledger.warehouse
    stores = warehouse.temporary("brink_stores", macros().tenant_columns(), Tenant._fields, tenants)
    rows = warehouse.query(f"""
        {_with_standings(ledger, selection, stores)}
        select {", ".join(Standing._fields)} from standings
        where {ledger.within(selection)} order by tenant_id, business_date
    """)
    return list(map(Standing._make, rows))


def missing_on_latest_date(ledger: Ledger, selection: Selection) -> list[DayKey]:
    selected = f"{ledger.within(selection)} and business_date <= current_date"
    return ledger.warehouse.query(f"""
        {_with_standings(ledger, selection, ledger.table(Tenant))}
        select tenant_id, business_date from standings
        where {selected} and status = 'missing'
            and business_date = (select max(business_date) from standings where {selected})
        order by tenant_id
    """)


def _with_standings(ledger: Ledger, selection: Selection, stores: str) -> str:
    warehouse = ledger.warehouse
    dates = (warehouse.literal(day) if day else None for day in (selection.start, selection.end))
    return str(macros().day_standings(warehouse.schema(ledger.schema), stores, *dates))


def history(ledger: Ledger, day: Selection) -> list[Batch]:
    """One day's snapshots and the attempts to land them, the oldest first."""
    snapshots = ledger.batches(file.batch_id for file in ledger.select(File, day))
    return sorted([*snapshots.values(), *ledger.select(Batch, day)], key=lambda b: b.started_at)


def row_counts(ledger: Ledger, batch_ids: Iterable[str]) -> dict[str, int]:
    """Each tested batch's rows in all 18 tables."""
    rows = ledger.warehouse.query(
        f"select batch_id, sum(row_count) from {ledger.table(Contract)} "
        f"where batch_id in {ledger.warehouse.literals(batch_ids)} group by batch_id"
    )
    return dict(rows)


def unknown_paths(ledger: Ledger) -> set[str]:
    rows = ledger.warehouse.query(f"select distinct member_path from {ledger.table(UnknownMember)}")
    return {path for (path,) in rows}


def batch_of_any_company(ledger: Ledger, batch_id: str) -> list[Batch]:
    rows = ledger.warehouse.query(
        f"select {', '.join(Batch._fields)} from {ledger.table(Batch)} "
        f"where batch_id = {ledger.warehouse.literal(batch_id)}"
    )
    return list(map(Batch._make, rows))
