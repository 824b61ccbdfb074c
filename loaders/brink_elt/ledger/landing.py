"""The statements that take staged orders into landing. Both warehouses run them as they are."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from ..errors import BrinkError, printable
from ..warehouse.base import CLEANED, INCOMING, REPLIES, Row
from .macros import macros, run
from .records import CURRENT_ORDERS, ORDERS, Batch
from .tables import Ledger

# A temp table with a row of macros/landing/order_summaries.sql for each staged order.
_ARRIVING = "brink_arriving"


class Totals(NamedTuple):
    """`net_sales` is of the closed orders. The rest is about orders that lack a member."""

    orders: int = 0
    closed_orders: int = 0
    net_sales: Decimal = Decimal(0)
    absent_orders: int = 0
    absent_member: str | None = None
    first_absent_id: str | None = None


def summarize(ledger: Ledger) -> dict[str, Totals]:
    """Read the staged orders for the holds, and return each batch's totals."""
    warehouse = ledger.warehouse
    summaries = macros().order_summaries(INCOMING, warehouse.name)
    warehouse.query(f"drop table if exists {_ARRIVING}")
    warehouse.query(f"create temp table {_ARRIVING} as {summaries}")
    rows = warehouse.query(f"""
        select
            batch_id, count(*), count(case when is_closed then 1 end),
            coalesce(sum(case when is_closed then net_sales end), 0), count(absent_member),
            min(absent_member || ' ' || cast(order_id as varchar))
        from {_ARRIVING} group by batch_id
    """)
    return {batch_id: Totals(*counts, *(first or "").split()) for batch_id, *counts, first in rows}


def opened_span(ledger: Ledger, batch_ids: str = "('')") -> str:
    """A range that holds the opened_keys of the staged orders, and of these current batches."""
    [bounds] = ledger.warehouse.query(f"""
        select min(opened_key), max(opened_key) from (
            select opened_key from {_ARRIVING}
            union all
            select opened_key from {ledger.table(CURRENT_ORDERS)} where batch_id in {batch_ids}
        ) as orders
    """)
    return "between " + " and ".join(ledger.warehouse.literal(printable(b or "")) for b in bounds)


def supersede(ledger: Ledger, batch_ids: Iterable[str | None], load_seq: int) -> None:
    if ids := {batch_id for batch_id in batch_ids if batch_id}:
        changes = {"is_current": False, "superseded_seq": load_seq}
        ledger.update(Batch, changes, batch_id=ids, is_current=True)
        listed = ledger.warehouse.literals(ids)
        ledger.warehouse.query(
            f"delete from {ledger.table(CURRENT_ORDERS)} where batch_id in {listed}"
        )


def land(ledger: Ledger, outcomes: Sequence[Batch]) -> None:
    """Record these batches, and append the staged orders of those that are current."""
    ledger.save_batches([batch for batch in outcomes if not batch.is_current])
    if not (batches := [batch for batch in outcomes if batch.is_current]):
        return
    warehouse, load_seq = ledger.warehouse, ledger.next_load()
    supersede(ledger, (batch.replaces_batch_id for batch in batches), load_seq)
    ledger.save_batches([b._replace(checkpoint="landed", load_seq=load_seq) for b in batches])
    schema, chosen = warehouse.schema(ledger.schema), f"batches.load_seq = {load_seq}"
    run(warehouse, macros().index_orders(schema, _ARRIVING, chosen, opened_span(ledger)))
    is_direct = batches[0].landing_mode == "direct"
    cleaned = (
        f"left join {CLEANED} as cleaned "
        "on incoming.batch_id = cleaned.batch_id and incoming.order_id = cleaned.order_id"
    )
    warehouse.query(f"""
        insert into {ledger.table(ORDERS)} (
            load_seq, batch_id, company_id, tenant_id, business_date, source_type, landing_mode,
            raw_path, landed_at, order_ordinal, order_id, is_closed, net_sales, payload, clean_payload
        )
        select
            batches.load_seq, batches.batch_id, batches.company_id, batches.tenant_id,
            batches.business_date, batches.source_type, batches.landing_mode, incoming.raw_path,
            batches.ended_at, incoming.order_ordinal, incoming.order_id, incoming.is_closed,
            cast(incoming.net_sales as decimal(18, 6)), incoming.payload,
            {"cleaned.payload" if is_direct else "null"}
        from {INCOMING} as incoming
        inner join {ledger.table(Batch)} as batches on incoming.batch_id = batches.batch_id
        {cleaned * is_direct}
        where batches.load_seq = {load_seq}
    """)
    expected = sum(batch.order_count or 0 for batch in batches)
    [(landed,)] = warehouse.query(
        f"select count(*) from {ledger.table(ORDERS)} where load_seq = {load_seq}"
    )
    if landed != expected:
        raise BrinkError(f"{landed:,} of {expected:,} orders reached landing; none was committed")


def staged_texts(ledger: Ledger, members: dict[str, list[str]], pair_name: str) -> list[Row]:
    return ledger.warehouse.query(macros().staged_texts(members, pair_name, ledger.warehouse.name))


def direct_refusals(ledger: Ledger, batch_ids: Iterable[str]) -> dict[str, str]:
    """Why directly staged batches may not land. The gravest cause of each comes last and stays."""
    query = ledger.warehouse.query
    refusals = {}
    for batch_id, order_id in query(
        f"select batch_id, order_id from {INCOMING} group by batch_id, order_id "
        "having count(*) > 1 or order_id is null"
    ):
        refusals[batch_id] = (
            "an order is not in wire shape: it has no whole-number Id"
            if order_id is None
            else f"order {order_id} appears more than once"
        )
    replies = query(f"select distinct batch_id, is_reply, result_code from {REPLIES}")
    not_replies = set(batch_ids) - {batch_id for batch_id, _, _ in replies}
    for batch_id in not_replies | {batch_id for batch_id, is_reply, _ in replies if not is_reply}:
        refusals[batch_id] = "a document is not in wire shape: an object with ResultCode and Orders"
    for batch_id, _, code in replies:
        if code:
            refusals[batch_id] = f"a document reports ResultCode {code}"
    return refusals


def count_orders(ledger: Ledger, batches: Sequence[Batch]) -> int:
    [(count,)] = ledger.warehouse.query(f"select count(*) {_orders_of(ledger, batches)}")
    return int(count)


def delete_orders(ledger: Ledger, batches: Sequence[Batch]) -> None:
    ledger.warehouse.query(f"delete {_orders_of(ledger, batches)}")


def _orders_of(ledger: Ledger, batches: Sequence[Batch]) -> str:
    ids = ledger.warehouse.literals(batch.batch_id for batch in batches)
    return f"from {ledger.table(ORDERS)} where batch_id in {ids}"
