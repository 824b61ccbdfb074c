"""Generate Structs for the keys that a process has met. They change its speed, and never a result."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from . import structs
from .catalog import NIL, fold
from .response import RESPONSE_MEMBERS
from .rows import NAME_AND_VALUE, ROWS
from .shape import Order

_PLAIN_KEY = re.compile(r"[$_]*[A-Za-z][\w:. -]{0,63}", re.ASCII)
_MOST_OTHER_KEYS = 400
# Generating the Structs takes as long as reading some hundreds of orders. Beyond the first few
# times it has to be earned, or a file with a new key in each order would do nothing else.
_FREE_GENERATIONS = 20
_ORDERS_PER_GENERATION = 1000


class NoPlace(Exception):
    """The Structs have no place for a member of this order. Nothing of it has been shaped."""


class Layout:
    def __init__(self) -> None:
        self.keys: structs.OtherKeys = frozenset()
        self.shaper: structs.Shaper | None = None
        self.credit = _FREE_GENERATIONS * _ORDERS_PER_GENERATION

    def read(self, shape: Callable[[structs.Shaper], Order], node: Callable[[], Any]) -> Order:
        """`node` gives the order as dicts and lists, and is called only to learn its keys."""
        self.credit += 1
        if self.shaper:
            try:
                return shape(self.shaper)
            except msgspec.ValidationError as error:
                if self.credit < _ORDERS_PER_GENERATION or "unknown field" not in str(error):
                    raise NoPlace from None
        keys = frozenset(_keys_outside_catalog("order", node()))
        if (self.shaper and keys <= self.keys) or len(keys) > _MOST_OTHER_KEYS:
            raise NoPlace
        self.keys = keys if len(keys | self.keys) > _MOST_OTHER_KEYS else keys | self.keys
        self.credit -= _ORDERS_PER_GENERATION
        self.shaper = structs.Shaper(self.keys)
        return self.read(shape, node)


def _keys_outside_catalog(kind: str, node: Any) -> Iterator[tuple[str, str]]:
    row = ROWS[kind]
    for item in node if type(node) is list else [node]:
        for key, value in item.items() if type(item) is dict else ():
            member = row.find(key)
            # Any unknown member of a pair may be the name of a secret.
            if member is None and kind == NAME_AND_VALUE:
                raise NoPlace
            if key not in row.names:
                # The excluded keys tell the general parser what sort of document it is reading.
                if not _PLAIN_KEY.fullmatch(key) or fold(key) in (NIL, *RESPONSE_MEMBERS):
                    raise NoPlace
                yield kind, key
            if member and member.child:
                yield from _keys_outside_catalog(member.child, value)
