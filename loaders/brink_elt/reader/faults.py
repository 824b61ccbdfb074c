"""The ways in which reading fails. No message holds a card, guest or free-text value."""

from dataclasses import dataclass

from . import limits

TOO_DEEP = f"is nested more than {limits.NESTING} levels deep"


class Unreadable(Exception):
    """The file as a whole is not a successful GetOrders response."""


class BadValue(Exception):
    """One value cannot be read. The message completes the sentence "<member> ..."."""


class Unusual(Exception):
    """A quick reader leaves this order to the general parser, which alone says what is wrong."""


@dataclass
class Fault:
    """Why one order is refused."""

    member: str
    reason: str


def check_day_size(payload_bytes: int) -> None:
    if payload_bytes > limits.DAY_PAYLOAD_BYTES:
        limit = limits.DAY_PAYLOAD_BYTES // 2**20
        raise Unreadable(f"takes its tenant-day over the limit of {limit} MiB of orders")
