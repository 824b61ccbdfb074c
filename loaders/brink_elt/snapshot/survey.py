"""Compare the sources with the ledger, and decide which tenant-days need a snapshot."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from ..errors import BrinkError, printable
from ..ledger.records import Day, File, Problem
from ..parallel import in_threads, threads_for
from ..selection import DayKey, Selection
from ..session import Session
from ..settings import Source
from ..sources.listing import Listing, list_source
from ..storage import Listed, Store
from .refusals import moved_files, object_fault, some


class Seen(NamedTuple):
    """A file's identity at its day's last snapshot."""

    etag: str
    stamp: str | None
    is_newest: bool


@dataclass
class Take:
    """The tenant-days that one snapshot should hold."""

    source: Source
    tenant_id: str
    days: dict[date, list[Listed]]


@dataclass
class Survey:
    days: dict[DayKey, Day]
    takes: list[Take] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # Days none of whose files is left, and the URIs of all the files that have gone.
    gone: list[DayKey] = field(default_factory=list)
    vanished: list[str] = field(default_factory=list)
    # Files that were rewritten with the same bytes: (snapshot, source key) to the new stamp.
    restamped: dict[tuple[str, str], str | None] = field(default_factory=dict)
    ignored: int = 0


def problem(
    session: Session,
    source: Source,
    tenant_id: str | None,
    day: date | None,
    message: str,
    files: Iterable[Listed] = (),
) -> Problem:
    message = printable(message)[:4000]
    return Problem(
        session.settings.company_id,
        source.folder,
        source.format,
        source.url,
        tenant_id,
        day,
        _fingerprint(files) or hashlib.sha256(message.encode()).hexdigest(),
        message,
    )


def survey(session: Session, selection: Selection, full: bool, accept_removals: bool) -> Survey:
    surveyor = _Surveyor(session, selection, full, accept_removals)
    listed_any = False
    for source in session.settings.sources:
        try:
            listing = list_source(source, session.store(source), selection)
            listed_any = listed_any or bool(listing.days or listing.strays)
            surveyor.add(source, listing)
        except BrinkError as error:
            listed_any = True
            surveyor.found.problems.append(problem(session, source, None, None, str(error)))
    if selection.tenants and not selection.is_dated and not listed_any:
        raise BrinkError(f"No source has a file for the tenant {', '.join(selection.tenants)}.")
    return surveyor.found


class _Surveyor:
    def __init__(
        self, session: Session, selection: Selection, full: bool, accept_removals: bool
    ) -> None:
        ledger = session.ledger
        self.session = session
        self.selection = selection
        self.full = full
        self.accept_removals = accept_removals
        # Read before any listing, so that a snapshot which commits unopposed is the newer one.
        self.found = Survey(ledger.days(selection))
        self.seen: dict[DayKey, dict[str, Seen]] = {}
        for tenant_id, day, key, *identity in ledger.warehouse.query(f"""
            select tenant_id, business_date, source_key, etag, stamp, row_number() over (
                partition by tenant_id, business_date order by last_modified desc, source_key desc
            ) = 1
            from {ledger.table(File)}
            where {ledger.within(selection)}
                and batch_id || cast(business_date as varchar) in (
                    select seen_batch_id || cast(business_date as varchar) from {ledger.table(Day)}
                    where {ledger.within(selection)}
                )
        """):
            self.seen.setdefault((tenant_id, day), {})[key] = Seen(*identity)
        self.dismissed = {
            (found.tenant_id, found.business_date, found.fingerprint)
            for found in ledger.select(Problem, f"{ledger.ours} and is_dismissed")
        }
        self.claims: dict[DayKey, Source] = {}
        self.spellings = {
            tenant_id.lower(): tenant_id
            for (tenant_id,) in ledger.warehouse.query(
                f"select distinct tenant_id from {ledger.table(Day)} "
                f"where {ledger.ours} and state <> 'withdrawn'"
            )
        }

    def add(self, source: Source, listing: Listing) -> None:
        store, found = self.session.store(source), self.found
        found.ignored += listing.ignored
        is_everything = not (self.selection.is_dated or self.selection.tenants)
        if is_everything and not listing.days and not listing.strays:
            self._report(source, None, None, _nothing_there(source, store, listing))

        wanted: dict[DayKey, list[Listed]] = {}
        for key, files in sorted(self._identified(source, listing).items()):
            if self._is_wanted(source, key, files):
                wanted[key] = files
        for key, day in found.days.items():
            if key not in listing.days and day.state != "withdrawn" and self._owns(source, day):
                found.gone.append(key)
                found.vanished += map(store.uri, self.seen.get(key, ()))

        moved = moved_files(self.session.ledger, store, wanted)
        offences: dict[str | None, list[str]] = {}
        for stray in listing.strays:
            offence = f"{store.uri(stray.key)} {stray.cause}"
            offences.setdefault(stray.tenant_id, []).append(offence)
            advice = "Rename it, or add it to the source's `exclude` globs."
            self._report(source, stray.tenant_id, stray.day, f"{offence}. {advice}")

        takes: dict[str, Take] = {}
        for (tenant_id, when), files in wanted.items():
            if refusal := self._claim(source, (tenant_id, when)) or moved.get((tenant_id, when)):
                self._report(source, tenant_id, when, refusal, files)
            elif faults := object_fault(source, store, files):
                offences.setdefault(tenant_id, []).extend(faults)
                advice = (
                    "Fix it at the source, or set the source's `exclude` or `max_object_bytes`."
                )
                self._report(source, tenant_id, when, f"{some(faults)}. {advice}", files)
            else:
                takes.setdefault(tenant_id, Take(source, tenant_id, {})).days[when] = files

        for tenant_id, take in takes.items():
            if tenant_id not in offences:
                found.takes.append(take)
                continue
            for when, files in take.days.items():
                message = f"This tenant's snapshot failed, since {some(offences[tenant_id], 1)}."
                self._report(source, tenant_id, when, message, files)

    def _identified(self, source: Source, listing: Listing) -> dict[DayKey, list[Listed]]:
        """Fill in the ETags that a folder's listing lacks, hashing only files that were written."""
        store = self.session.store(source)
        unknown = []
        for key, files in listing.days.items():
            for place, listed in enumerate(files):
                if not listed.etag:
                    seen = self.seen.get(key, {}).get(listed.key)
                    if seen and seen.stamp == listed.stamp:
                        files[place] = listed._replace(etag=seen.etag)
                    else:
                        unknown.append((key, place, seen))

        def identify(listed: Listed) -> str:
            try:
                is_readable = 0 < listed.size <= source.size_limit
                return store.etag(listed) if is_readable else f"size-{listed.size}"
            except BrinkError:
                # The copy meets the same error, and fails this tenant alone.
                return "unreadable"

        pending = [listing.days[key][place] for key, place, _ in unknown]
        etags = in_threads(identify, pending, threads_for(pending, [store]))
        for (key, place, seen), listed, etag in zip(unknown, pending, etags, strict=True):
            listing.days[key][place] = listed._replace(etag=etag)
            if seen and seen.etag == etag and self._owns(source, self.found.days[key]):
                self.found.restamped[self.found.days[key].seen_batch_id, listed.key] = listed.stamp
        return listing.days

    def _is_wanted(self, source: Source, key: DayKey, files: list[Listed]) -> bool:
        if self.dismissed and (*key, _fingerprint(files)) in self.dismissed:
            return False
        day, seen = self.found.days.get(key), self.seen.get(key, {})
        if day is None or not self._owns(source, day):
            return True
        if any(listed.key not in seen or seen[listed.key].etag != listed.etag for listed in files):
            return True
        if day.state == "withdrawn":
            return False
        if len(files) < len(seen):
            if self.accept_removals or day.state in ("failed", "held"):
                return True
            missing = seen.keys() - {listed.key for listed in files}
            self.found.vanished += map(self.session.store(source).uri, sorted(missing))
        elif source.same_day == "latest_file":
            newest = max(files, key=lambda listed: (listed.modified, listed.key))
            if not seen[newest.key].is_newest:
                return True
        is_pinned = day.snapshot_batch_id != day.seen_batch_id
        return self.full and not is_pinned

    def _owns(self, source: Source, day: Day) -> bool:
        """A source is known by its folder and format, so that it may move to another URL."""
        if (source.folder, source.format) != (day.source_id, day.source_format):
            return False
        return source.url == day.source_url or self.session.source_of(day) is source

    def _claim(self, source: Source, key: DayKey) -> str | None:
        tenant_id = key[0]
        spelling = self.spellings.setdefault(tenant_id.lower(), tenant_id)
        if spelling != tenant_id:
            return (
                f"The tenant {tenant_id} differs from {spelling} only in letter case, so one store "
                "could be counted twice. Rename the file, or exclude it."
            )
        day = self.found.days.get(key)
        if day and day.state != "withdrawn" and not self._owns(source, day):
            owner = f"{day.source_id} ({day.source_format}, {day.source_url})"
        elif (first := self.claims.setdefault(key, source)) is not source:
            owner = f"{first.folder} ({first.format}, {first.url})"
        else:
            return None
        return (
            f"The source {source.folder} ({source.format}, {source.url}) claims a day that the "
            f"source {owner} owns. Exclude it from one of them, or withdraw the day to hand it over."
        )

    def _report(
        self,
        source: Source,
        tenant_id: str | None,
        day: date | None,
        message: str,
        files: Iterable[Listed] = (),
    ) -> None:
        found = problem(self.session, source, tenant_id, day, message, files)
        if (tenant_id, day, found.fingerprint) not in self.dismissed:
            self.found.problems.append(found)


def _fingerprint(files: Iterable[Listed]) -> str:
    identities = sorted((listed.key, listed.etag) for listed in files)
    return hashlib.sha256(ascii(identities).encode()).hexdigest() if identities else ""


def _nothing_there(source: Source, store: Store, listing: Listing) -> str:
    return (
        f"{store.uri(source.prefix)} has no eligible .{source.format} file "
        f"({listing.ignored:,} other objects ignored). Check the source's url, its format, its "
        "`exclude` globs, and the letter case of its folder."
    )
