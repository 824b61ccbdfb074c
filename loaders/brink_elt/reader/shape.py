"""Check one parsed order against the catalog and give it the landing payload's shape."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import msgspec

from . import catalog, limits, nodes, numbers, privacy, times
from .catalog import SUBTYPE, Member, fold
from .faults import BadValue, Fault

_encode = msgspec.json.Encoder(decimal_format="number").encode

_SCALARS: dict[str, Callable[[Any], Any]] = {
    "integer": numbers.read_integer,
    "bigint": numbers.read_bigint,
    "decimal": numbers.read_decimal,
    "boolean": numbers.read_boolean,
    "date": times.read_date,
    "timestamp": times.read_timestamp,
    "instant": times.read_instant,
}
# Values of these types need no work when they arrive for a member of that kind.
_READY: dict[str, type] = {"decimal": msgspec.Raw, "boolean": bool, "integer": int, "bigint": int}
_SUBTYPES = {"orderitem": "OrderItem", "ordergiftcard": "OrderGiftCard"}


@dataclass(frozen=True, slots=True)
class Order:
    """One order. With faults, `payload` holds what could be read, for the failed-rows file."""

    id: int | None
    business_date: str | None
    modified: str
    is_closed: bool | None
    net_sales: Decimal | None
    payload: bytes
    faults: tuple[Fault, ...]
    unknown: dict[str, int]


class _Row:
    """The catalog's members for one kind of row, indexed for the walk."""

    def __init__(self, members: tuple[Member, ...]) -> None:
        self.path = members[0].path.removesuffix(members[0].name)
        self.by_fold = {fold(member.name): member for member in members}
        self.by_key = {m.name: (m.name, _READY.get(m.kind), m) for m in members}
        self.absent: dict[str, Any] = {m.name: [] if m.kind == "list" else None for m in members}
        self.subtype_only = [member.name for member in members if member.subtype]


_ROWS = {name: _Row(members) for name, members in catalog.members().items()}
ORDER_MEMBERS = _ROWS["order"].by_fold.keys()


def shape_order(node: Any, treatment: privacy.Treatment, null_is_empty: bool = False) -> Order:
    """`null_is_empty` is for xmltodict's output, in which null stands for an empty element."""
    walk = _Walk(treatment, null_is_empty)
    order = dict(_ROWS["order"].absent)
    try:
        order = walk.row("order", node) or order
    except BadValue as error:
        walk.faults.append(Fault("Order", str(error)))
    if order["Id"] is None and not any(f.member in ("Id", "Order") for f in walk.faults):
        walk.faults.append(Fault("Id", "is missing, and an order cannot be keyed without it"))
    payload = _encode(order)
    # COPY counts a pipe character twice.
    if len(payload) * 2 > limits.ORDER_BYTES:
        size = len(payload) + payload.count(b"|")
        if size > limits.ORDER_BYTES:
            reason = f"is {size:,} bytes as JSON, over the limit of {limits.ORDER_BYTES:,}"
            walk.faults.append(Fault("Order", reason))
    day, modified, net = order["BusinessDate"], order["ModifiedTime"], order["NetSales"]
    return Order(
        id=order["Id"],
        business_date=day and day[:10],
        modified=modified["DateTime"][:-1].replace(".", "").ljust(26, "0") if modified else "",
        is_closed=order["IsClosed"],
        net_sales=None if net is None else numbers.exact(net),
        payload=payload,
        faults=tuple(walk.faults),
        unknown=dict(walk.unknown),
    )


