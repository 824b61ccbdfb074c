"""Check one parsed order against the catalog and give it the landing payload's shape."""

import re
from collections.abc import Callable
from decimal import Decimal
from operator import itemgetter
from typing import Any

import msgspec
from msgspec import Raw

from . import cards, catalog, limits, nodes, numbers, privacy, times
from .catalog import SUBTYPE, Member, fold
from .faults import BadValue, Fault
from .rows import NAME_AND_VALUE, ROWS, Row

_encoder = msgspec.json.Encoder(decimal_format="number")
encode, _encode_into = _encoder.encode, _encoder.encode_into

_SCALARS: dict[str, Callable[[Any], Any]] = {
    "integer": numbers.read_integer,
    "bigint": numbers.read_bigint,
    "decimal": numbers.read_decimal,
    "boolean": numbers.read_boolean,
    "date": times.read_date,
    "timestamp": times.read_timestamp,
    "instant": times.read_instant,
}
_MOST_REMEMBERED = 2000
_SUBTYPES = {"orderitem": "OrderItem", "ordergiftcard": "OrderGiftCard"}


class Order(msgspec.Struct, frozen=True, gc=False):
    """One order. With faults, `payload` holds what could be read, for the failed-rows file."""

    id: int | None
    business_date: str | None
    modified: str
    is_closed: bool | None
    net_sales: Decimal | None
    payload: bytes
    faults: tuple[Fault, ...]
    unknown: dict[str, int]


class _Repeated(list[Any]):
    """The values of a member that one object has more than once."""


# The members that `Walk.finish` takes.
SUMMARY = ("Id", "BusinessDate", "ModifiedTime", "IsClosed", "NetSales")
_summary = itemgetter(*SUMMARY)


def shape_order(node: Any, treatment: privacy.Treatment, null_is_empty: bool = False) -> Order:
    """`null_is_empty` is for xmltodict's output, in which null stands for an empty element."""
    walk = Walk(treatment, null_is_empty)
    order = ROWS["order"].absent
    try:
        order = walk.row("order", node) or order
    except BadValue as error:
        walk.faults.append(Fault("Order", str(error)))
    if order["Id"] is None and not any(f.member in ("Id", "Order") for f in walk.faults):
        walk.faults.append(Fault("Id", "is missing, and an order cannot be keyed without it"))
    return walk.finish(order, *_summary(order))


def unmarked_subtype(value_of: Callable[[str], Any]) -> str:
    """Without a marker, an entry is a gift card when it has nothing that only items have."""
    is_item = any(value_of(name) not in (None, []) for name in ROWS["order_entry"].subtype_only)
    return "OrderItem" if is_item else "OrderGiftCard"


