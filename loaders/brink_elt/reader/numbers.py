"""Integers, decimals and booleans. A decimal keeps its digits and never becomes a float."""

import re
from decimal import ROUND_DOWN, Context, Decimal, InvalidOperation
from functools import cache, lru_cache
from typing import Any

from msgspec import Raw

from .faults import BadValue
from .memo import Memo

BITS = {"integer": 32, "bigint": 64}

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_DIGITS = re.compile(r"\s*[+-]?\d{1,30}\s*", re.ASCII)
# A number that needs no rewriting and is far from every bound. Nearly all money is written so.
_is_plain = re.compile(r"-?(?:[1-9][0-9]{0,8}|0)(?:\.[0-9]{1,20})?").fullmatch
_BOOLEANS = {"true": True, "false": False, "1": True, "0": False}

# Anything from here up rounds out of decimal(18,6).
_DECIMAL_BOUND = Decimal("999999999999.9999995")
# SUPER keeps 38 digits exactly. Cutting beyond them cannot change the rounding to six places.
_SUPER = Context(prec=38, rounding=ROUND_DOWN)
_LONGEST_NUMBER = 400


def _parse_number(text: str) -> Raw | Decimal:
    """Raw JSON digits for a number that fits a decimal column, and a Decimal for any other."""
    if _is_plain(text):
        return Raw(text.encode())
    text = text.strip()
    if not _NUMBER.fullmatch(text):
        raise BadValue("is not a number")
    try:
        number = Decimal(text if len(text) <= _LONGEST_NUMBER else "Infinity")
    except InvalidOperation:
        number = Decimal("Infinity")
    if number.copy_abs() >= _DECIMAL_BOUND:
        return number
    exponent = int(number.as_tuple().exponent)
    places = 37 - max(number.adjusted(), 0) if number else 28
    if exponent < -places or exponent > 0:
        number = number.quantize(Decimal(1).scaleb(-places if exponent < 0 else 0), context=_SUPER)
    return Raw(format(number, "f").encode())


# A few thousand amounts make up nearly all of a store's numbers.
parse_number = Memo(_parse_number, 65_536).__getitem__


def exact(number: Raw | Decimal | int) -> Decimal:
    return Decimal(bytes(number).decode() if isinstance(number, Raw) else number)


def read_decimal(value: Any) -> Raw:
    if type(value) is str or type(value) is int:
        value = parse_number(str(value))
    if type(value) is Raw:
        return value
    if type(value) is Decimal:
        raise BadValue("is out of range for decimal(18,6)")
    raise BadValue("is not a number")


@cache
def integers(bits: int) -> range:
    return range(-(1 << bits - 1), 1 << bits - 1)


def read_integer(value: Any, bits: int = BITS["integer"]) -> int:
    if type(value) is str:
        value = _whole_from_text(value)
    elif type(value) is Raw or type(value) is Decimal:
        value = _whole(exact(value))
    elif type(value) is not int:
        raise BadValue("is not a whole number")
    if value not in integers(bits):
        raise BadValue(f"is out of range for a {bits}-bit integer")
    return value  # type: ignore[no-any-return]


def read_bigint(value: Any) -> int:
    return read_integer(value, BITS["bigint"])


def read_boolean(value: Any) -> bool:
    found = _BOOLEANS.get(str(value).strip().lower()) if type(value) in (str, int, bool) else None
    if found is None:
        raise BadValue("is not true or false")
    return found


@lru_cache(maxsize=65_536)
def _whole_from_text(text: str) -> int:
    if _DIGITS.fullmatch(text):
        return int(text)
    if not _NUMBER.fullmatch(text.strip()):
        raise BadValue("is not a whole number")
    return _whole(exact(parse_number(text)))


def _whole(number: Decimal) -> int:
    if number.copy_abs() >= 2**53:
        raise BadValue("is out of range, or was written as a float and may have lost digits")
    if number != number.to_integral_value():
        raise BadValue("is not a whole number")
    return int(number)
