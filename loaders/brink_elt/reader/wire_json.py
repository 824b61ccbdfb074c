"""The quick reader of JSON: find each order, and decode it straight into Structs."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from . import limits, numbers, structs
from .faults import Unusual
from .layouts import Layout, NoPlace
from .privacy import Treatment
from .response import looks_like_order
from .shape import Order, Walk, encode, shape_order

_split = msgspec.json.Decoder(list[msgspec.Raw]).decode
_parse = msgspec.json.Decoder(dict, float_hook=numbers.parse_number).decode
_SEPARATOR = re.compile(rb"[\[, \t\r\n]*")
_LINE = re.compile(rb"^\{.*", re.MULTILINE)
_layout = Layout()


class Reader:
    def __init__(self, data: bytes, treatment: Treatment) -> None:
        self.data = data
        self.treatment = treatment
        self.settled = structs.remembered(treatment)

    def spans(self) -> Iterator[tuple[int, int]]:
        """The items of the outermost array or, failing that, the lines."""
        data = self.data
        # Splitting costs memory for each item, however small.
        most = limits.ORDER_SOURCE_BYTES // 2
        if len(data) > most and data.count(b",") > most:
            return
        end = data.find(b"[")
        try:
            items = _split(memoryview(data)[end : data.rfind(b"]") + 1])
        except msgspec.DecodeError, RecursionError:
            yield from (line.span() for line in _LINE.finditer(data))
            return
        for item in items:
            start = _SEPARATOR.match(data, end).end()  # type: ignore[union-attr]
            end = start + len(item)
            yield start, end

    def order(self, source: bytes) -> Order:
        try:
            try:
                return _layout.read(
                    lambda shaper: shaper.from_json(source, Walk(self.treatment), self.settled),
                    lambda: msgspec.json.decode(source),
                )
            except NoPlace, Unusual:
                return shape_order(_as_dict(source), self.treatment)
        except msgspec.DecodeError, ValueError:
            raise Unusual from None

    def stub(self, id: int) -> bytes:
        return b'{"Id":%d}' % id


def _as_dict(source: bytes) -> Any:
    """An order that the Structs have no place for, such as one with an integer written as text."""
    # Attributes tell the general parser that the JSON was made from XML, which changes its reading.
    if b'"@' in source or b'"$"' in source:
        raise Unusual
    node = _parse(source)
    is_order = looks_like_order(node) and type(node.get("Id")) is int
    if not is_order or encode(node).count(b":") != structs.colons_in(source):
        raise Unusual
    return node
