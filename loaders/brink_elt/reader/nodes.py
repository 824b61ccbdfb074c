"""What the two parsers produce, with the traces of XML taken off.

An object is a tuple of pairs from JSON, which keeps a repeated key, or a dict from xmltodict.
"""

from collections.abc import Collection
from typing import Any

from .catalog import IGNORED, NIL, SUBTYPE, TEXT, fold
from .faults import BadValue

XML_NIL = {"@i:nil": "true"}

Pairs = Collection[tuple[str, Any]]


def is_object(node: Any) -> bool:
    return type(node) is tuple or type(node) is dict


def pairs(node: Any) -> Pairs:
    return node if type(node) is tuple else node.items()


def is_blank(node: Any) -> bool:
    return node is None or (type(node) is str and not node.strip())


def content(node: Any) -> list[tuple[str, Any]] | None:
    """An object's pairs without annotations and indentation, or None when it is marked nil."""
    found = []
    nil = False
    for key, value in pairs(node):
        name = fold(key)
        if name == NIL:
            nil = str(value).strip().lower() in ("true", "1")
        elif name not in (IGNORED, SUBTYPE) and not (name == TEXT and is_blank(value)):
            found.append((key, value))
    if nil and found:
        raise BadValue("is marked nil but has content")
    return None if nil else found


def unwrap(node: Any) -> Any:
    """The value of an element that has attributes; any other object, as its content."""
    found = content(node)
    if found is None:
        return None
    if any(fold(key) != TEXT and not key.startswith("@") for key, _ in found):
        return tuple(found)
    if not node:
        raise BadValue("is an object, where a single value is expected")
    return next((value for key, value in pairs(node) if fold(key) == TEXT), "")


def items(node: Any, own_members: Collection[str]) -> list[Any]:
    """The items of a list: an array, a wrapper element, or one item on its own.

    `own_members` holds the folded names of an item's members, which tell it from a wrapper.
    """
    if type(node) is list:
        return node
    if not is_object(node):
        if is_blank(node):
            return []
        raise BadValue("is a single value, where a list is expected")
    found = content(node)
    if not found:
        return []
    if len(found) > 1 or fold(found[0][0]) in own_members:
        return [node]
    inner = found[0][1]
    return inner if type(inner) is list else [inner]
