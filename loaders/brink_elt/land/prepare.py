"""Turn one tenant-day's snapshot files into orders for landing. This runs in worker processes."""

from collections import Counter
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

import msgspec
from msgspec.structs import replace

from ..errors import BrinkError, printable, some
from ..ledger.inventory import Damaged, read_pinned
from ..ledger.records import File, FileResult, now
from ..reader import Fault, Order, Unreadable, read_orders
from ..reader.faults import check_day_size
from ..settings import FILE_BYTES
from ..storage import Store, keys, open_store
from ..warehouse import Incoming
from .jobs import Job

_SIX_PLACES = Decimal("0.000001")


@dataclass
class Prepared:
    """`failure` is what is wrong with the day's files. An `error` lies elsewhere, and may pass."""

    orders: list[Incoming] = field(default_factory=list)
    results: list[FileResult] = field(default_factory=list)
    unknown: Counter[str] = field(default_factory=Counter)
    failure: str | None = None
    is_damaged: bool = False
    error: str | None = None
    size: int = 0


def prepare(job: Job) -> Prepared:
    workspace = open_store(job.workspace_url)
    prepared = Prepared()
    causes: list[str] = []
    read: dict[str, list[Order]] = {}
    wanted = job.read_files
    try:
        for file in dict.fromkeys([*wanted, *job.files]):
            result = FileResult(job.batch.batch_id, file.source_key, now(), now())
            if file in wanted:
                try:
                    orders = read[file.source_key] = read_file(workspace, job, file)
                    prepared.size += sum(len(order.payload) for order in orders)
                    check_day_size(prepared.size)
                except Unreadable as error:
                    causes.append(f"{file.source_uri} {error}")
                    result = _set_aside(workspace, job, file, result, [], str(error))
                    read.pop(file.source_key, None)
                else:
                    result = result._replace(orders_read=len(orders), orders_failed=0)
                    if failed := [(row, o) for row, o in enumerate(orders, 1) if o.faults]:
                        causes += [_cause(file, row, order) for row, order in failed]
                        result = _set_aside(workspace, job, file, result, failed)
            prepared.results.append(result._replace(read_ended_at=now()))
    except Damaged as error:
        return Prepared(results=prepared.results, failure=f"{error}.", is_damaged=True)
    except BrinkError as error:
        return Prepared(error=str(error))
    if causes:
        return Prepared(results=prepared.results, failure=printable(some(causes, 3))[:4000] + ".")
    _merge(workspace, job, read, prepared)
    return prepared


def read_file(workspace: Store, job: Job, file: File) -> list[Order]:
    orders = read_orders(
        read_pinned(workspace, file),
        "json" if file.retention == "treated" else job.day.source_format,
        job.treatment,
        job.source.max_object_bytes or FILE_BYTES,
    )
    if job.source.allow_other_business_dates or job.is_repeat:
        return orders
    day = str(job.day.business_date)
    return [
        order if order.business_date in (day, None) else _misdated(order, day) for order in orders
    ]


def _merge(workspace: Store, job: Job, read: dict[str, list[Order]], prepared: Prepared) -> None:
    """Of an order's copies the last modified wins, and then the later one. `read` is oldest first."""
    winners: dict[int | None, Order] = {}
    for orders in read.values():
        for order in orders:
            if order.modified >= winners.setdefault(order.id, order).modified:
                winners[order.id] = order

    counts = {}
    for file in sorted(job.files, key=lambda file: file.source_key):
        before, path = len(prepared.orders), workspace.uri(file.snapshot_key)
        for order in read.get(file.source_key, ()):
            if winners[order.id] is order:
                assert order.id is not None
                net = order.net_sales
                prepared.orders.append(
                    Incoming(
                        job.batch.batch_id,
                        len(prepared.orders),
                        order.id,
                        order.is_closed,
                        None if net is None else f"{net.quantize(_SIX_PLACES, ROUND_HALF_UP):f}",
                        path,
                        order.payload,
                    )
                )
                if order.unknown:
                    prepared.unknown.update(order.unknown)
        counts[file.source_key] = len(prepared.orders) - before
    prepared.results = [
        result._replace(
            orders_loaded=counts[result.source_key],
            orders_superseded=(result.orders_read or 0) - counts[result.source_key],
        )
        for result in prepared.results
    ]


def _set_aside(
    workspace: Store,
    job: Job,
    file: File,
    result: FileResult,
    failed: list[tuple[int, Order]],
    file_reason: str | None = None,
) -> FileResult:
    """Write the failed orders, and beside them one line of reasons for each."""

    def write(ending: str, lines: list[bytes]) -> str:
        day = job.day
        key = keys.record(
            "failed", day.company_id, *day.key, job.batch.started_at, file.source_key, ending
        )
        workspace.write(key, b"".join(line + b"\n" for line in lines))
        return key

    reasons = [
        {
            "failed_row": number,
            "source_row": row,
            "order_id": order.id,
            "member": order.faults[0].member,
            "reason": "; ".join(f"{fault.member} {fault.reason}" for fault in order.faults),
        }
        for number, (row, order) in enumerate(failed, 1)
    ]
    if file_reason:
        nowhere = dict.fromkeys(("failed_row", "source_row", "order_id", "member"))
        reasons = [nowhere | {"reason": f"The file {file_reason}"}]
    return result._replace(
        orders_failed=len(failed),
        failed_rows_key=write("orders.jsonl", [o.payload for _, o in failed]) if failed else None,
        reasons_key=write("reasons.jsonl", [msgspec.json.encode(line) for line in reasons]),
    )


def _misdated(order: Order, day: str) -> Order:
    reason = (
        f"is {order.business_date}, but the path says {day} "
        "(the source may set allow_other_business_dates)"
    )
    return replace(order, faults=(*order.faults, Fault("BusinessDate", reason)))


def _cause(file: File, row: int, order: Order) -> str:
    name = f"order {order.id} (row {row})" if order.id is not None else f"the order in row {row}"
    return f"{file.source_uri}, {name}: {order.faults[0].member} {order.faults[0].reason}"
