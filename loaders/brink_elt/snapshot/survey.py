"""Compare the sources with the ledger, and decide which tenant-days need a snapshot."""

import hashlib
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from ..errors import BrinkError, SettingsError, printable, some
from ..ledger import holds, life, queries
from ..ledger.records import Day, File, Problem
from ..selection import EVERYTHING, DayKey, Selection
from ..session import Session
from ..settings import Source
from ..sources import inbox
from ..sources.listing import Listing, list_source, offences
from ..storage import Listed, keys
from .ask import Asked
from .changes import Comparison, Pair, compare
from .wanted import current_date, is_unfinished

_UNFINISHED = "Brink was asked before this date had ended. The first run after its end asks again."


class Retake(NamedTuple):
    """Which days to take though none of their files is new: all, or those that have lost some."""

    unchanged: bool = False
    with_removals: bool = False

    @property
    def waived(self) -> tuple[str, ...]:
        return (holds.LOSES_ORDERS,) * self.with_removals


@dataclass
class Take:
    """The tenant-days that one snapshot should hold."""

    source: Source
    tenant_id: str
    days: dict[date, list[Listed]] = field(default_factory=dict)


class Refusal(NamedTuple):
    source: Source
    files: str
    message: str


@dataclass
class Survey:
    days: dict[DayKey, Day]
    takes: list[Take] = field(default_factory=list)
    refusals: dict[DayKey, Refusal] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    # The days that have a file in some source, those with none to take, and those with no new bytes.
    present: set[DayKey] = field(default_factory=set)
    gone: set[DayKey] = field(default_factory=set)
    same: set[DayKey] = field(default_factory=set)
    # Files that were written again with the same bytes, each with its new stamp.
    restamped: list[File] = field(default_factory=list)
    vanished: list[str] = field(default_factory=list)
    ignored: int = 0
    # The replies in the inbox, and the days whose last reply is from before their end.
    replies: dict[DayKey, list[Listed]] = field(default_factory=dict)
    unfinished: list[Problem] = field(default_factory=list)
    # The store's date when Brink answered for each day, with new bytes or the same.
    answered: dict[DayKey, date] = field(default_factory=dict)

    @property
    def failed(self) -> set[DayKey]:
        days = ((one.tenant_id, one.business_date) for one in self.problems)
        return {(tenant_id, when) for tenant_id, when in days if tenant_id and when}


def problem(
    session: Session, source: Source, tenant_id: str | None, day: date | None, message: str
) -> Problem:
    message = printable(message)[:4000]
    origin = (session.settings.company_id, source.folder, source.format, source.url)
    return Problem(*origin, tenant_id, day, hashlib.sha256(message.encode()).hexdigest(), message)


def survey(session: Session, selection: Selection, retake: Retake, asked: Asked) -> Survey:
    if not session.settings.sources:
        raise SettingsError("The settings have no source. Add a [[sources]] section.")
    surveyor = _Surveyor(session, selection, retake)
    found, is_whole = surveyor.found, True
    for source in session.settings.sources:
        try:
            if source.is_api:
                surveyor.add_replies(source, asked)
            else:
                surveyor.add_files(source, list_source(source, session.store(source), selection))
        except BrinkError as error:
            if source.is_api:
                # Going on would clear the errors that say which dates to ask for again.
                raise
            found.problems.append(problem(session, source, None, None, str(error)))
            is_whole = False
    if is_whole:
        found.gone = found.days.keys() - surveyor.listed
    else:
        # A refused file may be in the source that could not be listed, so no refusal is lifted.
        found.present.clear()
    return found