class _Walk:
    """One pass over one order. A bad value becomes a fault and a null, and the walk goes on."""

    def __init__(self, treatment: privacy.Treatment, null_is_empty: bool) -> None:
        self.treatment = treatment
        self.null_is_empty = null_is_empty
        self.faults: list[Fault] = []
        self.unknown: Counter[str] = Counter()
        self.modifier_depth = 0

    def row(self, kind: str, node: Any) -> dict[str, Any] | None:
        """The shaped object, or None for a nil or empty one."""
        if type(node) is dict:
            node = node.items()
        elif type(node) is not tuple:
            if nodes.is_blank(node):
                return None
            raise BadValue("is not an object")
        row = _ROWS[kind]
        shaped: dict[str, Any] = {}
        others = []
        for key, value in node:
            known = row.by_key.get(key) or self._respell(row, key)
            if known is None:
                others.append((key, value))
                continue
            name, ready, member = known
            if type(value) is not ready or (ready is int and not -(2**31) <= value < 2**31):
                try:
                    value = self._member(member, value)
                except BadValue as error:
                    self._refuse(name, f"{error}{_quoted(member, value)}")
                    value = row.absent[name]
            if name in shaped and not _same(shaped[name], value):
                self._refuse(name, "is written twice, with different values")
            shaped[name] = value
        if len(shaped) < len(row.absent) or others:
            return self._complete(kind, shaped, others)
        return _without_token(shaped) if kind == "order_payment_additional_data" else shaped

    @staticmethod
    def _respell(row: _Row, key: str) -> tuple[str, type | None, Member] | None:
        member = row.by_fold.get(fold(key))
        if member is None:
            return None
        if len(row.by_key) < 1000:
            row.by_key[key] = row.by_key[member.name]
        return row.by_key[member.name]

    def _complete(
        self, kind: str, shaped: dict[str, Any], others: list[tuple[str, Any]]
    ) -> dict[str, Any] | None:
        """Fill in absent members, and keep those that the catalog does not know."""
        row = _ROWS[kind]
        known = [(name, value) for name, value in shaped.items() if name != SUBTYPE]
        unknown = others and nodes.content(tuple(others))
        if unknown is None and known:
            raise BadValue("is marked nil but has content")
        if not known:
            if unknown:
                raise BadValue("has none of the members that belong there")
            return None
        shaped = row.absent | shaped
        if kind == "order_payment_additional_data":
            shaped = _without_token(shaped)
        for key, value in unknown or ():
            name = catalog.local_name(key)
            try:
                self.unknown[row.path + privacy.read_text(name, 256)] += 1
                if not privacy.says_token(name):
                    shaped[name] = privacy.read_unknown(name, value, self.treatment)
            except BadValue as error:
                self._refuse(ascii(name[:40])[1:-1], str(error))
        return shaped

    def _member(self, member: Member, value: Any) -> Any:
        kind = member.kind
        if kind == "list":
            return self._list(member, value) if value or value == 0 else []
        if value is None:
            return "" if self.null_is_empty and kind == "text" and member.max_bytes else None
        if kind == "object":
            return self.row(member.child, value)
        if member.sensitivity == "secret":
            return None
        if type(value) is list:
            repeats = [self._member(member, item) for item in value[:2] if type(item) is not list]
            if len(value) != 2 or len(repeats) != 2 or not _same(*repeats):
                raise BadValue("has several values, where one is expected")
            return repeats[0]
        if type(value) is dict or type(value) is tuple:
            value = nodes.unwrap(value)
            if value is None:
                return None
        if kind == "text":
            return self._text(member, value)
        if member.nillable and type(value) is str and not value.strip():
            return None
        return _SCALARS[kind](value)

    def _text(self, member: Member, value: Any) -> str | None:
        if member.name == SUBTYPE:
            return self._subtype(privacy.read_text(value, member.max_bytes))
        if member.sensitivity == "card_number":
            # Four digits cannot be hashed safely or fit a hash, so either treatment drops them.
            digits = privacy.last_four(privacy.read_text(value))
            return digits if self.treatment.mode == "keep" else None
        text = privacy.read_text(value, member.max_bytes)
        return self.treatment.apply(text) if member.sensitivity else text

    def _subtype(self, written: str) -> str | None:
        """Serializers wrap the name in a prefix, a namespace or an assembly."""
        for word in re.findall(r"\w+", written) if written != "OrderItem" else (written,):
            if known := _SUBTYPES.get(fold(word)):
                return known
        if not written.strip():
            return None
        name = catalog.local_name(written)
        self.unknown[f"Entries.{SUBTYPE}={name}"] += 1
        return name

    def _list(self, member: Member, value: Any) -> list[dict[str, Any]]:
        kind = member.child
        is_modifier = kind == "order_entry_modifier"
        found = value if type(value) is list else nodes.items(value, _ROWS[kind].by_fold)
        if is_modifier and self.modifier_depth == limits.MODIFIER_DEPTH:
            if any(not nodes.is_blank(item) for item in found):
                raise BadValue(f"nests modifiers more than {limits.MODIFIER_DEPTH} deep")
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
                    rows.append(_with_subtype(row) if kind == "order_entry" else row)
            if len(self.faults) > before:
                for fault in self.faults[before:]:
                    fault.member = f"{member.name}[{position}].{fault.member}".rstrip(".")
                if len(self.faults) >= limits.FAULTS_PER_ORDER:
                    break
        self.modifier_depth -= is_modifier
        return rows

    def _refuse(self, member: str, reason: str) -> None:
        if len(self.faults) < limits.FAULTS_PER_ORDER:
            self.faults.append(Fault(member, reason))


def _with_subtype(entry: dict[str, Any]) -> dict[str, Any]:
    """Without a marker, an entry is a gift card when it has nothing that only items have."""
    if entry[SUBTYPE] is None:
        is_item = any(entry[name] not in (None, []) for name in _ROWS["order_entry"].subtype_only)
        entry[SUBTYPE] = "OrderItem" if is_item else "OrderGiftCard"
    return entry


def _without_token(pair: dict[str, Any]) -> dict[str, Any]:
    if privacy.says_token(pair["Name"]):
        pair["Value"] = None
    return pair


def _same(first: Any, second: Any) -> bool:
    if type(first) is msgspec.Raw and type(second) is msgspec.Raw:
        return numbers.exact(first) == numbers.exact(second)
    return bool(first == second)


def _quoted(member: Member, value: Any) -> str:
    """The offending value, when it is too short to be a name or a card number in the wrong place."""
    if member.kind not in _SCALARS or type(value) not in (str, int, msgspec.Raw):
        return ""
    text = value if type(value) is str else str(numbers.exact(value))
    is_plain = re.fullmatch(r"(?i)[-+$(0-9.,/: )]{0,10}|n/?a|nan|null|none|yes|no", text)
    return f" ({text!r})" if is_plain else ""
