"""Parse JSON one order at a time, so that memory follows the order and not the file."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from . import limits
from .catalog import TEXT, fold
from .faults import TOO_DEEP, Unreadable
from .numbers import parse_number
from .response import ENVELOPES, ORDER_LISTS, Shape, looks_like_order, orders_in
from .shape import Order

# NaN and Infinity become text, so that the member which holds one is named in the refusal.
_decoder = partial(json.JSONDecoder, parse_float=parse_number, parse_constant=str)
_XML2JS_ATTRIBUTES = re.compile(r'"\$"\s*:\s*\{\s*"(xmlns|[^"]{0,60}:(nil|type)")')
_SPACE = re.compile(r"[ \t\r\n]*")
_NIL_MARKER = re.compile(r'"@[^"]{0,60}nil"\s*:')
_MOST_ENVELOPE_MEMBERS = 10_000


def decode_text(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise Unreadable(f"is not UTF-8 or UTF-16 text (byte {error.start:,})") from None


def is_from_xmltodict(text: str) -> bool:
    return "@" in text and _NIL_MARKER.search(text) is not None


def read_json(text: str, shape: Shape) -> list[Order]:
    """Read every root value: one document, or one on each line."""
    scanner = _Scanner(text, shape)
    if not scanner.peek():
        raise Unreadable("holds only white space")
    orders: list[Order] = []
    only_orders = False
    while scanner.peek():
        root = scanner.value() if only_orders else scanner.document(listed=False, depth=0)
        only_orders = looks_like_order(root)
        orders += orders_in(root, shape)
    return orders


def _as_xmltodict(members: list[tuple[str, Any]]) -> tuple[tuple[str, Any], ...]:
    """Node's xml2js puts attributes under "$", text under "_", and every element in a list."""
    found: list[tuple[str, Any]] = []
    for key, value in members:
        if key == "$" and type(value) is tuple:
            found += ((f"@{name}", text) for name, text in value)
        else:
            is_single = type(value) is list and len(value) == 1
            found.append((TEXT if key == "_" else key, value[0] if is_single else value))
    return tuple(found)


class _Scanner:
    """Steps through the envelope, and hands each value inside it to the standard decoder."""

    def __init__(self, text: str, shape: Shape) -> None:
        self.text = text
        self.shape = shape
        self.is_from_xml2js = _XML2JS_ATTRIBUTES.search(text) is not None
        self.decode = _decoder(
            object_pairs_hook=_as_xmltodict if self.is_from_xml2js else tuple
        ).raw_decode
        self.at = 0
        self.window = ""
        self.window_start = 0

    def peek(self) -> str:
        self.at = _SPACE.match(self.text, self.at).end()  # type: ignore[union-attr]
        return self.text[self.at : self.at + 1]

    def document(self, listed: bool, depth: int) -> Any:
        if depth > limits.NESTING:
            raise Unreadable(TOO_DEEP)
        opening = self.peek()
        if opening == "[":
            items: list[Any] = []
            self._each("]", lambda: self._item(items, listed))
            return items
        if opening == "{":
            members: list[tuple[str, Any]] = []
            self._each("}", lambda: self._member(members, depth))
            return _as_xmltodict(members) if self.is_from_xml2js else tuple(members)
        return self.value()

    def value(self) -> Any:
        """The decoder sees a bounded window, so that one huge value cannot exhaust memory."""
        self.peek()
        window_end = self.window_start + len(self.window)
        if window_end < min(self.at + limits.ORDER_SOURCE_BYTES, len(self.text)):
            window_end = self.at + limits.ORDER_SOURCE_BYTES * 5 // 4
            self.window_start, self.window = self.at, self.text[self.at : window_end]
        try:
            found, end = self.decode(self.window, self.at - self.window_start)
        except json.JSONDecodeError as error:
            at_end = error.pos > len(self.window) - 8 or error.msg.startswith("Unterminated")
            if at_end and window_end < len(self.text):
                limit = limits.ORDER_SOURCE_BYTES // 2**20
                raise Unreadable(f"has an order or value over the limit of {limit} MiB") from None
            raise self._malformed(error.msg, self.window_start + error.pos, at_end) from None
        except RecursionError:
            raise Unreadable(TOO_DEEP) from None
        except ValueError:
            raise Unreadable("has a number of thousands of digits, which is out of range") from None
        self.at = self.window_start + end
        return found

    def _item(self, items: list[Any], listed: bool) -> None:
        item = self.value()
        if not listed:
            items.extend(orders_in([item], self.shape))
        elif item is not None:
            items.extend(orders_in((("Orders", [item]), ("ResultCode", 0)), self.shape))

    def _member(self, members: list[tuple[str, Any]], depth: int) -> None:
        if self.peek() != '"':
            raise self._malformed("Expecting a member name", self.at)
        if len(members) == _MOST_ENVELOPE_MEMBERS:
            raise Unreadable(f"has more than {_MOST_ENVELOPE_MEMBERS:,} members in one object")
        key = self.value()
        self._expect(":")
        name = fold(key)
        holds_orders = name in ORDER_LISTS or name in ENVELOPES
        if holds_orders and self.is_from_xml2js and name != "order" and self.peek() == "[":
            elements: list[Any] = []
            self._each("]", lambda: elements.append(self.document(True, depth + 1)))
            members.append((key, elements))
        else:
            members.append((key, self.document(True, depth + 1) if holds_orders else self.value()))

    def _each(self, closing: str, read: Callable[[], None]) -> None:
        self.at += 1
        if self.peek() != closing:
            read()
            while self.peek() == ",":
                self.at += 1
                read()
        self._expect(closing)

    def _expect(self, character: str) -> None:
        if self.peek() != character:
            raise self._malformed(f"Expecting '{character}'", self.at)
        self.at += 1

    def _malformed(self, cause: str, position: int, at_end: bool = False) -> Unreadable:
        place = json.JSONDecodeError(cause, self.text, position)
        where = f"line {place.lineno}, column {place.colno}"
        if (at_end and position > 0) or position >= len(self.text):
            return Unreadable(f"is truncated or malformed: the JSON breaks off at {where}")
        return Unreadable(f"is not valid JSON at {where}: {cause.lower()}")
