"""Parse XML with xmltodict, shaping each order as its element closes."""

import codecs
import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any
from xml.parsers import expat

import xmltodict

from . import limits, nodes
from .catalog import fold
from .faults import TOO_DEEP, BadValue, Unreadable
from .response import ENVELOPES, ORDER_LISTS, Shape, orders_in
from .shape import Order

_CHUNK = 2**16
_DEEPEST_ORDER = 6
_ABOVE_AN_ORDER = {*ENVELOPES, *ORDER_LISTS} - {"order"}
# .NET writes a control character as a reference, which XML forbids. Each passes through the parser
# as one of the 32 noncharacters that Unicode keeps for such use. No warehouse can store a NUL.
_FIRST_STAND_IN = 0xFDD0
_CONTROLS = {_FIRST_STAND_IN + code: code or None for code in range(32)}
_CONTROL_REFERENCE = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&#(?:x0{0,8}(?P<hex>1?[0-9A-Fa-f])|0{0,8}(?P<decimal>[12]?[0-9]|3[01]));",
    re.DOTALL,
)
_TRUNCATED = {
    expat.errors.codes[message]
    for message in (
        expat.errors.XML_ERROR_NO_ELEMENTS,
        expat.errors.XML_ERROR_UNCLOSED_TOKEN,
        expat.errors.XML_ERROR_PARTIAL_CHAR,
        expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
    )
}


def _closed(path: list[tuple[str, Any]], key: str, value: Any) -> tuple[str, Any]:
    """An empty element is an empty string; nil is said with an attribute."""
    return key, "" if value is None else value


def parse(
    source: bytes | Iterator[bytes],
    encoding: str | None = "utf-8",
    closed: Callable[..., tuple[str, Any]] = _closed,
) -> Any:
    return xmltodict.parse(
        source,
        encoding=encoding,
        expat=SimpleNamespace(ParserCreate=_parser_without_dtd),
        strip_whitespace=False,
        postprocessor=closed,
    )


def read_xml(data: bytes, shape: Shape) -> list[Order]:
    data, encoding = in_known_encoding(data)
    data, has_controls = _with_stand_ins(data)
    since_order = 0
    unclosed_tags = 0

    def chunks() -> Iterator[bytes]:
        # xmltodict reports an element only when it closes, so what stays open is counted here.
        nonlocal since_order, unclosed_tags
        for start in range(0, len(data), _CHUNK):
            chunk = data[start : start + _CHUNK]
            since_order += len(chunk)
            unclosed_tags += chunk.count(b"<")
            yield chunk
            if unclosed_tags > _CHUNK // 4:
                raise Unreadable(TOO_DEEP)
            if since_order > limits.ORDER_SOURCE_BYTES:
                limit = limits.ORDER_SOURCE_BYTES // 2**20
                raise Unreadable(f"has an order or value over the limit of {limit} MiB")

    def closed(path: list[tuple[str, Any]], key: str, value: Any) -> tuple[str, Any]:
        nonlocal since_order, unclosed_tags
        unclosed_tags = 0
        if not _DEEPEST_ORDER < len(path) <= limits.NESTING:
            if len(path) > limits.NESTING:
                raise Unreadable(TOO_DEEP)
            if key[-4:] in ("rder", "RDER") and _is_order(path, key, value):
                since_order = 0
                return key, shape(value)
        if has_controls and type(value) is str:
            value = value.translate(_CONTROLS)
        return _closed(path, key, value)

    try:
        root = parse(chunks(), encoding, closed)
    except expat.ExpatError as error:
        where = f"line {error.lineno}, column {error.offset + 1}"
        if error.code in _TRUNCATED:
            raise Unreadable(f"is truncated: the XML breaks off at {where}") from None
        cause = expat.ErrorString(error.code) + ". Its bytes are not UTF-8" * (encoding is None)
        raise Unreadable(f"is not valid XML at {where}: {cause}") from None
    except ValueError, LookupError:
        raise Unreadable("declares an encoding that cannot be read. Save it as UTF-8") from None
    return orders_in(root, shape)


def in_known_encoding(data: bytes) -> tuple[bytes, str | None]:
    """Tools copy a declaration from a string, so it counts only for bytes that are not Unicode."""
    chunks = (data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK))
    encoding = json.detect_encoding(data)
    texts = codecs.iterdecode(chunks, encoding)
    try:
        if encoding != "utf-8":
            return b"".join(map(str.encode, texts)), "utf-8"
        # Decoding only checks the bytes, so nothing is kept.
        deque(texts, maxlen=0)
        return data, "utf-8"
    except UnicodeError:
        return data, None


def _with_stand_ins(data: bytes) -> tuple[bytes, bool]:
    def stand_in(found: re.Match[bytes]) -> bytes:
        if not (digits := found["hex"] or found["decimal"]):
            return found[0]
        return b"&#%d;" % (_FIRST_STAND_IN + int(digits, 16 if found["hex"] else 10))

    changed = _CONTROL_REFERENCE.sub(stand_in, data) if b"&#" in data else data
    return changed, changed != data


def _is_order(path: list[tuple[str, Any]], key: str, value: Any) -> bool:
    if fold(key) != "order" or any(fold(name) not in _ABOVE_AN_ORDER for name, _ in path[:-1]):
        return False
    try:
        return type(value) is not dict or nodes.content(value) is not None
    except BadValue:
        return True


def _parser_without_dtd(*arguments: Any) -> expat.XMLParserType:
    def refuse(*_: Any) -> None:
        raise Unreadable("has a DTD or entity declaration (DOCTYPE), which GetOrders never sends")

    parser = expat.ParserCreate(*arguments)
    parser.StartDoctypeDeclHandler = refuse
    return parser
