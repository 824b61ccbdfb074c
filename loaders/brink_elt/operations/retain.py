"""Apply the retention policy: treat old days, then delete what still holds their personal data."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import groupby

from ..errors import BrinkError, SettingsError
from ..land.pieces import land, plan
from ..land.prepare import Job, read_file
from ..ledger import inventory as metadata
from ..ledger.records import EXTRACT_RAW, Batch, Cutoff, Day, File, now
from ..parallel import in_processes
from ..progress import progress
from ..reader import Treatment, Unreadable
from ..result import Failure
from ..selection import DayKey, Selection
from ..session import Session
from ..snapshot import take as snapshot
from ..storage import keys, open_store

# Where other loaders may be at work, unfinished work counts as abandoned only after this long.
_ABANDONED_AFTER = timedelta(hours=24)


@dataclass(frozen=True)
class RetentionPlan:
    """`cutoff` is the first business date that keeps its personal data."""

    cutoff: date | None
    tenant_days: int
    snapshot_objects: int
    landed_rows: int
    failed_files: int
    receipts: int
    abandoned_batches: int
    temporary_files: int


def retain(session: Session, older_than_days: int | None, apply: bool) -> RetentionPlan:
    ledger, workspace, policy = session.ledger, session.workspace, session.settings.retention
    days = policy.personal_data_days if older_than_days is None else older_than_days
    stored = ledger.cutoff()
    if days is None and policy.receipt_days is None and stored is None:
        raise SettingsError(
            "There is no retention policy. Set retention.personal_data_days, "
            "or pass --older-than-days."
        )
    asked = None if days is None else now().date() - timedelta(days=days)
    cutoff = max(filter(None, (asked, stored)), default=None)
    old = Selection(end=cutoff - timedelta(days=1)) if cutoff else Selection.of([])

    untreated = ledger.select(File, f"{ledger.within(old)} and retention is null")
    due = {file.key for file in untreated}
    [(landed_rows,)] = ledger.warehouse.query(
        f"select count(*) from {ledger.orders} where {ledger.within(old)} and batch_id in ("
        f"select batch_id from {ledger.table(Batch)} where {_untreated_batches(session, old)})"
    )
    receipts = _old_receipts(session, days)
    abandoned, temporary = _abandoned(session)
    found = RetentionPlan(
        cutoff,
        len(due),
        len(untreated),
        landed_rows,
        len(_failed_files(session, old)),
        len(receipts),
        len(abandoned),
        len(temporary),
    )
    if not apply:
        return found

    if cutoff and (cutoff != stored or due):
        record = Cutoff(ledger.company_id, cutoff, now(), session.requested_by)
        ledger.commit(lambda: ledger.insert([record]))
    if due:
        pending = ledger.days(old, "state = 'pending'").values()
        land(session, plan(session, [(day, day.snapshot_batch_id) for day in pending]))
        _treat(session, old)
        _purge(session, old)
    workspace.delete([*_failed_files(session, old), *receipts, *temporary])
    for batch in abandoned:
        workspace.delete_under(metadata.keys_of(batch).batch_prefix)
    if abandoned:
        cleared = ledger.among(batch.batch_id for batch in abandoned)
        ledger.commit(lambda: ledger.update(Batch, cleared, status="failed", checkpoint="cleared"))
    return found


def _untreated_batches(session: Session, old: Selection) -> str:
    """A condition for the old days' batches that landed from a snapshot of the source itself."""
    ledger = session.ledger
    return (
        f"{ledger.within(old)} and load_seq is not null and upstream_batch_id not in ("
        f"select batch_id from {ledger.table(File)} where retention = 'treated')"
    )


def _treat(session: Session, old: Selection) -> None:
    """Write a treated snapshot of each old day's current batch, and land it in that batch's place."""
    ledger, workspace = session.ledger, session.workspace
    days = ledger.days(old)
    current = ledger.select(Batch, f"{_untreated_batches(session, old)} and is_current")
    reads = plan(session, [(days[batch.key], batch.upstream_batch_id or "") for batch in current])
    if not reads:
        return

    def owner(job: Job) -> tuple[str, str, str]:
        return job.day.tenant_id, job.source.folder, job.source.format

    batches = {
        key: session.new_batch(EXTRACT_RAW, key[0], None, job.source)
        for key, job in {owner(job): job for job in reads}.items()
    }
    reads = [replace(job, batch=batches[owner(job)], is_retention=True) for job in reads]
    reads.sort(key=owner)
    ledger.commit(lambda: ledger.insert(list(batches.values())))

    treated: list[tuple[Day, str]] = []
    written = in_processes(_write_treated, reads, lambda j: j.size, session.settings.workers, 1)
    finished, all_files = [], []
    with progress("Treating tenant-days", len(reads)) as advance:
        for key, outcomes in groupby(zip(reads, written, strict=True), lambda pair: owner(pair[0])):
            files: list[File] = []
            for job, outcome in outcomes:
                advance(1)
                if isinstance(outcome, str):
                    message = f"This day could not be treated, so it is kept as it is: {outcome}."
                    session.result.failures.append(Failure(*job.day.key, "failed", message))
                else:
                    files += outcome
                    treated.append((job.day, job.batch.batch_id))
            if files:
                metadata.write(workspace, batches[key], files, workspace.threads)
                finished.append(snapshot.finish(session, batches[key], files))
                all_files += files

    def record() -> None:
        ledger.save_batches(finished)
        ledger.insert(all_files)

    ledger.commit(record)
    land(session, [replace(job, is_retention=True) for job in plan(session, treated)])


