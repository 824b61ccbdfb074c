"""Find the orders in a parsed document, and refuse anything that is not a successful reply."""

from collections.abc import Callable
from typing import Any

from . import nodes
from .catalog import fold, result_codes
from .faults import BadValue, Unreadable
from .numbers import read_integer
from .rows import ORDER_MEMBERS
from .shape import Order

Shape = Callable[[Any], Order]

ENVELOPES = ("envelope", "body", "getordersresponse", "getordersresult")
ORDER_LISTS = ("orders", "arrayoforder", "order")
RESPONSE_MEMBERS = (*ENVELOPES, *ORDER_LISTS, "resultcode")

_NOT_A_REPLY = (
    "is not a GetOrders document: expected a SOAP envelope, GetOrdersResponse, GetOrdersResult, "
    "an object with Orders, an array of orders, or an order"
)


def orders_in(root: Any, shape: Shape) -> list[Order]:
    """The parsers shape orders as they meet them, so `root` may hold some that are finished."""
    try:
        if type(root) is list:
            return [order for item in root for order in _document(item, shape)]
        return _document(root, shape)
    except BadValue as error:
        raise Unreadable(f"has an Orders or ResultCode that {error}") from None


def looks_like_order(node: Any) -> bool:
    """Outside an Orders list, only its members say that an object is an order."""
    if not nodes.is_object(node):
        return False
    names = {fold(key) for key, _ in nodes.pairs(node)}
    if not names.isdisjoint(RESPONSE_MEMBERS):
        return False
    known = len(names & ORDER_MEMBERS)
    return known > 2 or known > len(names) - known


def _document(node: Any, shape: Shape) -> list[Order]:
    if type(node) is Order:
        return [node]
    if looks_like_order(node):
        return [shape(node)]
    if not nodes.is_object(node):
        raise Unreadable(_NOT_A_REPLY)
    content = nodes.content(node) or []
    members = {fold(key): value for key, value in content}
    if len(members) < len(content):
        raise Unreadable("repeats a member of the response")
    if "fault" in members or "faultcode" in members:
        raise Unreadable("is a SOAP fault, not a reply. Request the day again")
    succeeded = _succeeded(members.get("resultcode"))
    holders = [name for name in (*ENVELOPES, *ORDER_LISTS) if name in members]
    if len(holders) > 1:
        raise Unreadable(f"has orders in more than one place ({', '.join(holders)})")
    if not holders:
        if succeeded and members.keys() <= {"resultcode", "message"}:
            return []
        raise Unreadable(_NOT_A_REPLY)
    held = members[holders[0]]
    if holders[0] in ENVELOPES:
        return _document(held, shape)
    found = [held] if type(held) is Order else nodes.items(held, ORDER_MEMBERS)
    orders = [item if type(item) is Order else shape(item) for item in found if not _is_nil(item)]
    if not orders and not succeeded:
        others = [value for name, value in members.items() if name in ("message", "error")]
        if _is_nil(held) or not all(_is_nil(other) or other == "" for other in others):
            raise Unreadable("has no orders, and no ResultCode of 0 to say that the day is empty")
    return orders


def _succeeded(code: Any) -> bool:
    """The reply's Message is free text, so only the code and its meaning are reported."""
    code = nodes.unwrap(code) if nodes.is_object(code) else code
    if code is None:
        return False
    number = read_integer(code)
    if number != 0:
        meaning = result_codes().get(number, "not a documented code")
        raise Unreadable(f"reports ResultCode {number} ({meaning}). Request the day again")
    return True


def _is_nil(node: Any) -> bool:
    return node is None or (nodes.is_object(node) and nodes.content(node) is None)
