"""The quick reader of XML: cut an order between its tags, and look each piece up.

Most pieces, such as `<Price>3.70</Price>`, recur in every file, so each is parsed only once. A piece
must be one whole element or one tag, and whatever is more than a name and plain text is parsed by
xmltodict. The order is then shaped as one from JSON is.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from typing import Any
from xml.parsers import expat

from . import limits, nodes, numbers, structs
from .catalog import IGNORED, NIL, SUBTYPE, fold
from .faults import Unreadable, Unusual
from .layouts import Layout, NoPlace
from .memo import ShortMemo
from .privacy import Treatment
from .rows import ROWS
from .shape import Order, Walk, shape_order
from .xml_format import in_known_encoding, parse

_NAME = rb"[A-Za-z_][\w.:-]*"
_FIRST_ORDER = re.compile(rb"<((?:\w{1,20}:)?Order)(?:\s[^<>]*)?>(\r?\n)?")
# Printable ASCII other than &, < and >, which XML passes on unchanged.
_PLAIN_ELEMENT = re.compile(rb"[ \t\r\n]*<(%b)>([ -%%'-;=?-~]*)</\1>" % _NAME)
_TAG = re.compile(rb"[ \t\r\n]*<(?P<end>/?)(?P<name>%b)(?P<rest>(?:\s[^<>]*[^<>/])?)>" % _NAME)
_ONE_ELEMENT = re.compile(rb"[ \t\r\n]*(<%b.*>)" % _NAME, re.DOTALL)
_INSTANT = "instant"
_INSTANT_PARTS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "datetime": ("DateTime", str),
    "offsetminutes": ("OffsetMinutes", numbers.read_integer),
}
# Shaping gives the same result for these whether it meets their text or their value.
_SETTLED_HERE = (*numbers.BITS, "decimal", "boolean", "list")
# The envelope, an order's own rows and a member of any shape together stay within the limit on
# nesting, which is then the general parser's to enforce.
_MOST_TAGS = limits.NESTING // 4
_MOST_ROWS_DEEP = limits.NESTING // 5
_ENVELOPE_BYTES = 2**14
_MOST_REMEMBERED = 8192
# It meets no text but a nil one, so no treatment applies.
_WALK = Walk(Treatment())

# What a piece says: a member's name, then its value and None, or its tag and how to read the rest.
# An end tag has no member's name.
Step = tuple[Any, Any, Any]
Steps = Callable[[bytes], Step]
Pieces = Iterator[bytes]


class Reader:
    def __init__(self, data: bytes, treatment: Treatment) -> None:
        self.data, encoding = in_known_encoding(data)
        self.treatment = treatment
        self.settled = structs.remembered(treatment)
        first = encoding and _FIRST_ORDER.search(self.data, 0, _ENVELOPE_BYTES)
        is_shallow = first and self.data.count(b"<", 0, first.start()) < _MOST_TAGS
        self.tag = first[1] if first and is_shallow else b""
        self.grammar = _grammar(first[2] if first else None)

    def spans(self) -> Iterator[tuple[int, int]]:
        opening, closing = b"<" + self.tag, b"</%b>" % self.tag
        starts = re.compile(opening + rb"[\s>]")
        end = 0
        while self.tag and (start := starts.search(self.data, end)):
            if (end := self.data.find(closing, start.end())) < 0:
                return
            end += len(closing)
            yield start.start(), end

    def order(self, source: bytes) -> Order:
        node = self.grammar.order(source)
        try:
            return _layout.read(
                lambda shaper: shaper.from_node(node, Walk(self.treatment), self.settled),
                lambda: node,
            )
        except NoPlace:
            # Such as for a text with attributes.
            return shape_order(node, self.treatment)

    def stub(self, id: int) -> bytes:
        return b"<%b><Id>%d</Id></%b>" % (self.tag, id, self.tag)


class _Grammar:
    """How to read the pieces of a file that has this line break between its tags, or none."""

    def __init__(self, line_break: bytes | None) -> None:
        self.cut = b">" + (line_break or b"<")
        # What the cut takes from the front of each piece.
        self.lost = b"" if line_break else b"<"
        self.members = {kind: _steps(self._member, kind) for kind in (*ROWS, _INSTANT)}
        self.items = {kind: _steps(self._item, kind) for kind in ROWS}

    def order(self, source: bytes) -> Any:
        pieces = iter(source[len(self.lost) : -1].split(self.cut))
        _, tag, read = self.items["order"](next(pieces))
        node = read(pieces, tag, 0)
        if next(pieces, None) is not None:
            raise Unusual
        return node

    def _row(
        self, steps: Steps, marks: dict[str, Any], pieces: Pieces, tag: bytes, depth: int
    ) -> dict[str, Any]:
        if depth > _MOST_ROWS_DEEP:
            raise Unusual
        node = marks.copy()
        for name, value, read in map(steps, pieces):
            if read is not None:
                if name is None:
                    if value == tag:
                        return node
                    break
                value = read(pieces, value, depth + 1)
            if name in node:
                break
            node[name] = value
        raise Unusual

    def _list(self, steps: Steps, pieces: Pieces, tag: bytes, depth: int) -> list[Any]:
        rows: list[Any] = []
        first = None
        for name, item_tag, read in map(steps, pieces):
            if name is None:
                if item_tag == tag:
                    return rows
                break
            if item_tag != (first := first or item_tag):
                break
            rows.append(read(pieces, item_tag, depth))
        raise Unusual

    def _whole(self, start: bytes, pieces: Pieces, tag: bytes, depth: int) -> Any:
        """A member that was cut up though it is no row: an unknown object, or a text of many lines."""
        taken, closing = [start], b"/" + tag
        for piece in pieces:
            taken.append(piece)
            if piece.endswith(closing):
                return _element(self.lost + self.cut.join(taken) + b">")[1]
        raise Unusual

    def _item(self, kind: str, piece: bytes) -> Step:
        if not (tag := _TAG.fullmatch(self.lost + piece + b">")):
            raise Unusual
        if tag["end"]:
            return _end(tag)
        name = tag["name"].decode()
        # The general parser would take such an element for a member of the list's only item.
        if fold(name) in (*ROWS[kind].by_fold, IGNORED, NIL, SUBTYPE):
            raise Unusual
        return name, tag["name"], partial(self._row, self.members[kind], _marks(tag))

    def _member(self, kind: str, piece: bytes) -> Step:
        source = self.lost + piece + b">"
        if plain := _PLAIN_ELEMENT.fullmatch(source):
            name, settle = _leaf(kind, plain[1])
            return name, settle(plain[2].decode()), None
        if not (tag := _TAG.fullmatch(source)):
            key, value = _element(source)
            name, settle = _leaf(kind, key.encode())
            return name, settle(value) if type(value) is str else _marked(kind, name, value), None
        if tag["end"]:
            return _end(tag)
        if kind == _INSTANT:
            raise Unusual
        key = tag["name"].decode()
        member = ROWS[kind].find(key)
        read: Callable[..., Any] = partial(self._whole, piece)
        if member and member.kind == "list" and not _marks(tag):
            read = partial(self._list, self.items[member.child])
        elif member and member.kind == "object":
            read = partial(self._row, self.members[member.child], _marks(tag))
        elif member and member.kind == "instant" and not _marks(tag):
            read = partial(self._instant, self.members[_INSTANT])
        return member.name if member else key, tag["name"], read

    def _instant(self, steps: Steps, pieces: Pieces, tag: bytes, depth: int) -> dict[str, Any]:
        return self._row(steps, {}, pieces, tag, depth)


def _steps(work_out: Callable[[str, bytes], Step], kind: str) -> Steps:
    return ShortMemo(partial(work_out, kind), _MOST_REMEMBERED).__getitem__


_grammar = cache(_Grammar)
_layout = Layout()


def _end(tag: re.Match[bytes]) -> Step:
    if tag["rest"]:
        raise Unusual
    return None, tag["name"], True


def _marks(tag: re.Match[bytes]) -> dict[str, Any]:
    """A row's start tag may declare namespaces and the row's subtype."""
    attributes = _element(b"<%b%b/>" % (tag["name"], tag["rest"]))[1] or {}
    marks = [(fold(key), value) for key, value in attributes.items() if fold(key) != IGNORED]
    if [name for name, _ in marks] not in ([], [SUBTYPE]):
        raise Unusual
    return dict(marks)


def _element(source: bytes) -> tuple[str, Any]:
    found = _ONE_ELEMENT.fullmatch(source)
    if not found or source.count(b"<") > 2 * _MOST_TAGS:
        raise Unusual
    try:
        [(key, value)] = parse(found[1]).items()
    except expat.ExpatError, Unreadable:
        raise Unusual from None
    return key, value


@lru_cache(maxsize=4096)
def _leaf(kind: str, tag: bytes) -> tuple[str, Callable[[str], Any]]:
    """A member's name, and how to settle its text here, once, so that shaping can pass over it."""
    key = tag.decode()
    if kind == _INSTANT:
        if fold(key) not in _INSTANT_PARTS:
            raise Unusual
        return _INSTANT_PARTS[fold(key)]
    if not (member := ROWS[kind].find(key)):
        return key, str
    return member.name, partial(_WALK.member, member) if member.kind in _SETTLED_HERE else str


def _marked(kind: str, name: str, element: dict[str, Any]) -> Any:
    """The value of an element that has attributes or children."""
    if kind == _INSTANT:
        raise Unusual
    member = ROWS[kind].find(name)
    if member and nodes.content(element) is None:
        return _WALK.member(member, element)
    # Shaping changes a row in place, so a remembered value must never hold one.
    if member and member.child:
        raise Unusual
    return element
