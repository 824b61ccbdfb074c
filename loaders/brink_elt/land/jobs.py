"""Plan the landing of tenant-days: which files to read for each, how, and why."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from ..ledger import holds, life, queries
from ..ledger.records import Batch, Day, File, FileResult
from ..reader import PARSER_VERSION, Treatment
from ..selection import Selection
from ..session import Session
from ..settings import Source, Tenant

# `treat` lands a day's current orders as a new batch, with less personal data in them. `replay`
# lands a batch that the ledger has as current without its orders, as `rename` and `recover` leave it.
Purpose = Literal["load", "accept", "restore", "treat", "replay"]


@dataclass(frozen=True)
class Job:
    """One normalize_load batch to land. `day` is the tenant-day as it stood when this was planned."""

    day: Day
    batch: Batch
    files: list[File]
    source: Source
    treatment: Treatment
    workspace_url: str
    purpose: Purpose
    # The holds that do not apply, and whether the store had rows before this run.
    waived: Collection[str]
    is_known: bool

    @property
    def size(self) -> int:
        # JSON shrinks about tenfold under gzip.
        return sum(file.size_bytes * (10 if file.is_gzip else 1) for file in self.files)

    @property
    def read_files(self) -> list[File]:
        """The files that count, the oldest first."""
        by_age = sorted(self.files, key=lambda file: (file.last_modified, file.source_key))
        return by_age if self.source.same_day == "merge" or self.is_repeat else by_age[-1:]

    @property
    def is_repeat(self) -> bool:
        """True when these orders were let in before, and so are not judged again."""
        return self.purpose in ("treat", "replay")


def plan(
    session: Session,
    wanted: Iterable[tuple[Day, str | None]],
    purpose: Purpose = "load",
    waived: Collection[str] = (),
) -> list[Job]:
    """A job for each tenant-day and the snapshot to take it from: known stores first, by date."""
    if not (wanted := list(wanted)):
        return []
    ledger = session.ledger
    known = queries.tenants_with_rows(ledger, session.earlier_seq)
    wanted.sort(key=lambda pair: (pair[0].tenant_id not in known, *pair[0].key[::-1]))
    stores = {name: session.settings.tenant(name) for name in {day.tenant_id for day, _ in wanted}}
    files = ledger.files((snapshot_id, day.business_date) for day, snapshot_id in wanted)
    attempts = ledger.batches(day.last_batch_id for day, _ in wanted)
    cutoff, treatment = ledger.cutoff(), session.treatment()

    jobs = []
    for day, snapshot_id in wanted:
        source, last = session.source_of(day), attempts.get(day.last_batch_id or "")
        is_rerun = last and (last.upstream_batch_id == snapshot_id or last.status != "succeeded")
        is_old = cutoff is not None and day.business_date < cutoff
        batch = session.new_batch(*day.key, *source.identity)._replace(
            upstream_batch_id=snapshot_id,
            rerun_of_batch_id=day.last_batch_id if is_rerun else None,
            reader_signature=signature(session, day),
            landing_mode="direct" if source.landing == "direct" and not is_old else "prepared",
        )
        reading = (source, Treatment("drop") if is_old else treatment, session.settings.workspace)
        exempt = {*waived, *_exemptions(day, stores[day.tenant_id], purpose)}
        jobs.append(
            Job(day, batch, files[batch.origin], *reading, purpose, exempt, day.tenant_id in known)
        )
    return jobs


def plan_again(session: Session, batches: Sequence[Batch], purpose: Purpose) -> list[Job]:
    """Jobs that read the files which these batches read, whatever the settings say by now."""
    if not batches:
        return []
    ledger = session.ledger
    by_day = {batch.key: batch for batch in batches}
    prepared = [batch.batch_id for batch in batches if batch.landing_mode != "direct"]
    skipped = ledger.select(FileResult, batch_id=prepared, orders_read=None)
    unread = {(result.batch_id, result.source_key) for result in skipped}
    days = ledger.days(Selection.of(by_day)).values()
    jobs = []
    for job in plan(session, ((day, by_day[day.key].upstream_batch_id) for day in days), purpose):
        earlier = by_day[job.day.key]
        files = [file for file in job.files if (earlier.batch_id, file.source_key) not in unread]
        mode = job.batch.landing_mode if earlier.landing_mode == "direct" else "prepared"
        batch = earlier if purpose == "replay" else job.batch
        jobs.append(replace(job, files=files, batch=batch._replace(landing_mode=mode)))
    return jobs


def signature(session: Session, day: Day) -> str:
    """The settings that decide a day's fate. A failed or held one is read again when they change."""
    source = session.source_of(day)
    reading = (source.same_day, source.allow_other_business_dates, source.max_object_bytes)
    is_closed = day.business_date in session.settings.tenant(day.tenant_id).closed_dates
    text = repr((PARSER_VERSION, source.landing == "direct", *reading, is_closed))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _exemptions(day: Day, store: Tenant, purpose: Purpose) -> Collection[str]:
    if purpose in ("treat", "replay"):
        return holds.REASONS
    if day.decision in (life.ACCEPTED, life.RESTORED):
        return holds.ACCEPTABLE
    today = datetime.now(ZoneInfo(store.time_zone) if store.time_zone else None).date()
    may_be_small = day.business_date >= today or day.business_date in store.closed_dates
    return (holds.TOO_SMALL,) * may_be_small
