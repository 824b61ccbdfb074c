"""Decide which business dates to ask Brink for, store by store."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from ..errors import SettingsError
from ..ledger import life, queries
from ..ledger.queries import Seen
from ..ledger.records import Day, Problem, now
from ..selection import DayKey, Selection
from ..session import Session
from ..settings import Settings
from ..sources import inbox
from ..storage import Listed, keys

_MOST_DAYS = 3660

_DAY = timedelta(days=1)
# A reply that a killed run left stands for this long, though its orders may still be corrected.
_FRESH = timedelta(hours=1)

_SHUT = "are in the future, or outside the store's `opened` and `closed`"
_OWNED = "belong to another source. Withdraw a day to hand it over"
_WAITING = "have a reply from an interrupted run, which is used"
_RESUMED = "are here already, from an unfinished backfill. --full asks for them too"


@dataclass
class Wanted:
    """Each store's dates, in the order to ask for them, and what is known of those days."""

    dates: dict[str, list[date]] = field(default_factory=dict)
    days: dict[DayKey, Day] = field(default_factory=dict)
    waiting: dict[DayKey, list[Listed]] = field(default_factory=dict)


@dataclass
class _Known:
    """One store's dates. `failed` could not be asked for, and `unfinished` were asked too early."""

    days: dict[date, Day] = field(default_factory=dict)
    seen: dict[date, list[Seen]] = field(default_factory=dict)
    waiting: dict[date, Listed] = field(default_factory=dict)
    failed: set[date] = field(default_factory=set)

    @cached_property
    def unfinished(self) -> set[date]:
        return {d for d, seen in self.seen.items() if is_unfinished(self.days[d], seen)}

    @cached_property
    def taken(self) -> set[date]:
        return {d for d, day in self.days.items() if day.state not in (life.NEW, life.WITHDRAWN)}


def current_date(settings: Settings, tenant_id: str, at: datetime) -> date:
    """The business date that the store is in at this UTC time. Every earlier one has ended."""
    zone, ends = settings.tenant(tenant_id).time_zone, settings.api_stores[tenant_id].day_ends_at
    local = at.replace(tzinfo=UTC).astimezone(ZoneInfo(zone) if zone else None)
    return local.date() - _DAY * (local.time() < ends)


def is_unfinished(day: Day, seen: Iterable[Seen]) -> bool:
    """True if the day's last reply is from before its end, and nobody has settled it otherwise."""
    is_settled = day.state == life.WITHDRAWN or life.is_pinned(day)
    return not is_settled and any(keys.is_unfinished(old.source_key) for old in seen)


def wanted_dates(session: Session, selection: Selection, is_full: bool) -> Wanted:
    ledger, settings = session.ledger, session.settings
    stores = {name: _Known() for name in settings.api_stores if selection.has_tenant(name)}
    if not stores:
        return Wanted()
    theirs = Selection(tuple(stores))
    wanted = Wanted(days=ledger.days(theirs))
    wanted.waiting = inbox.waiting(session.workspace, settings.company_id, stores, selection)
    for (name, when), day in wanted.days.items():
        stores[name].days[when] = day
    for (name, when), seen in queries.seen_files(ledger, theirs).items():
        if when in stores[name].days:
            stores[name].seen[when] = seen
    for (name, when), replies in wanted.waiting.items():
        stores[name].waiting[when] = replies[-1]
    for one in ledger.select(Problem, theirs):
        name, failed_date = one.tenant_id or "", one.business_date
        is_ours = (one.source_id, one.source_format) == settings.api_stores[name].identity
        if is_ours and failed_date and selection.has(name, failed_date):
            stores[name].failed.add(failed_date)

    # A range that has left errors, or snapshots that have not landed, is a backfill to finish.
    resumes = (selection.start != selection.end and not is_full) and any(
        known.failed - known.unfinished
        or any(day.state == life.PENDING and selection.has(*day.key) for day in known.days.values())
        for known in stores.values()
    )
    skipped: Counter[str] = Counter()
    for name, known in stores.items():
        store, dates = _Store(session, name, known), []
        chosen = store.chosen(selection) if selection.is_dated else store.usual(is_full)
        # Dates that have failed go last, the oldest of them last of all: those may be from before
        # Brink's history, and must not hold up the others.
        for when in sorted(chosen - known.failed) + sorted(chosen & known.failed, reverse=True):
            if reason := store.why_not(when, resumes):
                skipped[reason] += 1
            else:
                dates.append(when)
        if dates:
            wanted.dates[name] = dates
    session.result.notes += (
        f"{count:,} tenant-days were not asked for: they {reason}."
        for reason, count in skipped.items()
    )
    return wanted


class _Store:
    def __init__(self, session: Session, name: str, known: _Known) -> None:
        self.session, self.name, self.known = session, name, known
        self.own, self.source = session.settings.tenant(name), session.settings.api_stores[name]
        self.lookback = _DAY * self.source.lookback_days
        self.ended = current_date(session.settings, name, now()) - _DAY
        self.first = min({*known.taken, *known.waiting}, default=None)

    def chosen(self, selection: Selection) -> set[date]:
        last = selection.end or max(self.ended, selection.start or self.ended)
        earliest = min({last, self.first or last, *self.known.failed})
        first = selection.start or self.own.opened or earliest
        if (last - first).days >= _MOST_DAYS:
            raise SettingsError(
                f"Brink's API is asked for up to {_MOST_DAYS:,} dates at a time. Narrow the range "
                "with --from and --to."
            )
        return {when for when in _between(first, last) if selection.has(self.name, when)}

    def usual(self, is_full: bool) -> set[date]:
        """What a command with no dates asks for."""
        history = self._since(self.first) if self.first else set()
        gaps = history - self.known.days.keys() - {*self.own.closed_dates}
        dates = self.due | (history if is_full else gaps)
        return {when for when in dates if when <= self.ended and self._is_open(when)}

    @cached_property
    def due(self) -> set[date]:
        """The dates whose last reply may not be the last word."""
        known = self.known
        dates = self._since(self.ended - self.lookback + _DAY)
        for when, day in known.days.items():
            is_lost = any(old.retention == "lost" for old in known.seen.get(when, ()))
            if (
                is_lost
                or day.refusal
                or day.state in (life.NEW, life.FAILED, life.HELD)
                or ((day.answered_on or when) < when + self.lookback and self._owns(day))
            ):
                dates.add(when)
        return (
            dates | (known.failed - {*self.own.closed_dates}) | known.unfinished | {*known.waiting}
        )

    def why_not(self, when: date, resumes: bool) -> str | None:
        day, reply = self.known.days.get(when), self.known.waiting.get(when)
        if when > self.ended + _DAY or not self._is_open(when):
            return _SHUT
        if day and when in self.known.taken and not self._owns(day):
            return _OWNED
        if reply and not keys.is_unfinished(reply.key):
            then = current_date(self.session.settings, self.name, reply.modified)
            if now() - reply.modified < _FRESH or when + self.lookback <= then:
                return _WAITING
        if resumes and day and when not in self.due:
            return _RESUMED
        return None

    def _owns(self, day: Day) -> bool:
        return self.session.source_of(day) is self.source

    def _is_open(self, when: date) -> bool:
        return (self.own.opened or when) <= when <= (self.own.closed or when)

    def _since(self, first: date) -> set[date]:
        return _between(max(first, self.ended - _DAY * (_MOST_DAYS - 1)), self.ended)


def _between(first: date, last: date) -> set[date]:
    return {first + _DAY * number for number in range((last - first).days + 1)}
