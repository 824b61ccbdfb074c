"""The statements that take staged orders into landing. Both warehouses run them as they are."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from ..errors import BrinkError
from ..warehouse.base import INCOMING, REPLIES
from .records import ORDERS, Batch
from .tables import Ledger

_NET_SALES = "cast(net_sales as decimal(18, 6))"


def totals(ledger: Ledger) -> dict[str, tuple[int, Decimal]]:
    """Each staged batch's orders, and the net sales of the closed ones."""
    rows = ledger.warehouse.query(
        f"select batch_id, count(*), coalesce(sum(case when is_closed then {_NET_SALES} end), 0) "
        f"from {INCOMING} group by batch_id"
    )
    return {batch_id: (orders, net_sales) for batch_id, orders, net_sales in rows}


def losses(ledger: Ledger, replacements: dict[str, Batch]) -> dict[str, str]:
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
            select landed.batch_id, landed.order_id, landed.net_sales
            from {ledger.table(ORDERS)} as landed
            left join kept on landed.batch_id = kept.batch_id and landed.order_id = kept.order_id
            where landed.load_seq in {load_seqs} and landed.batch_id in {warehouse.literals(successor)}
                and landed.is_closed and kept.order_id is null
        )
        select batch_id, count(*), min(order_id), coalesce(sum(net_sales), 0) from lost group by 1
    """)
    return {
        successor[
            batch_id
        ]: f"The replacement lacks {count:,} closed orders ({first}, ...) with net "
        f"sales of {net_sales:,.2f}, so the earlier rows are kept. --accept-removals lets it land."
        for batch_id, count, first, net_sales in rows
    }


def supersede(ledger: Ledger, batch_ids: Iterable[str | None], load_seq: int) -> None:
    changes = {"is_current": False, "superseded_seq": load_seq}
    ledger.update(Batch, changes, batch_id=set(batch_ids))


def land(ledger: Ledger, outcomes: Sequence[Batch]) -> None:
    """Record these batches, and append the staged orders of those that are current."""
    ledger.insert([batch for batch in outcomes if not batch.is_current])
    if not (batches := [batch for batch in outcomes if batch.is_current]):
        return
    warehouse, load_seq = ledger.warehouse, ledger.next_load()
    supersede(ledger, (batch.replaces_batch_id for batch in batches), load_seq)
    ledger.insert([batch._replace(checkpoint="landed", load_seq=load_seq) for batch in batches])
    warehouse.query(f"""
        insert into {ledger.table(ORDERS)} (
            load_seq, batch_id, company_id, tenant_id, business_date, source_type, landing_mode,
            raw_path, landed_at, order_ordinal, order_id, is_closed, net_sales, payload
        )
        select
            batches.load_seq, batches.batch_id, batches.company_id, batches.tenant_id,
            batches.business_date, batches.source_type, batches.landing_mode, incoming.raw_path,
            batches.ended_at, incoming.order_ordinal, incoming.order_id, incoming.is_closed,
            cast(incoming.net_sales as decimal(18, 6)), incoming.payload
        from {INCOMING} as incoming
        inner join {ledger.table(Batch)} as batches on incoming.batch_id = batches.batch_id
        where batches.load_seq = {load_seq}
    """)
    expected = sum(batch.order_count or 0 for batch in batches)
    [(landed,)] = warehouse.query(
        f"select count(*) from {ledger.table(ORDERS)} where load_seq = {load_seq}"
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


def count_orders(ledger: Ledger, batches: Sequence[Batch]) -> int:
    [(count,)] = ledger.warehouse.query(f"select count(*) {_orders_of(ledger, batches)}")
    return int(count)


def delete_orders(ledger: Ledger, batches: Sequence[Batch]) -> None:
    ledger.warehouse.query(f"delete {_orders_of(ledger, batches)}")


def _orders_of(ledger: Ledger, batches: Sequence[Batch]) -> str:
    ids = ledger.warehouse.literals(batch.batch_id for batch in batches)
    return f"from {ledger.table(ORDERS)} where batch_id in {ids}"
