"""Apply the retention policy: treat old days, then delete what still holds their personal data."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from itertools import groupby

from ..errors import BrinkError, SettingsError
from ..land.jobs import Job, plan, plan_again
from ..land.pieces import land, land_waiting
from ..land.prepare import read_file
from ..ledger import inventory, landing, life
from ..ledger.records import EXTRACT_RAW, Batch, Cutoff, File, now
from ..parallel import in_processes, in_threads
from ..progress import progress
from ..reader import Unreadable
from ..selection import Selection
from ..session import Session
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
    cutoff = max(filter(None, (_days_ago(days), stored)), default=None)
    old = _before(cutoff)
    originals = ledger.select(File, old, retention=None)
    # Receipts and summaries age by their business date, like the data that they describe.
    past_receipts = _before(_days_ago(days if policy.receipt_days is None else policy.receipt_days))
    receipts = [
        k for area in ("summary", "completed") for k in _records(session, area, past_receipts)
    ]
    abandoned, temporary = _abandoned(session)
    found = RetentionPlan(
        cutoff,
        len({file.key for file in originals}),
        len(originals),
        landing.count_orders(ledger, _untreated(session, old)),
        len(_records(session, "failed", old)),
        len(receipts),
        len(abandoned),
        len(temporary),
    )
    if not apply:
        return found

    if cutoff and (cutoff != stored or originals):
        record = Cutoff(ledger.company_id, cutoff, now(), session.requested_by)
        ledger.commit(lambda: ledger.insert([record]))
    land_waiting(session, old)
    _treat(session, old)
    _purge(session, old)
    workspace.delete([*receipts, *temporary])
    for batch in abandoned:
        workspace.delete_under(inventory.keys_of(batch).batch_prefix)
    if ids := [batch.batch_id for batch in abandoned]:
        cleared = {"status": "failed", "checkpoint": "cleared"}
        ledger.commit(lambda: ledger.update(Batch, cleared, batch_id=ids))
    return found


def _days_ago(days: int | None) -> date | None:
    return None if days is None else now().date() - timedelta(days=days)


def _before(first_kept: date | None) -> Selection:
    return Selection(end=first_kept - timedelta(days=1)) if first_kept else Selection.of([])


def _untreated(session: Session, old: Selection) -> list[Batch]:
    """The old days' batches that landed from a snapshot of the source itself."""
    originals = session.ledger.select(File, old, retention=None)
    snapshots = {file.batch_id for file in originals}
    places = {(file.batch_id, file.business_date) for file in originals}
    batches = session.ledger.select(Batch, old, upstream_batch_id=snapshots)
    return [batch for batch in batches if batch.load_seq is not None and batch.origin in places]


def _treat(session: Session, old: Selection) -> None:
    """Write a treated snapshot of each old day's current batch, and land it in that batch's place."""
    ledger, workspace = session.ledger, session.workspace
    reads = plan_again(session, [b for b in _untreated(session, old) if b.is_current], "treat")
    if not reads:
        return

    def owner(job: Job) -> tuple[str, str, str]:
        return job.day.tenant_id, job.source.folder, job.source.format

    batches = {
        key: session.new_batch(key[0], None, *job.source.identity)
        for key, job in {owner(job): job for job in reads}.items()
    }
    reads = sorted((replace(job, batch=batches[owner(job)]) for job in reads), key=owner)
    ledger.commit(lambda: ledger.insert(list(batches.values())))

    written = in_processes(_write_treated, reads, lambda j: j.size, session.settings.workers, 1)
    treated, finished, all_files = [], [], []
    with progress("Treating tenant-days", len(reads)) as advance:
        for key, outcomes in groupby(zip(reads, written, strict=True), lambda pair: owner(pair[0])):
            files: list[File] = []
            for job, outcome in outcomes:
                advance(1)
                if isinstance(outcome, str):
                    message = f"This day could not be treated, so it is kept as it is: {outcome}."
                    session.result.error(message, job.day.key)
                else:
                    files += outcome
                    treated.append((job.day, job.batch.batch_id))
            if files:
                finished.append(inventory.write(workspace, batches[key], files, workspace.threads))
                all_files += files

    def record() -> None:
        ledger.save_batches(finished)
        ledger.insert(all_files)

    ledger.commit(record)
    land(session, plan(session, treated, "treat"))


def _write_treated(job: Job) -> list[File] | str:
    """One treated object for each original, so that the day merges exactly as it did."""
    workspace, names = open_store(job.workspace_url), inventory.keys_of(job.batch)
    files = []
    for file in job.files:
        try:
            orders = read_file(workspace, job, file)
            for order in orders:
                if order.faults:
                    raise Unreadable(f"has an order whose {order.faults[0].member} cannot be read")
            payloads = b",".join(order.payload for order in orders)
            key = f"{names.object(file.business_date, file.source_key)}{keys.TREATED}"
            data = b'{"Message":null,"ResultCode":0,"Orders":[%b]}' % payloads
            copy = file._replace(snapshot_key=key, snapshot_etag=workspace.write(key, data))
        except Unreadable as error:
            return f"{file.source_uri} {error}"
        except BrinkError as error:
            return str(error)
        files.append(
            copy._replace(
                batch_id=job.batch.batch_id, size_bytes=len(data), retention="treated", sha256=None
            )
        )
    return files


def _purge(session: Session, old: Selection) -> None:
    """Delete the originals of every old day whose current batch, if it has one, is treated."""
    ledger, workspace = session.ledger, session.workspace
    landed = _untreated(session, old)
    kept = {batch.key for batch in landed if batch.is_current}
    kept |= ledger.days(old, state=life.PENDING).keys()
    files = [file for file in ledger.select(File, old, retention=None) if file.key not in kept]
    # With its hash, a file that is uploaded again is still known for the same.
    hashes = in_threads(partial(inventory.sha256_of, workspace), files, workspace.threads)
    files = [file._replace(sha256=found) for file, found in zip(files, hashes, strict=True)]
    snapshots = ledger.batches(file.batch_id for file in files)
    names = {batch_id: inventory.keys_of(batch) for batch_id, batch in snapshots.items()}
    workspace.delete(_records(session, "failed", old))
    workspace.delete(file.snapshot_key for file in files)
    workspace.delete({names[file.batch_id].manifest(file.business_date) for file in files})

    def record() -> None:
        landing.delete_orders(ledger, [batch for batch in landed if batch.key not in kept])
        ledger.change_files(file._replace(retention="purged") for file in files)

    if files:
        ledger.commit(record)
    in_use = {file.batch_id for file in ledger.select(File, batch_id=list(names), retention=None)}
    for batch_id in names.keys() - in_use:
        workspace.delete_under(names[batch_id].batch_prefix)


def _records(session: Session, area: str, selection: Selection) -> list[str]:
    listing = session.workspace.list(keys.records(area, session.settings.company_id))
    return [f.key for f in listing if (day := keys.day_of_record(f.key)) and selection.has(*day)]


def _abandoned(session: Session) -> tuple[list[Batch], list[str]]:
    ledger = session.ledger
    before = now() if ledger.warehouse.is_exclusive else now() - _ABANDONED_AFTER
    snapshots = ledger.select(Batch, pipeline_stage=EXTRACT_RAW, status=["running", "failed"])
    unfinished = [batch for batch in snapshots if batch.checkpoint != "cleared"]
    return (
        [batch for batch in unfinished if batch.status == "failed" or batch.started_at < before],
        [listed.key for listed in session.workspace.list(keys.TMP) if listed.modified < before],
    )
