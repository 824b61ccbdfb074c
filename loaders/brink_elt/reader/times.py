"""Dates and times, in the wire's spelling whichever way they were written."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from .catalog import fold
from .faults import BadValue
from .numbers import read_integer

# Python reads 24:00 as the next day, which would move a business date from the day as written.
_ISO = re.compile(
    r"(\d{4}[-/]\d\d[-/]\d\d)(?:[T ]((?:[01]\d|2[0-3]):\d\d(?::\d\d)?)(?:[.,](\d+))?)?"
    r" ?(Z|UTC|[+-]\d\d(?::?[0-5]\d)?)?",
    re.ASCII | re.IGNORECASE,
)
_is_wire_time = re.compile(
    r"\d\d\d\d-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,7}Z|Z)", re.ASCII
).fullmatch
_DOTNET = re.compile(r"\\?/Date\((-?\d{1,16})([+-]\d\d[0-5]\d)?\)\\?/", re.ASCII)
_TWO_MEMBERS = {"datetime", "offsetminutes"}
_EPOCH = datetime(1970, 1, 1)
_LARGEST_OFFSET = 14 * 60
_NOT_A_TIME = "is not an ISO 8601 or /Date(...)/ time"


class _Written(NamedTuple):
    clock: datetime
    fraction: str
    offset: int | None

    def utc(self) -> str:
        try:
            moment = self.clock - timedelta(minutes=self.offset) if self.offset else self.clock
        except OverflowError:
            raise BadValue("is out of range for a timestamp") from None
        return moment.isoformat() + self.fraction


def read_date(value: Any) -> str | None:
    """A business date is the day as written, whatever the offset beside it."""
    if type(value) is not str:
        raise BadValue(_NOT_A_TIME)
    return _date(value)


def read_timestamp(value: Any) -> str | None:
    written = _parse(value)
    return written and written.utc()


def is_wire_instant(value: Any) -> bool:
    """True for a value that `read_instant` would return as it is."""
    if type(value) is not dict or len(value) != 2:
        return False
    text, offset = value.get("DateTime"), value.get("OffsetMinutes")
    return (
        type(text) is str
        and type(offset) is int
        and abs(offset) <= _LARGEST_OFFSET
        and _is_wire_time(text) is not None
        and _date(text[:10]) is not None
    )


def read_instant(value: Any) -> dict[str, Any] | None:
    """A DateTimeOffset: the two-member form, whose DateTime is UTC, or one text with an offset."""
    two_members = type(value) is tuple
    parts: dict[str, Any] = {}
    for key, part in value if two_members else (("DateTime", value),):
        if parts.setdefault(fold(key), part) != part:
            raise BadValue("has two spellings of one member, with different values")
    if "datetime" not in parts:
        raise BadValue("has no DateTime")
    written = None if parts["datetime"] is None else _parse(parts["datetime"])
    if written is None:
        return None
    if two_members and parts.get("offsetminutes") is not None:
        offset: int | None = read_integer(parts["offsetminutes"], 16)
    elif written.offset is None and not (two_members and parts.keys() <= _TWO_MEMBERS):
        raise BadValue("states no offset from UTC, so its instant is ambiguous")
    else:
        offset = None if two_members and not written.offset else written.offset
    return {"DateTime": written.utc() + "Z", "OffsetMinutes": offset}


@lru_cache(maxsize=1024)
def _date(text: str) -> str | None:
    written = _parse(text)
    return written and written.clock.date().isoformat() + "T00:00:00"


def _parse(value: Any) -> _Written | None:
    """None stands for year 1, which is how .NET writes an unset time."""
    text = value.strip() if type(value) is str else ""
    try:
        if match := _ISO.fullmatch(text):
            day, clock, digits, zone = match.groups()
            moment = datetime.fromisoformat(f"{day.replace('/', '-')}T{clock or '00:00'}")
            offset = _minutes(zone) if zone else None
            written = _Written(moment, f".{digits[:7]}" if digits else "", offset)
        elif match := _DOTNET.fullmatch(text):
            seconds, millis = divmod(int(match[1]), 1000)
            if seconds < -62_135_500_000:
                return None
            offset = _minutes(match[2] or "Z")
            moment = _EPOCH + timedelta(seconds=seconds, minutes=offset)
            written = _Written(moment, f".{millis:03}" if millis else "", offset)
        else:
            raise BadValue(_NOT_A_TIME)
    except ValueError, OverflowError:
        raise BadValue("is not a real date and time") from None
    return None if written.clock.year == 1 else written


def _minutes(zone: str) -> int:
    if zone[0] not in "+-":
        return 0
    minutes = int(zone[1:3]) * 60 + int(zone[3:].lstrip(":") or 0)
    if minutes > _LARGEST_OFFSET:
        raise BadValue("has an offset of more than 14 hours")
    return -minutes if zone[0] == "-" else minutes
