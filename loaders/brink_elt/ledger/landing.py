"""The statements that take staged orders into landing. Both warehouses run them as they are."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from ..errors import BrinkError
from ..warehouse.base import INCOMING, REPLIES
from .records import Batch
from .tables import Ledger

_NET_SALES = "cast(net_sales as decimal(18, 6))"


class Loss(NamedTuple):
    """The orders of a current batch that its replacement lacks."""

    orders: int
    closed_orders: int
    net_sales: Decimal
    first_ids: list[int]


def totals(ledger: Ledger) -> dict[str, tuple[int, Decimal]]:
    """Each staged batch's orders, and the net sales of the closed ones."""
    rows = ledger.warehouse.query(
        f"select batch_id, count(*), coalesce(sum(case when is_closed then {_NET_SALES} end), 0) "
        f"from {INCOMING} group by batch_id"
    )
    return {batch_id: (orders, net_sales) for batch_id, orders, net_sales in rows}


def losses(ledger: Ledger, replacements: dict[str, Batch]) -> dict[str, Loss]:
    """`replacements` maps a staged batch to the current one. The result has the same keys."""
    if not replacements:
        return {}
    warehouse = ledger.warehouse
    successor = {old.batch_id: new for new, old in replacements.items()}
    cases = " ".join(f"when '{new}' then '{old}'" for old, new in successor.items())
    load_seqs = warehouse.literals({old.load_seq for old in replacements.values()})
    rows = warehouse.query(f"""
        with kept as (
            select case batch_id {cases} end as batch_id, order_id from {INCOMING}
        ),
        lost as (
            select landed.batch_id, landed.order_id, landed.net_sales,
                case when landed.is_closed then 1 else 0 end as closed
            from {ledger.orders} as landed
            left join kept on landed.batch_id = kept.batch_id and landed.order_id = kept.order_id
            where landed.load_seq in {load_seqs} and {ledger.among(successor, "landed.batch_id")}
                and kept.order_id is null
        ),
        ranked as (
            select batch_id, order_id,
                row_number() over (partition by batch_id order by closed desc, order_id) as place,
                count(*) over (partition by batch_id) as orders,
                sum(closed) over (partition by batch_id) as closed_orders,
                sum(closed * coalesce(net_sales, 0)) over (partition by batch_id) as net_sales
            from lost
        )
        select batch_id, order_id, orders, closed_orders, net_sales
        from ranked where place <= 5 order by batch_id, place
    """)
    found: dict[str, Loss] = {}
    for batch_id, order_id, orders, closed_orders, net_sales in rows:
        loss = found.setdefault(successor[batch_id], Loss(orders, closed_orders, net_sales, []))
        loss.first_ids.append(order_id)
    return found


def land(ledger: Ledger, batches: Sequence[Batch], mode: str) -> None:
    """Append the staged orders of these batches, which the ledger must already hold."""
    warehouse, load_seq = ledger.warehouse, batches[0].load_seq
    warehouse.query(f"""
        insert into {ledger.orders} (
            load_seq, batch_id, company_id, tenant_id, business_date, source_type, landing_mode,
            raw_path, landed_at, order_ordinal, order_id, is_closed, net_sales, payload
        )
        select
            batches.load_seq, batches.batch_id, batches.company_id, batches.tenant_id,
            batches.business_date, batches.source_type, '{mode}', incoming.raw_path,
            batches.ended_at, incoming.order_ordinal, incoming.order_id, incoming.is_closed,
            cast(incoming.net_sales as decimal(18, 6)), incoming.payload
        from {INCOMING} as incoming
        inner join {ledger.table(Batch)} as batches on incoming.batch_id = batches.batch_id
        where batches.load_seq = {load_seq}
    """)
    expected = sum(batch.order_count or 0 for batch in batches)
    [(landed,)] = warehouse.query(
        f"select count(*) from {ledger.orders} where load_seq = {load_seq}"
    )
    if landed != expected:
        raise BrinkError(f"{landed:,} of {expected:,} orders reached landing; none was committed")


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
