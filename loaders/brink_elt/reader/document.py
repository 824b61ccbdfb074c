"""Read one file's bytes into orders."""

from typing import Any

from ..settings import FILE_BYTES
from . import json_format, limits, nodes, xml_format
from .catalog import fold
from .compression import unpacked
from .faults import Unreadable
from .privacy import Treatment
from .shape import Order, shape_order

_KEEP = Treatment()


def read_orders(
    data: bytes, format: str, treatment: Treatment = _KEEP, size_limit: int = FILE_BYTES
) -> list[Order]:
    """Every order of the file, in document order, those with faults included.

    Raises Unreadable unless the file is a whole, successful reply. `size_limit` is the most bytes
    that a compressed file may unpack to.
    """
    data = unpacked(data, size_limit)
    size = failed = 0
    marks_nil = False

    def shape(node: Any) -> Order:
        nonlocal size, failed
        order = shape_order(node, treatment, null_is_empty=marks_nil and _is_all_text(node))
        size += len(order.payload)
        failed += bool(order.faults)
        check_day_size(size)
        if failed > limits.FAILED_ORDERS:
            fault = order.faults[0]
            raise Unreadable(
                f"has more than {limits.FAILED_ORDERS:,} bad orders; "
                f"in the last one read, {fault.member} {fault.reason}"
            )
        return order

    if format == "xml":
        return xml_format.read_xml(data, shape)
    try:
        return [shape(node) for node in json_format.wire_orders(data)]
    except json_format.NotPlain:
        size = failed = 0
    text = json_format.decode_text(data)
    marks_nil = json_format.is_from_xmltodict(text)
    return json_format.read_json(text, shape)


def check_day_size(payload_bytes: int) -> None:
    if payload_bytes > limits.DAY_PAYLOAD_BYTES:
        limit = limits.DAY_PAYLOAD_BYTES // 2**20
        raise Unreadable(f"takes its tenant-day over the limit of {limit} MiB of orders")


def _is_all_text(node: Any) -> bool:
    """xmltodict writes every value as text, the id included."""
    return nodes.is_object(node) and any(
        fold(key) == "id" and type(value) is str for key, value in nodes.pairs(node)
    )
