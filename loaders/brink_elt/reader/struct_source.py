"""Write the source of the function that settles one kind of row's Structs.

It is written out, as dataclasses write their methods, because a loop over the members would take
much longer. It only chooses the values to hand on; `structs` supplies what it calls.
"""

from . import catalog, numbers
from .catalog import SUBTYPE, Member, fold
from .rows import NAME_AND_VALUE, ROWS

# A function returns how many colons its rows' source must have had, if no key was repeated.
_FUNCTION = """
def {kind}(rows, walk, settled, depth):
    colons = {members} * len(rows)
    for row in rows:
        absent = 0{body}
        if absent:
            if absent > {most_absent}:
                raise Unusual
            colons -= absent
    return colons
"""
_RESPELLED = """
        if row.{field} is not UNSET:
            if row.{name} is not UNSET:
                raise Unusual
            row.{name}, row.{field} = row.{field}, UNSET
            colons += {colons}"""
_ABSENT = """
        if row.{name} is UNSET:
            row.{name} = {empty}
            absent += 1"""
_DECIMAL = """
        if type(row.{name}) is Raw:
            pass"""
# Two keys, and the two colons of a time.
_INSTANT = """
        if is_wire_instant(row.{name}):
            colons += 4"""
_NULL = """
        if row.{name} is None:
            pass"""
_ROWS = """
        if row.{name}:
            colons += {child}({rows}, walk, settled, {depth})"""
_NULL_LIST = """
        elif row.{name} is None:
            row.{name} = []"""
_RECURRING = """
        else:
            row.{name}, inside = settled[{path!r}](row.{name})
            colons += inside"""
# Ids and codes seldom recur, so they are not remembered.
_CODE = """
        else:
            colons += row.{name}.count(":")
            row.{name} = walk.text(members[{path!r}], row.{name})"""
_ANY = """
        else:
            row.{name}, inside = settle(walk, settled, {path!r}, row.{name})
            colons += inside"""
_OR_ABSENT = _ABSENT.replace("if", "elif", 1)
# Only the general walk refuses rows that are too deep.
_DEPTH = """
        if depth > limits.MODIFIER_DEPTH:
            raise Unusual"""
# This comes before the name is settled, since settling may mask it.
_PAIR = """
        if type(row.Value) is type(row.Name) is str and value_beside(row.Name, row.Value) is None:
            colons += row.Value.count(":")
            row.Value = None"""
_UNMARKED = """
        if row.{name} is None:
            row.{name} = unmarked_subtype(partial(getattr, row))"""
_UNKNOWN = """
        if {any_is_present}:
            colons += keep_unknown(walk, {kind!r}, row, {last!r}, {keys!r})"""


def function(kind: str, others: dict[str, str]) -> str:
    """`others` maps each further field of the Struct to its key, which is outside the catalog."""
    members = catalog.members()[kind]
    body = [_DEPTH] if any(member.child == kind for member in members) else []
    unknown = {}
    for field, key in others.items():
        if name := ROWS[kind].by_fold.get(fold(key)):
            body.append(_RESPELLED.format(field=field, name=field_of(name), colons=key.count(":")))
        else:
            unknown[field] = key
    if kind == NAME_AND_VALUE:
        body.append(_PAIR)
    for member in members:
        name, is_list = field_of(member.name), member.kind == "list"
        body.append(
            _template(member).format(
                name=name,
                path=member.path,
                child=member.child,
                empty="[]" if is_list else "None",
                rows=f"row.{name}" if is_list else f"(row.{name},)",
                depth="depth + 1" if member.child == kind else "1",
            )
        )
    if SUBTYPE in ROWS[kind].names:
        body.append(_UNMARKED.format(name=field_of(SUBTYPE)))
    if unknown:
        present = " or ".join(f"row.{field} is not UNSET" for field in unknown)
        last, keys = field_of(members[-1].name), tuple(unknown.items())
        body.append(_UNKNOWN.format(any_is_present=present, kind=kind, last=last, keys=keys))
    # With hardly any members, an object may be no row at all.
    most_absent = max(len(members) - 3, 1)
    return _FUNCTION.format(
        kind=kind, members=len(members), body="".join(body), most_absent=most_absent
    )


def _template(member: Member) -> str:
    """The commonest case comes first."""
    if member.child:
        return _ROWS + _OR_ABSENT + _NULL_LIST * (member.kind == "list")
    if member.kind in (*numbers.BITS, "boolean"):
        return _ABSENT
    if member.kind == "text" and not member.is_searched:
        return _NULL + _OR_ABSENT + _CODE
    if member.kind in ("text", "date"):
        return _NULL + _OR_ABSENT + _RECURRING
    first = {"decimal": _DECIMAL, "instant": _INSTANT}.get(member.kind, _NULL)
    return first + _OR_ABSENT + _ANY


def field_of(name: str) -> str:
    return name.replace("$", "_")
