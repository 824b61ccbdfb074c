"""Read the ordinary orders of a file quickly, and let the general parser judge all the rest.

The general parser gets the file with a short stub in place of each run of orders already read.
So the envelope, the result code and every unusual order are read as if there were no quick reader.
"""

import secrets
from collections.abc import Callable, Iterator
from typing import Protocol

from .faults import BadValue, Unreadable, Unusual, check_day_size
from .shape import Order

# Well under every limit on one order's source, so that those stay with the general parser.
LONGEST_ORDER = 2**20
# When this many more orders have been unusual than not, trying the rest would only cost time.
_PATIENCE = 20
_LONGEST_GAP = 1000


class QuickReader(Protocol):
    data: bytes

    def spans(self) -> Iterator[tuple[int, int]]:
        """Where in `data` the orders seem to lie. A wrong guess costs only time."""

    def order(self, source: bytes) -> Order:
        """Raises Unusual or BadValue unless `source` is exactly one order, and an ordinary one."""

    def stub(self, id: int) -> bytes:
        """An order with nothing but this id."""


def read(quick: QuickReader, general: Callable[[bytes, int], list[Order]]) -> list[Order] | None:
    """None when the whole file needs the general parser, as it does for an error's true place."""
    try:
        abridged, runs, size = _abridge(quick)
        if not runs:
            return None
        found = general(abridged, size)
    except Unreadable:
        return None
    orders: list[Order] = []
    for order in found:
        orders += runs.pop(order.id, [order])
    # A stub that did not come back stood where no order belongs, such as in a comment.
    return None if runs else orders


def _abridge(quick: QuickReader) -> tuple[bytes, dict[int | None, list[Order]], int]:
    """The abridged file, the orders behind each stub's id, and the bytes of their payloads."""
    data = quick.data
    pieces: list[bytes | memoryview] = []
    runs: dict[int | None, list[Order]] = {}
    run: list[Order] = []
    # No file can foresee this id, and so pass for a stub.
    first_id = 2**62 + secrets.randbits(61)
    at = size = 0
    patience = _PATIENCE
    separator = None
    for start, end in quick.spans():
        order = _ordinary(quick, start, end)
        if order is None:
            patience -= 1
            if not patience:
                break
            continue
        patience += 1
        size += len(order.payload)
        check_day_size(size)
        gap = data[at:start].strip(b" \t\r\n") if run and start - at < _LONGEST_GAP else None
        # A run takes two stubs, so that the general parser also judges what separates orders.
        if gap is None or gap != separator:
            separator = gap if gap in (b"", b",") else None
            id = first_id + len(runs)
            pieces += (memoryview(data)[at:start], quick.stub(id))
            run = runs[id] = []
        run.append(order)
        at = end
    return b"".join([*pieces, memoryview(data)[at:]]) if runs else data, runs, size


def _ordinary(quick: QuickReader, start: int, end: int) -> Order | None:
    if end - start > LONGEST_ORDER:
        return None
    try:
        order = quick.order(quick.data[start:end])
    except Unusual, BadValue, RecursionError:
        return None
    return None if order.faults else order