class _Surveyor:
    def __init__(self, session: Session, selection: Selection, retake: Retake) -> None:
        self.session = session
        self.selection = selection
        self.retake = retake
        # Read before listing. If no other loader changes a day before we commit, our files are the newer.
        self.found = Survey(session.ledger.days(selection))
        self.seen = queries.seen_files(session.ledger, selection)
        self.listed: set[DayKey] = set()
        self.claims: dict[DayKey, Source] = {}
        self.spellings = {name.lower(): name for name in queries.live_tenant_ids(session.ledger)}

    def add_files(self, source: Source, listing: Listing) -> None:
        session, store, found = self.session, self.session.store(source), self.found
        found.ignored += listing.ignored
        found.present |= listing.excluded
        if self.selection == EVERYTHING and not listing.days and not listing.strays:
            message = (
                f"{store.uri(source.prefix)} has no eligible .{source.format} file "
                f"({listing.ignored:,} other objects ignored). Check the source's url, its format, "
                "its `exclude` globs, and the letter case of its folder."
            )
            found.problems.append(problem(session, source, None, None, message))

        # A file of a known store and no known date could be part of any of that store's days.
        blocked = {}
        for stray in listing.strays:
            # A dismissed problem is known by a hash of this text.
            advice = "Rename it, or add it to the source's `exclude` globs."
            message = f"{store.uri(stray.key)} {stray.cause}. {advice}"
            found.problems.append(problem(session, source, stray.tenant_id, stray.day, message))
            blocked[stray.tenant_id] = f"This store's snapshot failed, since {message}"

        owned = {key: day for key, day in found.days.items() if self._owns(source, day)}
        for key in owned.keys() - listing.days.keys():
            if owned[key].state != life.WITHDRAWN:
                found.vanished += (store.uri(old.source_key) for old in self.seen.get(key, ()))
        self._add(source, listing.days, owned, blocked)

    def add_replies(self, source: Source, asked: Asked) -> None:
        session, found = self.session, self.found
        stores = {name for name, its in session.settings.api_stores.items() if its is source}
        replies = inbox.waiting(
            session.workspace, session.ledger.company_id, stores, self.selection
        )
        found.replies |= replies
        for key, its in replies.items():
            found.answered[key] = current_date(session.settings, key[0], its[-1].modified)
        found.answered |= {key: on for key, on in asked.answered.items() if key[0] in stores}
        taken_away = "Another loader took this reply from the workspace. Run again."
        errors = dict.fromkeys(asked.stored - replies.keys(), taken_away) | asked.errors
        found.problems += (
            problem(session, source, *key, message)
            for key, message in sorted(errors.items())
            if key[0] in stores
        )
        owned = {key: day for key, day in found.days.items() if self._owns(source, day)}
        # Brink still has the days that were not asked for.
        self.listed |= owned.keys()
        taken = self._add(source, {key: its[-1:] for key, its in replies.items()}, owned, {})
        unfinished = {key for key in taken if keys.is_unfinished(replies[key][-1].key)} | {
            key
            for key, day in owned.items()
            if key not in taken and is_unfinished(day, self.seen.get(key, ()))
        }
        found.unfinished += (problem(session, source, *key, _UNFINISHED) for key in unfinished)

    def _add(
        self,
        source: Source,
        days: dict[DayKey, list[Listed]],
        owned: dict[DayKey, Day],
        blocked: dict[str | None, str],
    ) -> set[DayKey]:
        """Returns the days that are to be taken."""
        session, store, found = self.session, self.session.store(source), self.found
        self.listed |= days.keys()
        found.present |= days.keys()
        known = [key for key in days if key in owned]
        pairs = [Pair(owned[key], days[key], self.seen.get(key, [])) for key in known]
        comparisons = dict(zip(known, compare(session, store, pairs), strict=True))

        takes: dict[str, Take] = {}
        for key, files in sorted(days.items()):
            if key in owned and not self._is_wanted(source, owned[key], comparisons[key], files):
                continue
            tenant_id, when = key
            spelling = self._other_spelling(tenant_id)
            claim = None if spelling else self._claim(source, key)
            message = spelling or claim or some(offences(source, store, when, files))
            if message := message or blocked.get(tenant_id, ""):
                # The files are known by key and size, since their ETags change when the source moves.
                sizes = ascii(sorted((listed.key, listed.size) for listed in files)).encode()
                fingerprint = life.CLAIM * bool(claim) + hashlib.sha256(sizes).hexdigest()[:32]
                found.refusals.setdefault(
                    key, Refusal(source, fingerprint, printable(message)[:4000])
                )
            else:
                takes.setdefault(tenant_id, Take(source, tenant_id)).days[when] = files
        found.takes += takes.values()
        return {(name, when) for name, take in takes.items() for when in take.days}

    def _is_wanted(
        self, source: Source, day: Day, compared: Comparison, files: list[Listed]
    ) -> bool:
        # A reply leaves the inbox, so its stamp would never be met again.
        self.found.restamped += () if source.is_api else compared.restamped
        if compared.error:
            self.found.problems.append(problem(self.session, source, *day.key, compared.error))
            self.found.present.discard(day.key)
            return False
        if compared.is_changed:
            return True
        if not compared.vanished:
            self.found.same.add(day.key)
        retention = {old.retention for old in self.seen.get(day.key, ())}
        is_damaged = day.cause == life.DAMAGED
        if life.was_withdrawn_with_refused_files(day):
            # The refused files have gone, and the earlier ones are back. The withdrawal was not about those.
            return True
        if day.state == life.WITHDRAWN or life.is_pinned(day):
            # A withdrawal or a restore stands. If its snapshot has gone, `--full` for the day undoes it.
            is_asked = self.retake.unchanged and self.selection.is_one_day
            return is_asked and (is_damaged or retention != {None})
        if is_unfinished(day, self.seen.get(day.key, ())) and not keys.is_unfinished(files[0].key):
            # The same bytes, but now they are known to be the whole day.
            return True
        if compared.vanished:
            if self.retake.with_removals or day.state in (life.FAILED, life.HELD):
                return True
            self.found.vanished += map(self.session.store(source).uri, compared.vanished)
        return (
            self.retake.unchanged or is_damaged or ("lost" in retention and not compared.vanished)
        )

    def _owns(self, source: Source, day: Day) -> bool:
        if source.identity != (day.source_id, day.source_format):
            return False
        return source.url == day.source_url or self.session.source_of(day) is source

    def _other_spelling(self, tenant_id: str) -> str | None:
        spelling = self.spellings.setdefault(tenant_id.lower(), tenant_id)
        if spelling != tenant_id:
            return (
                f"The tenant {tenant_id} differs from {spelling} only in letter case, so one store "
                "could be counted twice. Rename the file, or exclude it."
            )
        return None

    def _claim(self, source: Source, key: DayKey) -> str | None:
        day = self.found.days.get(key)
        if day and day.state not in (life.NEW, life.WITHDRAWN) and not self._owns(source, day):
            owner = f"{day.source_id} ({day.source_format}, {day.source_url})"
        elif (first := self.claims.setdefault(key, source)) is not source:
            owner = f"{first.folder} ({first.format}, {first.url})"
        else:
            return None
        return (
            f"The source {source.folder} ({source.format}, {source.url}) claims a day that the "
            f"source {owner} owns. Exclude it from one of them, or withdraw the day to hand it over."
        )
