"""Read one file's bytes into orders."""

from functools import partial
from typing import Any

from ..settings import FILE_BYTES
from . import abridge, json_format, limits, nodes, wire_json, wire_xml, xml_format
from .catalog import fold
from .compression import unpacked
from .faults import Unreadable, check_day_size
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
    quick = wire_xml.Reader if format == "xml" else wire_json.Reader
    general = partial(read_generally, format=format, treatment=treatment)
    orders = abridge.read(quick(data, treatment), general)
    return general(data) if orders is None else orders


def read_generally(data: bytes, size: int = 0, *, format: str, treatment: Treatment) -> list[Order]:
    """Read any spelling. `size` is the payload bytes already read from this file."""
    failed = 0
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
    text = json_format.decode_text(data)
    marks_nil = json_format.is_from_xmltodict(text)
    return json_format.read_json(text, shape)


def _is_all_text(node: Any) -> bool:
    """xmltodict writes every value as text, the id included."""
    return nodes.is_object(node) and any(
        fold(key) == "id" and type(value) is str for key, value in nodes.pairs(node)
    )
