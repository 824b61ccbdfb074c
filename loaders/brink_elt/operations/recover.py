"""`recover`: pair this warehouse with the workspace, and bring the two level. It needs no source.

Each step works from what is stored, so the command can be killed and run again.
"""

from collections.abc import Sequence
from datetime import timedelta

from ..errors import BrinkError
from ..land.jobs import plan
from ..land.pieces import land
from ..ledger import inventory, life, pairing, rebuild, relocation
from ..ledger.records import EXTRACT_RAW, Batch, Cutoff, File, Pair, now
from ..names.refresh import settle_names
from ..parallel import in_threads
from ..project import tables
from ..selection import EVERYTHING, DayKey, Selection
from ..session import Session
from ..storage import Listed, keys
from .treatment import before, records, treat_old_days

Snapshot = tuple[Batch, list[File]]


def recover(session: Session) -> None:
    ledger, workspace = session.ledger, session.workspace
    session.treatment()
    if not pairing.is_in_use(workspace, ledger.company_id) and not ledger.select(Batch):
        raise BrinkError(
            f"{workspace.url} has no data of the company {ledger.company_id}, so there is nothing "
            "to recover. Check the settings `workspace` and `company_id`."
        )
    rebuild.pair_with(ledger, workspace)
    pairing.attach(ledger, workspace)
    stored = {listed.key: listed for listed in workspace.list(keys.raw(ledger.company_id))}
    _account_for_snapshots(session, stored)
    _account_for_parquet(session)
    relocation.follow(ledger, workspace)
    _land_pending(session)
    _adopt(session, stored)
    treat_old_days(session, EVERYTHING)
    settle_names(session)
    workspace.delete(records(session, "failed", before(ledger.cutoff())))
    ledger.note(lambda: ledger.update(Pair, {"is_recovering": False}))


def _land_pending(session: Session) -> None:
    pending = session.ledger.days(EVERYTHING, state=life.PENDING).values()
    land(session, plan(session, ((day, day.snapshot_batch_id) for day in pending)))


def _account_for_snapshots(session: Session, stored: dict[str, Listed]) -> None:
    """Note the objects that are lost, or are back. An old copy may have some that `retain` deleted."""
    ledger = session.ledger
    files = ledger.select(File)
    session.workspace.delete(
        [f.snapshot_key for f in files if f.retention == "purged" and f.snapshot_key in stored]
    )
    changed = [found for file in files if (found := _as_stored(file, stored)) != file]
    if changed:
        ledger.commit(lambda: ledger.change_files(changed))
    if lost := sum(file.retention == "lost" for file in changed):
        session.result.notes.append(
            f"The workspace lacks {lost:,} snapshot files. `brink-elt run` takes those again that "
            "the source still has."
        )


def _as_stored(file: File, stored: dict[str, Listed]) -> File:
    if file.retention == "purged":
        return file
    if getattr(stored.get(file.snapshot_key), "size", 0) != file.size_bytes:
        return file._replace(retention="lost")
    return file._replace(retention="treated" if file.snapshot_key.endswith(keys.TREATED) else None)


def _account_for_parquet(session: Session) -> None:
    """Have every day exported again whose files are not exactly those of its current batch."""
    ledger, workspace = session.ledger, session.workspace
    batches = {batch.batch_id: batch for batch in ledger.select(Batch) if batch.business_date}
    stored: dict[DayKey | None, set[str]] = {}
    for listed in workspace.list(keys.records("load", ledger.company_id)):
        stored.setdefault(keys.day_of_export(listed.key), set()).add(listed.key)
    stored.pop(None, None)

    def expected(batch: Batch) -> set[str]:
        tenant_id, when = batch.key
        parquet = (
            keys.parquet(batch.company_id, tenant_id, t, when, batch.batch_id)
            for t in tables("staging")
        )
        return {keys.pointer(batch.company_id, *batch.key), *parquet}

    whole = {b.key for b in batches.values() if b.is_current and stored.get(b.key) == expected(b)}
    untidy = [key for day, found in stored.items() if day not in whole for key in found]
    # Delete the files of replaced batches. The pointers go first, so that none leads to a gap.
    workspace.delete(sorted(untidy, key=keys.is_pointer, reverse=True))
    current = [batch for batch in batches.values() if batch.is_current]

    def note() -> None:
        redo = [batch.batch_id for batch in current if batch.key not in whole]
        ledger.update(Batch, {"checkpoint": "tested"}, batch_id=redo, checkpoint="exported")
        written = [batch.batch_id for batch in current if batch.key in whole]
        ledger.update(Batch, {"export_status": "started"}, batch_id=written, export_status=None)

    ledger.note(note)


def _adopt(session: Session, stored: dict[str, Listed]) -> None:
    """Take in the snapshots that no journal names, as in a workspace of format 1, oldest first."""
    ledger, workspace = session.ledger, session.workspace
    known = {batch.batch_id for batch in ledger.select(Batch, pipeline_stage=EXTRACT_RAW)}
    unknown = {key: found for key in stored if (found := keys.batch_of(key)) and found not in known}
    indexes = [key for key in unknown if key.endswith(f"/{keys.INDEX}")]
    complete = {unknown[key] for key in indexes}
    workspace.delete([key for key, batch_id in unknown.items() if batch_id not in complete])

    def read(index: str) -> Snapshot:
        template = session.new_batch("", None, "", "json")
        batch, files = inventory.read(
            workspace, index.removesuffix(keys.INDEX) + keys.INVENTORY, template
        )
        return batch, [_as_stored(file, stored) for file in files]

    wave: list[Snapshot] = []
    days: set[DayKey] = set()
    for batch, files in sorted(in_threads(read, indexes, workspace.threads)):
        # A day's versions land in turn, so that the holds judge each against the one before.
        if not days.isdisjoint(file.key for file in files):
            _land_wave(session, wave)
            wave, days = [], set()
        wave.append((batch, files))
        days |= {file.key for file in files}
    if wave:
        _land_wave(session, wave)


def _land_wave(session: Session, wave: Sequence[Snapshot]) -> None:
    ledger = session.ledger
    files = [file for _, found in wave for file in found]
    treated = [file.business_date for file in files if file.retention == "treated"]
    contents: dict[DayKey, list[File]] = {}
    for file in files:
        contents.setdefault(file.key, []).append(file)
    batches = {batch.batch_id: batch for batch, _ in wave}

    def commit() -> None:
        known = ledger.days(Selection.of(contents))
        seen, days = ledger.files(day.seen for day in known.values()), []
        for key, found in contents.items():
            batch = batches[found[0].batch_id]
            source = session.source_named(batch.source_id, batch.format, "")
            day = known.get(key) or life.new(ledger.company_id, *key, source)
            is_same = {f.etag for f in found} == {f.etag for f in seen.get(day.seen, ())}
            if (
                batch.batch_id > day.seen_batch_id
                and not is_same
                and all(f.is_stored for f in found)
            ):
                days.append(life.seen(day, source, batch.batch_id, has_same_bytes=False))
        if treated:
            first_kept = max(treated) + timedelta(days=1)
            ledger.insert([Cutoff(ledger.company_id, first_kept, now(), session.requested_by)])
        ledger.insert(list(batches.values()))
        ledger.insert(files)
        ledger.save_days(days)

    ledger.commit(commit)
    relocation.follow(ledger, session.workspace)
    _land_pending(session)
