"""Shape an ordinary order in Structs, which are generated from the catalog for each kind of row.

msgspec checks integers and booleans as it decodes. Generated functions then pass over the values
that are already as they should be, and hand every other to `Walk`, which holds the rules.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import count
from operator import attrgetter
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Raw

from . import catalog, limits, nodes, numbers, struct_source, times
from .catalog import Member, fold
from .faults import Unusual
from .memo import ShortMemo
from .privacy import Treatment, value_beside
from .rows import ROWS
from .shape import SUMMARY, Order, Walk, encode, unmarked_subtype

# For each member's path, what each text or integer becomes, and the colons in it.
Settled = dict[str, Callable[[Any], tuple[Any, int]]]
# Pairs of a kind of row and a key outside the catalog: another spelling, or an unknown member.
OtherKeys = frozenset[tuple[str, str]]

_MEMBERS = {member.path: member for row in catalog.members().values() for member in row}
_ESCAPED_COLON = re.compile(rb"\\u003[aA]")
_summary = attrgetter(*SUMMARY)
_places = count()


class _Unknown:
    """The value of a member outside the catalog, and its place, by which the source's order is kept."""

    __slots__ = ("place", "value")

    def __init__(self, _: type, value: Any) -> None:
        self.place = next(_places)
        self.value = value


def colons_in(source: bytes) -> int:
    """msgspec lets the last of a repeated key win. Each key has a colon, so those are counted."""
    if (at := source.find(b"\\")) >= 0 and _ESCAPED_COLON.search(source, at):
        raise Unusual
    return source.count(b":")


@lru_cache(maxsize=2)
def remembered(treatment: Treatment) -> Settled:
    def settle(member: Member, value: str | int) -> tuple[Any, int]:
        walk = Walk(treatment)
        settled = walk.member(member, value)
        # What has to be counted for each order cannot be remembered.
        if walk.unknown:
            raise Unusual
        return settled, value.count(":") if isinstance(value, str) else 0

    return {
        path: ShortMemo(partial(settle, member), 1024).__getitem__
        for path, member in _MEMBERS.items()
        if member.kind in ("text", "date", "decimal")
    }


class Shaper:
    """Shapes ordinary orders. For any other it raises Unusual, BadValue or an error of msgspec's."""

    def __init__(self, other_keys: OtherKeys) -> None:
        others = {
            kind: {f"other_{n}": key for n, (of, key) in enumerate(other_keys) if of == kind}
            for kind in ROWS
        }
        self.struct = _struct("order", others)
        self.settle = _functions(others)["order"]
        self.decode = msgspec.json.Decoder(
            self.struct, float_hook=numbers.parse_number, dec_hook=_Unknown
        ).decode

    def from_json(self, source: bytes, walk: Walk, settled: Settled) -> Order:
        order = self.decode(source)
        if self.settle((order,), walk, settled, 0) != colons_in(source) or order.Id is None:
            raise Unusual
        return walk.finish(order, *_summary(order))

    def from_node(self, node: dict[str, Any], walk: Walk, settled: Settled) -> Order:
        order = msgspec.convert(node, self.struct, dec_hook=_Unknown)
        self.settle((order,), walk, settled, 0)
        if order.Id is None:
            raise Unusual
        return walk.finish(order, *_summary(order))


def _functions(others: dict[str, dict[str, str]]) -> dict[str, Any]:
    functions: dict[str, Any] = {
        "Raw": Raw,
        "UNSET": UNSET,
        "Unusual": Unusual,
        "is_wire_instant": times.is_wire_instant,
        "keep_unknown": _keep_unknown,
        "limits": limits,
        "members": _MEMBERS,
        "partial": partial,
        "settle": _settle,
        "unmarked_subtype": unmarked_subtype,
        "value_beside": value_beside,
    }
    exec("".join(struct_source.function(kind, others[kind]) for kind in ROWS), functions)
    return functions


def _struct(kind: str, others: dict[str, dict[str, str]]) -> Any:
    members = catalog.members()[kind]
    keys = {struct_source.field_of(member.name): member.name for member in members} | others[kind]
    struct = msgspec.defstruct(
        kind,
        [(field, Any, UNSET) for field in keys],
        rename=keys,
        forbid_unknown_fields=True,
        gc=False,
    )
    # The types are set afterwards, since a modifier holds modifiers.
    types = {}
    for member in members:
        if member.child:
            child: Any = struct if member.child == kind else _struct(member.child, others)
            types[member.name] = (list[child] if member.kind == "list" else child) | None
        else:
            types[member.name] = _scalar_type(member)
    for field, key in keys.items():
        name = ROWS[kind].by_fold.get(fold(key))
        struct.__annotations__[field] = types[name] if name else _Unknown
    return struct


def _scalar_type(member: Member) -> Any:
    if member.kind in numbers.BITS:
        valid = numbers.integers(numbers.BITS[member.kind])
        return Annotated[int, msgspec.Meta(ge=valid[0], le=valid[-1])] | None
    return {"boolean": bool | None, "text": str | None, "date": str | None}.get(member.kind, Any)


def _settle(walk: Walk, settled: Settled, path: str, value: Any) -> tuple[Any, int]:
    member = _MEMBERS[path]
    if type(value) in (int, str) and member.kind == "decimal":
        return settled[path](value)
    colons = encode(value).count(b":")
    return walk.member(member, value), colons


def _keep_unknown(
    walk: Walk, kind: str, row: Any, last: str, keys: tuple[tuple[str, str], ...]
) -> int:
    found = []
    for field, key in keys:
        if (unknown := getattr(row, field)) is not UNSET:
            found.append((unknown.place, key, unknown.value))
            setattr(row, field, UNSET)
    found.sort()
    members = {key: value for _, key, value in found}
    colons = encode(members).count(b":")
    kept: dict[str, Any] = {}
    walk.keep_unknown(ROWS[kind], kept, nodes.content(members) or [])
    if kept:
        # A Struct writes its fields in a fixed order, so these follow the value of its last member.
        setattr(row, last, Raw(b"%b,%b" % (encode(getattr(row, last)), encode(kept)[1:-1])))
    return colons
