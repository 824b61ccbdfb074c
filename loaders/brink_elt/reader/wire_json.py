"""The quick reader of JSON: find each order, and decode it straight into Structs."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from . import limits, numbers, structs
from .catalog import NIL, fold
from .faults import Unusual
from .privacy import Treatment
from .response import RESPONSE_MEMBERS, looks_like_order
from .shape import NAME_AND_VALUE, ROWS, Order, Walk, encode, shape_order

_split = msgspec.json.Decoder(list[msgspec.Raw]).decode
_parse = msgspec.json.Decoder(dict, float_hook=numbers.parse_number).decode
_SEPARATOR = re.compile(rb"[\[, \t\r\n]*")
_LINE = re.compile(rb"^\{.*", re.MULTILINE)
_PLAIN_KEY = re.compile(r"[$_]*[A-Za-z][\w:. -]{0,63}", re.ASCII)
_MOST_OTHER_KEYS = 400
# Generating the Structs takes as long as reading some hundreds of orders. Beyond the first few
# times it has to be earned, or a file with a new key in each order would do nothing else.
_FREE_GENERATIONS = 20
_ORDERS_PER_GENERATION = 1000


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
        except (msgspec.DecodeError, RecursionError):
            yield from (line.span() for line in _LINE.finditer(data))
            return
        for item in items:
            start = _SEPARATOR.match(data, end).end()  # type: ignore[union-attr]
            end = start + len(item)
            yield start, end

    def order(self, source: bytes) -> Order:
        try:
            try:
                return _layout.read(source, Walk(self.treatment), self.settled)
            except (msgspec.ValidationError, Unusual):
                return shape_order(_as_dict(source), self.treatment)
        except (msgspec.DecodeError, ValueError):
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


class _Layout:
    """Structs for the keys that this process has met. They change its speed, and never a result."""

    def __init__(self) -> None:
        self.keys: structs.OtherKeys = frozenset()
        self.shaper: structs.Shaper | None = None
        self.credit = _FREE_GENERATIONS * _ORDERS_PER_GENERATION

    def read(self, source: bytes, walk: Walk, settled: structs.Settled) -> Order:
        self.credit += 1
        if self.shaper:
            try:
                return self.shaper.from_json(source, walk, settled)
            except msgspec.ValidationError as error:
                if self.credit < _ORDERS_PER_GENERATION or "unknown field" not in str(error):
                    raise
        keys = frozenset(_keys_outside_catalog("order", msgspec.json.decode(source)))
        if (self.shaper and keys <= self.keys) or len(keys) > _MOST_OTHER_KEYS:
            raise Unusual
        self.keys = keys if len(keys | self.keys) > _MOST_OTHER_KEYS else keys | self.keys
        self.credit -= _ORDERS_PER_GENERATION
        self.shaper = structs.Shaper(self.keys)
        return self.shaper.from_json(source, walk, settled)


_layout = _Layout()


def _keys_outside_catalog(kind: str, node: Any) -> Iterator[tuple[str, str]]:
    row = ROWS[kind]
    for item in node if type(node) is list else [node]:
        for key, value in item.items() if type(item) is dict else ():
            member = row.find(key)
            # Any unknown member of a pair may be the name of a secret.
            if member is None and kind == NAME_AND_VALUE:
                raise Unusual
            if key not in row.names:
                # The excluded keys tell the general parser what sort of document it is reading.
                if not _PLAIN_KEY.fullmatch(key) or fold(key) in (NIL, *RESPONSE_MEMBERS):
                    raise Unusual
                yield kind, key
            if member and member.child:
                yield from _keys_outside_catalog(member.child, value)