def _write_treated(job: Job) -> list[File] | str:
    """One treated object for each original, so that the day merges exactly as it did."""
    workspace, names = open_store(job.workspace_url), metadata.keys_of(job.batch)
    job = replace(job, treatment=Treatment("drop"))
    newest = max(job.files, key=lambda file: (file.last_modified, file.source_key))
    files = []
    for file in job.files if job.source.same_day == "merge" else [newest]:
        try:
            orders = read_file(workspace, job, file)
            for order in orders:
                if order.faults:
                    raise Unreadable(f"has an order whose {order.faults[0].member} cannot be read")
            payloads = b",".join(order.payload for order in orders)
            key = f"{names.object(file.business_date, file.source_key)}.treated.json"
            data = b'{"Message":null,"ResultCode":0,"Orders":[%b]}' % payloads
            etag = workspace.write(key, data)
        except Unreadable as error:
            return f"{file.source_uri} {error}"
        except BrinkError as error:
            return str(error)
        files.append(
            file._replace(
                batch_id=job.batch.batch_id,
                size_bytes=len(data),
                snapshot_key=key,
                snapshot_etag=etag,
                retention="treated",
            )
        )
    return files


def _purge(session: Session, old: Selection) -> None:
    """Delete the originals of every old day whose current batch, if it has one, is treated."""
    ledger, workspace = session.ledger, session.workspace
    kept: set[DayKey] = {
        batch.key
        for batch in ledger.select(Batch, f"{_untreated_batches(session, old)} and is_current")
    } | set(ledger.days(old, "state = 'pending'"))
    untreated = ledger.select(File, f"{ledger.within(old)} and retention is null")
    files = [file for file in untreated if file.key not in kept]
    snapshots = ledger.batches(file.batch_id for file in files)
    workspace.delete(file.snapshot_key for file in files)
    workspace.delete(
        {metadata.keys_of(snapshots[file.batch_id]).manifest(file.business_date) for file in files}
    )
    purged = f"{ledger.within(old)} and not ({ledger.within(Selection.of(kept))})" if kept else ""
    purged = purged or ledger.within(old)

    def record() -> None:
        ledger.warehouse.query(
            f"delete from {ledger.orders} where {purged} and batch_id in (select batch_id from "
            f"{ledger.table(Batch)} where {_untreated_batches(session, old)} and not is_current)"
        )
        originals = f"{purged} and retention is null and {ledger.among(snapshots)}"
        ledger.update(File, originals, retention="purged")

    ledger.commit(record)
    in_use = ledger.warehouse.query(
        f"select distinct batch_id from {ledger.table(File)} "
        f"where {ledger.among(snapshots)} and retention is null"
    )
    for batch_id in snapshots.keys() - {batch_id for (batch_id,) in in_use}:
        workspace.delete_under(metadata.keys_of(snapshots[batch_id]).batch_prefix)


def _failed_files(session: Session, old: Selection) -> list[str]:
    listing = session.workspace.list(keys.records("failed", session.settings.company_id))
    return [f.key for f in listing if (day := keys.day_of_record(f.key)) and old.has(*day)]


def _old_receipts(session: Session, personal_data_days: int | None) -> list[str]:
    """Receipts and summaries age by their business date, like the data that they describe."""
    days = session.settings.retention.receipt_days
    days = personal_data_days if days is None else days
    if days is None:
        return []
    first_kept = now().date() - timedelta(days=days)
    return [
        listed.key
        for area in ("summary", "completed")
        for listed in session.workspace.list(keys.records(area, session.settings.company_id))
        if (day := keys.day_of_record(listed.key)) and day[1] < first_kept
    ]


def _abandoned(session: Session) -> tuple[list[Batch], list[str]]:
    ledger = session.ledger
    before = now() if ledger.warehouse.is_exclusive else now() - _ABANDONED_AFTER
    unfinished = ledger.select(
        Batch,
        f"{ledger.ours} and pipeline_stage = '{EXTRACT_RAW}' and status <> 'succeeded' "
        "and checkpoint <> 'cleared'",
    )
    return (
        [batch for batch in unfinished if batch.status == "failed" or batch.started_at < before],
        [listed.key for listed in session.workspace.list(keys.TMP) if listed.modified < before],
    )
