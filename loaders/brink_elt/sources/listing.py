"""List a source, and tell each file's tenant and date from its key."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from ..selection import DayKey, Selection
from ..settings import ID, ID_RULE, Source
from ..storage import Listed, Store
from .litter import is_litter

_FLEET = r"year=(?P<year>[0-9]{4})/month=(?P<month>[0-9]{2})/day=(?P<day>[0-9]{2})/[^/]+\Z"
_ANY_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,12}\Z")
_MOST_DAYS_ONE_BY_ONE = 14


class Stray(NamedTuple):
    """A file with the right suffix that cannot be placed."""

    key: str
    tenant_id: str | None
    day: date | None
    cause: str


@dataclass
class Listing:
    days: dict[DayKey, list[Listed]] = field(default_factory=dict)
    strays: list[Stray] = field(default_factory=list)
    # Days with a file that `exclude` leaves out, which is not the same as a file that has gone.
    excluded: set[DayKey] = field(default_factory=set)
    ignored: int = 0


def list_source(source: Source, store: Store, selection: Selection) -> Listing:
    store.require()
    listing = Listing()
    for listed in _listed(source, store, selection):
        place = locate(source, listed.key)
        if place is None:
            listing.ignored += 1
            if (place := _place(source, listed.key)) and not isinstance(place, Stray):
                listing.excluded.add(place)
        elif not isinstance(place, Stray):
            if selection.has(*place):
                listing.days.setdefault(place, []).append(listed)
        elif selection.touches(place.tenant_id, place.day):
            listing.strays.append(place)
    return listing


def locate(source: Source, key: str) -> DayKey | Stray | None:
    """None for a key that is not this source's business."""
    spellings = (key.rpartition("/")[2], key.removeprefix(source.prefix), key)
    if any(fnmatchcase(text, glob) for glob in source.exclude for text in spellings):
        return None
    return _place(source, key)


def offences(source: Source, store: Store, day: date, files: list[Listed]) -> list[str]:
    """Why these files of one day may not enter a snapshot."""
    found, keys, limit = [], set(), source.size_limit
    for listed in files:
        cause = None
        if listed.key in keys:
            cause = "is a duplicate key in the listing"
        elif not listed.key.isascii() and re.search("[\ud800-\udfff]", listed.key):
            cause = "has a name that is not UTF-8"
        elif day > date.today() + timedelta(days=2):
            cause = "is filed under a date more than two days ahead"
        elif listed.size == 0:
            cause = "has zero bytes"
        elif listed.size > limit:
            most = f"{limit:,} bytes" if (limit + 1) % 2**20 else f"under {(limit + 1) >> 20} MiB"
            cause = f"has {listed.size:,} bytes, and the limit (`max_object_bytes`) is {most}"
        elif store.is_archived(listed):
            cause = f"is archived ({listed.storage_class}) and must be restored first"
        keys.add(listed.key)
        if cause:
            found.append(f"{store.uri(listed.key)} {cause}. Fix it, or add it to `exclude`.")
    return found


def _place(source: Source, key: str) -> DayKey | Stray | None:
    path = key.removeprefix(source.prefix)
    name = path.rpartition("/")[2]
    suffix = max((s for s in _suffixes(source) if _has_suffix(name, s)), key=len, default=None)
    if suffix is None or not key.startswith(source.prefix) or is_litter(path, source.path_pattern):
        return None

    # A pattern that spells out the suffix still matches it in another case.
    plain = path[: len(path) - len(suffix)] + suffix
    match = re.match(source.path_pattern or _FLEET, path) or re.match(
        source.path_pattern or _FLEET, plain
    )
    tenant_id = source.tenant_id or (match.groupdict().get("tenant_id") if match else None)
    if source.tenant_pattern:
        named = re.search(source.tenant_pattern, name) or re.search(
            source.tenant_pattern, plain.rpartition("/")[2]
        )
        tenant_id = named["tenant_id"] if named else None
    valid_id = tenant_id if tenant_id and ID.fullmatch(tenant_id) else None

    if match is None or name.lower() == suffix:
        expected = "path_pattern" if source.path_pattern else f"year=YYYY/month=MM/day=DD/*{suffix}"
        return Stray(key, valid_id, None, f"has a malformed path: it does not match {expected}")
    try:
        day = date(int(match["year"]), int(match["month"]), int(match["day"]))
        if day.year < 1900:
            raise ValueError
    except ValueError, TypeError, OverflowError:
        return Stray(key, valid_id, None, "has a malformed path: its date is not a real date")
    if valid_id is None:
        cause = f"the id {tenant_id!r} {ID_RULE}" if tenant_id else "tenant_pattern does not match"
        return Stray(key, None, day, f"names no tenant: {cause}")
    return valid_id, day


def _has_suffix(name: str, suffix: str) -> bool:
    """The suffix "" is for a name that has none. A directory marker has no name."""
    return name.lower().endswith(suffix) if suffix else bool(name) and not _ANY_SUFFIX.search(name)


@cache
def _suffixes(source: Source) -> tuple[str, ...]:
    return (f".{source.format}", *(suffix.lower() for suffix in source.suffixes))


def _listed(source: Source, store: Store, selection: Selection) -> Iterator[Listed]:
    """Fleet dates are narrowed by prefix, which needs no order from the store."""
    if source.path_pattern or not selection.is_dated:
        yield from store.list(source.prefix)
        return
    first, last = selection.start or date.min, selection.end or date.max
    if selection.days is not None:
        dates = {day for _, day in selection.days}
    elif (last - first).days < _MOST_DAYS_ONE_BY_ONE:
        dates = {first + timedelta(days=number) for number in range((last - first).days + 1)}
    else:
        years = {
            name[5:] for name in store.folders(source.prefix) if re.fullmatch("year=[0-9]{4}", name)
        }
        for folder in _folders_between(first, last, map(int, years)):
            for listed in store.list(source.prefix + folder):
                # "0" is the character after "/".
                if _folder(first) <= listed.key.removeprefix(source.prefix) < f"{_folder(last)}0":
                    yield listed
        return
    for day in sorted(dates):
        yield from store.list(f"{source.prefix}{_folder(day)}/")


def _folders_between(first: date, last: date, years: Iterable[int]) -> Iterator[str]:
    for year in sorted(years):
        months = [
            m
            for m in range(1, 13)
            if (first.year, first.month) <= (year, m) <= (last.year, last.month)
        ]
        if len(months) == 12:
            yield f"year={year:04}/"
        else:
            yield from (f"year={year:04}/month={month:02}/" for month in months)


def _folder(day: date) -> str:
    return f"year={day.year:04}/month={day.month:02}/day={day.day:02}"
