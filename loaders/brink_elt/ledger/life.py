"""A tenant-day's life: its states, and the day that each event leaves. Nothing else sets them.

    new ── seen ──▶ pending ──▶ loaded, failed or held ── seen ──▶ pending ...

`withdrawn` can follow any state, and `restored` any that has a snapshot. A failed or held day
keeps the rows that it has.

Some files, such as one of zero bytes, are refused before any snapshot. That is kept in `refusal`
and not in the state: the day shows as failed, and has its old state again when the file is mended.
"""

from datetime import date

from ..settings import Source
from .records import Batch, Day

NEW, PENDING, LOADED = "new", "pending", "loaded"
FAILED, HELD, WITHDRAWN = "failed", "held", "withdrawn"

# A day's `cause` when it failed because its snapshot is lost, and not for what its files say.
DAMAGED = "damaged"
# A day's `decision`: what a person did about it. It lasts until the day's bytes change.
ACCEPTED, RESTORED, RENAMED = "accepted", "restored", "renamed"
# The start of the message of the batch that takes a renamed store's day out. The new id follows.
RENAMED_TO = "Renamed to "
# In `refused_files`: whichever files are refused next.
ANY_FILES = "*"
# The start of `refused_files` for a second source's claim. `withdraw` hands the day over to it.
CLAIM = "claim "


def is_pinned(day: Day) -> bool:
    """True for a day that was restored to other bytes than the source has."""
    return day.decision == RESTORED and day.snapshot_batch_id != day.seen_batch_id


def was_withdrawn_with_refused_files(day: Day) -> bool:
    return day.state == WITHDRAWN and not day.refusal and day.refused_files not in (None, ANY_FILES)


def new(company_id: str, tenant_id: str, when: date, source: Source) -> Day:
    return Day(company_id, tenant_id, when, source.folder, source.format, source.url, NEW)


def seen(day: Day, source: Source, snapshot_id: str, has_same_bytes: bool) -> Day:
    stands = has_same_bytes and not is_pinned(day)
    return _in_state(day, PENDING)._replace(
        source_id=source.folder,
        source_format=source.format,
        source_url=source.url,
        seen_batch_id=snapshot_id,
        snapshot_batch_id=snapshot_id,
        decision=day.decision if stands else None,
        refusal=None,
        refused_files=None,
    )


def answered(day: Day, today: date) -> Day:
    return day._replace(answered_on=max(today, day.answered_on or today))


def refused(day: Day, files: str, message: str) -> Day:
    """`files` is their fingerprint. A refusal that a person dismissed stays so for those files."""
    is_dismissed = day.refusal is None and day.refused_files in (files, ANY_FILES)
    return day._replace(refused_files=files, refusal=None if is_dismissed else message)


def no_longer_refused(day: Day) -> Day:
    return day._replace(refusal=None, refused_files=None)


def cannot_be_retaken(day: Day) -> Day:
    """Its snapshot is damaged, and the source no longer has its files."""
    return day._replace(cause=None)


def landed(day: Day, batch: Batch) -> Day:
    return _read(day, batch, LOADED)._replace(current_batch_id=batch.batch_id)


def failed(day: Day, batch: Batch, cause: str | None) -> Day:
    return _read(day, batch, FAILED)._replace(cause=cause)


def held(day: Day, batch: Batch, reason: str, rival_batch_id: str | None) -> Day:
    return _read(day, batch, HELD)._replace(cause=reason, rival_batch_id=rival_batch_id)


def taken_back(day: Day, message: str, rival_batch_id: str) -> Day:
    """A day that this run landed is held after all, since a later file of the run has its orders."""
    taken = _in_state(day, HELD, message)
    return taken._replace(current_batch_id=None, cause="duplicate", rival_batch_id=rival_batch_id)


def lost(day: Day, batch: Batch) -> Day:
    """The current batch had to land anew, and its snapshot no longer gives its rows."""
    return _in_state(day, FAILED, batch.message)._replace(current_batch_id=None, cause=DAMAGED)


def accepted(day: Day, batch: Batch) -> Day:
    return landed(day, batch)._replace(decision=ACCEPTED)


def restored(day: Day, batch: Batch) -> Day:
    return landed(day, batch)._replace(decision=RESTORED, refusal=None)


def withdrawn(day: Day, batch: Batch) -> Day:
    if (day.refused_files or "").startswith(CLAIM):
        day = no_longer_refused(day)
    return _in_state(day, WITHDRAWN, batch.message)._replace(
        current_batch_id=None, last_batch_id=batch.batch_id, decision=None, refusal=None
    )


def renamed_away(day: Day, batch: Batch) -> Day:
    return withdrawn(day, batch)._replace(decision=RENAMED)


def renamed(day: Day, tenant_id: str, ids: dict[str, str], revision: int) -> Day:
    """The same day under another store. `ids` maps its snapshots and its batch to their copies."""
    return day._replace(
        tenant_id=tenant_id,
        seen_batch_id=ids.get(day.seen_batch_id, ""),
        snapshot_batch_id=ids.get(day.snapshot_batch_id, ""),
        current_batch_id=ids.get(day.current_batch_id or ""),
        revision=revision,
    )


def treated(day: Day, batch: Batch) -> Day:
    """The day's rows have landed again with less in them. That settles no failure or hold."""
    return (
        landed(day, batch) if day.state == LOADED else day._replace(current_batch_id=batch.batch_id)
    )


def snapshot_treated(day: Day, snapshot_id: str) -> Day:
    """A held day's snapshot has given way to a copy without personal data."""
    return day._replace(snapshot_batch_id=snapshot_id)


def reworded(day: Day, message: str) -> Day:
    return day._replace(message=message)


def _read(day: Day, batch: Batch, state: str) -> Day:
    return _in_state(day, state, None if state == LOADED else batch.message)._replace(
        snapshot_batch_id=batch.upstream_batch_id or "",
        last_batch_id=batch.batch_id,
        reader_signature=batch.reader_signature,
    )


def _in_state(day: Day, state: str, message: str | None = None) -> Day:
    return day._replace(state=state, message=message, cause=None, rival_batch_id=None)