class Walk:
    """One pass over one order. A bad value becomes a fault and a null, and the walk goes on."""

    def __init__(self, treatment: privacy.Treatment, null_is_empty: bool = False) -> None:
        self.treatment = treatment
        self.null_is_empty = null_is_empty
        self.faults: list[Fault] = []
        self.unknown: dict[str, int] = {}
        self.modifier_depth = 0

    def finish(
        self, order: Any, id: Any, day: Any, modified: Any, is_closed: Any, net: Any
    ) -> Order:
        # `encode` would leave each payload with up to half as much again in spare memory.
        _encode_into(order, buffer := bytearray(8192))
        payload = bytes(buffer)
        # COPY counts a pipe character twice.
        if len(payload) * 2 > limits.ORDER_BYTES:
            size = len(payload) + payload.count(b"|")
            if size > limits.ORDER_BYTES:
                reason = f"is {size:,} bytes as JSON, over the limit of {limits.ORDER_BYTES:,}"
                self.faults.append(Fault("Order", reason))
        return Order(
            id,
            day and day[:10],
            modified["DateTime"][:-1].replace(".", "").ljust(26, "0") if modified else "",
            is_closed,
            None if net is None else numbers.exact(net),
            payload,
            tuple(self.faults),
            self.unknown,
        )

    def row(self, kind: str, node: Any) -> dict[str, Any] | None:
        """The shaped object, or None for a nil or empty one. A dict is shaped in place."""
        row = ROWS[kind]
        unknown = None
        if type(node) is not dict or node.keys() != row.names:
            node, unknown = self._respell(row, node)
            if node is None:
                return None

        # The name may be unreadable, or under another key, so look before anything is settled.
        if kind == NAME_AND_VALUE:
            for label in (node["Name"], unknown or None):
                node["Value"] = privacy.value_beside(label, node["Value"])

        # This is the hot loop: it only picks out the values that are not yet as they should be.
        unsettled = []
        for name in row.decimals:
            if type(node[name]) is not Raw:
                unsettled.append(name)
        for name in row.integers:
            value = node[name]
            if value is not None and not (
                type(value) is int and -999_999_999 < value < 999_999_999
            ):
                unsettled.append(name)
        for name in row.booleans:
            if type(node[name]) is not bool:
                unsettled.append(name)
        for name, member in row.lists:
            value = node[name]
            if type(value) is not list:
                unsettled.append(name)
            elif value:
                node[name] = self._list(member, value)
        for name in row.others:
            if node[name] is not None:
                unsettled.append(name)

        for name in unsettled:
            value = node[name]
            member, remembered = row.by_name[name]
            try:
                if type(value) is not str or remembered is None:
                    node[name] = self.member(member, value)
                elif value in remembered:
                    node[name] = remembered[value]
                else:
                    node[name] = self.member(member, value)
                    if len(remembered) < _MOST_REMEMBERED and len(value) < 40:
                        remembered[value] = node[name]
            except BadValue as error:
                self._refuse(name, f"{error}{_quoted(member, value)}")
                node[name] = row.absent[name]
        if kind == "order_entry" and node[SUBTYPE] is None:
            node[SUBTYPE] = unmarked_subtype(node.get)
        if unknown:
            self.keep_unknown(row, node, unknown)
        return node  # type: ignore[no-any-return]

    def _respell(self, row: Row, node: Any) -> tuple[Any, list[tuple[str, Any]] | None]:
        """A dict with exactly the wire's names, and the members that the catalog does not know."""
        if not nodes.is_object(node):
            if nodes.is_blank(node):
                return None, None
            raise BadValue("is not an object")
        if type(node) is dict and len(node) > 1 and node.keys() <= row.names:
            return row.absent | node, None
        known: dict[str, Any] = {}
        others = []
        for key, value in nodes.pairs(node):
            name = key if key in row.absent else row.by_fold.get(fold(key))
            if name is None:
                others.append((key, value))
            elif name not in known:
                known[name] = value
            elif type(known[name]) is _Repeated:
                known[name].append(value)
            else:
                known[name] = _Repeated((known[name], value))
        unknown = others and nodes.content(tuple(others))
        if len(known) == (SUBTYPE in known):
            if unknown:
                raise BadValue("has none of the members that belong there")
            return None, None
        if unknown is None:
            raise BadValue("is marked nil but has content")
        if self.null_is_empty:
            known = {name: "" if value is None else value for name, value in known.items()}
        return row.absent | known, unknown

    def keep_unknown(self, row: Row, node: dict[str, Any], found: list[tuple[str, Any]]) -> None:
        for key, value in found:
            try:
                name = privacy.member_name(key, 256)
                self._count(row.path + name)
                if not cards.is_secret_name(name):
                    node[name] = privacy.read_unknown(value, self.treatment)
            except BadValue as error:
                shown = cards.without_card_data(catalog.local_name(key))[:40]
                self._refuse(ascii(shown)[1:-1], str(error))

    def member(self, member: Member, value: Any) -> Any:
        """The value as the payload holds it."""
        kind, form = member.kind, type(value)
        if form is str:
            if kind == "text":
                return self.text(member, value)
            if kind in _SCALARS:
                return None if member.nillable and not value.strip() else _SCALARS[kind](value)
        elif form is list and kind == "list":
            return self._list(member, value)
        elif kind == "instant" and times.is_wire_instant(value):
            return value
        if member.sensitivity == "secret" or (value == nodes.XML_NIL and kind != "list"):
            return None
        # XML writes a repeated element as a list.
        if form is _Repeated or (form is list and kind != "list" and len(value) > 1):
            first, *rest = (self._once(member, item) for item in value)
            if not all(_same(first, other) for other in rest):
                raise BadValue("is written more than once, with different values")
            return first
        if kind == "list":
            return self._list(member, value)
        if kind == "object":
            return self.row(member.child, value)
        if form is dict or form is tuple:
            return self._member_inside(member, nodes.unwrap(value))
        if value is None:
            return None
        return self.text(member, value) if kind == "text" else _SCALARS[kind](value)

    def _once(self, member: Member, value: Any) -> Any:
        if type(value) is list and member.kind != "list":
            raise BadValue("is a list, where a single value is expected")
        return self.member(member, value)

    def _member_inside(self, member: Member, inner: Any) -> Any:
        if not nodes.is_object(inner):
            return self._once(member, inner)
        if member.kind != "instant":
            raise BadValue("is an object, where a single value is expected")
        return times.read_instant(inner)

    def text(self, member: Member, value: Any) -> str | None:
        if member.sensitivity == "secret":
            return None
        if member.name == SUBTYPE:
            if value == "OrderItem":
                return "OrderItem"
            return self._subtype(privacy.read_free_text(value, member.max_bytes))
        if member.sensitivity == "card_number":
            # A hash of four digits is easy to reverse, so `hash` drops them as `drop` does.
            digits = privacy.last_four(privacy.read_text(value))
            return digits if self.treatment.mode == "keep" else None
        read = privacy.read_free_text if member.is_searched else privacy.read_text
        text = read(value, member.max_bytes)
        return self.treatment.apply(text) if member.sensitivity else text

    def _subtype(self, written: str) -> str | None:
        """Serializers wrap the name in a prefix, a namespace or an assembly."""
        for word in re.findall(r"\w+", written):
            if known := _SUBTYPES.get(fold(word)):
                return known
        if not written.strip():
            return None
        name = catalog.local_name(written)
        self._count(f"Entries.{SUBTYPE}={name}")
        return name

    def _list(self, member: Member, value: Any) -> list[dict[str, Any]]:
        kind = member.child
        is_modifier = kind == "order_entry_modifier"
        found = value if type(value) is list else nodes.items(value, ROWS[kind].by_fold)
        if is_modifier and self.modifier_depth == limits.MODIFIER_DEPTH:
            if any(not nodes.is_blank(item) for item in found):
                self._refuse(member.name, f"nests more than {limits.MODIFIER_DEPTH} deep")
            return []
        rows = []
        self.modifier_depth += is_modifier
        for position, item in enumerate(found):
            before = len(self.faults)
            try:
                row = self.row(kind, item)
            except BadValue as error:
                self._refuse("", str(error))
            else:
                if row is not None:
                    rows.append(row)
            if len(self.faults) > before:
                for fault in self.faults[before:]:
                    fault.member = f"{member.name}[{position}].{fault.member}".rstrip(".")
                if len(self.faults) >= limits.FAULTS_PER_ORDER:
                    break
        self.modifier_depth -= is_modifier
        return rows

    def _count(self, path: str) -> None:
        self.unknown[path] = self.unknown.get(path, 0) + 1

    def _refuse(self, member: str, reason: str) -> None:
        if len(self.faults) < limits.FAULTS_PER_ORDER:
            self.faults.append(Fault(member, reason))


def _same(first: Any, second: Any) -> bool:
    if type(first) is Raw and type(second) is Raw:
        return numbers.exact(first) == numbers.exact(second)
    return bool(first == second)


def _quoted(member: Member, value: Any) -> str:
    """The offending value, when it is too short to be a name or a card number in the wrong place."""
    if member.kind not in _SCALARS or type(value) not in (str, int, Raw):
        return ""
    text = value if type(value) is str else str(numbers.exact(value))
    is_plain = re.fullmatch(r"(?i)[-+$(0-9.,/: )]{0,10}|n/?a|nan|null|none|yes|no", text)
    return f" ({text!r})" if is_plain else ""
