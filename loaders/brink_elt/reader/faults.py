"""The ways in which reading fails. No message holds a card, guest or free-text value."""

from dataclasses import dataclass

from . import limits

TOO_DEEP = f"is nested more than {limits.NESTING} levels deep"


class Unreadable(Exception):
    """The file as a whole is not a successful GetOrders response."""


class BadValue(Exception):
    """One value cannot be read. The message completes the sentence "<member> ..."."""


@dataclass
class Fault:
    """Why one order is refused."""

    member: str
    reason: str
