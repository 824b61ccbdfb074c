"""Take the personal data out of the days before the retention cut-off, wherever it is stored."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby

from ..errors import BrinkError
from ..land.jobs import Job, plan, plan_again
from ..land.pieces import land
from ..land.prepare import read_file
from ..ledger import elsewhere, inventory, landing, life
from ..ledger.records import Batch, File
from ..parallel import in_processes, in_threads
from ..progress import progress
from ..reader import Unreadable
from ..selection import DayKey, Selection
from ..session import Session
from ..storage import keys, open_store


def treat_old_days(session: Session, selection: Selection) -> None:
    """Land a treated copy of each old day's rows, then delete the originals."""
    ledger = session.ledger
    old = before(ledger.cutoff())
    if not (due := {file.key for file in originals(session, old) if selection.has(*file.key)}):
        return
    old = Selection.of(due)
    current = [batch for batch in untreated(session, old) if batch.is_current]
    treated = _write_snapshots(session, plan_again(session, current, "treat"))
    days = ledger.days(old)
    land(session, plan(session, ((days[key], found) for key, found in treated.items()), "treat"))

    # A held day needs a snapshot for `accept` to land.
    held = ledger.days(old, state=life.HELD).values()
    snapshots = {(file.batch_id, file.key) for file in originals(session, old) if file.is_stored}
    waiting = [(d, d.snapshot_batch_id) for d in held if (d.snapshot_batch_id, d.key) in snapshots]
    jobs = [replace(job, files=job.read_files) for job in plan(session, waiting)]
    if treated := _write_snapshots(session, jobs):

        def point() -> None:
            fresh = ledger.days(Selection.of(treated))
            same = [job.day for job in jobs if fresh.get(job.day.key) == job.day]
            ledger.save_days([life.snapshot_treated(day, treated[day.key]) for day in same])

        ledger.commit(point)
    _purge(session, old)


def before(first_kept: date | None) -> Selection:
    return Selection(end=first_kept - timedelta(days=1)) if first_kept else Selection.of([])


def originals(session: Session, old: Selection) -> list[File]:
    """The snapshot files that are not yet treated. A lost one counts, since its rows may be in landing."""
    files = session.ledger.select(File, old, retention=[None, "lost"]) if old.end else []
    return [file for file in files if not file.snapshot_key.endswith(keys.TREATED)]


def untreated(session: Session, old: Selection) -> list[Batch]:
    """The batches that landed from such files."""
    places = {(file.batch_id, file.business_date) for file in originals(session, old)}
    batches = session.ledger.select(Batch, old, upstream_batch_id={place[0] for place in places})
    return [batch for batch in batches if batch.load_seq is not None and batch.origin in places]


def records(session: Session, area: str, selection: Selection) -> list[str]:
    listing = session.workspace.list(keys.records(area, session.settings.company_id))
    return [f.key for f in listing if (day := keys.day_of_record(f.key)) and selection.has(*day)]


def _write_snapshots(session: Session, jobs: Sequence[Job]) -> dict[DayKey, str]:
    """Write a treated snapshot of these jobs' files for each store. Returns its id for each day."""
    ledger, workspace = session.ledger, session.workspace
    if not jobs:
        return {}

    def owner(job: Job) -> tuple[str, str, str]:
        return job.day.tenant_id, *job.source.identity

    batches = {key: session.new_batch(key[0], None, *key[1:]) for key in set(map(owner, jobs))}
    jobs = sorted((replace(job, batch=batches[owner(job)]) for job in jobs), key=owner)
    ledger.commit(lambda: ledger.insert(list(batches.values())))

    written = in_processes(_write_treated, jobs, lambda j: j.size, session.settings.workers, 1)
    finished, all_files = [], []
    with progress("Treating tenant-days", len(jobs)) as advance:
        for key, outcomes in groupby(zip(jobs, written, strict=True), lambda pair: owner(pair[0])):
            files: list[File] = []
            for job, outcome in outcomes:
                advance(1)
                if isinstance(outcome, str):
                    message = (
                        f"This day could not be treated, and is kept as it is: {outcome}. "
                        "If it cannot be read again, `withdraw` it."
                    )
                    session.result.error(message, job.day.key)
                else:
                    files += outcome
            if files:
                finished.append(inventory.write(workspace, batches[key], files, workspace.threads))
                all_files += files

    def record() -> None:
        ledger.save_batches(finished)
        ledger.insert(all_files)

    ledger.commit(record)
    return {file.key: file.batch_id for file in all_files}


def _write_treated(job: Job) -> list[File] | str:
    """One treated object for each original, so that the day merges exactly as it did."""
    workspace, names = open_store(job.workspace_url), inventory.keys_of(job.batch)
    files = []
    for file in job.files:
        try:
            orders = read_file(workspace, replace(job, purpose="treat"), file)
            for order in orders:
                if order.faults:
                    raise Unreadable(f"has an order whose {order.faults[0].member} cannot be read")
            payloads = b",".join(order.payload for order in orders)
            key = f"{names.object(file.business_date, file.source_key)}{keys.TREATED}"
            data = b'{"Message":null,"ResultCode":0,"Orders":[%b]}' % payloads
            copy = file._replace(
                snapshot_key=key, snapshot_etag=workspace.write(key, data), sha256=None
            )
        except Unreadable as error:
            return f"{file.source_uri} {error}"
        except BrinkError as error:
            return str(error)
        files.append(
            copy._replace(batch_id=job.batch.batch_id, size_bytes=len(data), retention="treated")
        )
    return files


def _purge(session: Session, old: Selection) -> None:
    """Delete the originals of every old day that no longer needs them."""
    ledger, workspace = session.ledger, session.workspace
    landed, files, days = untreated(session, old), originals(session, old), ledger.days(old)
    kept = {batch.key for batch in landed if batch.is_current} | {
        file.key
        for file in files
        if file.is_stored
        and (day := days.get(file.key))
        and day.state in (life.PENDING, life.HELD)
        and day.snapshot_batch_id == file.batch_id
    }

    def purged(file: File) -> File:
        # Keep the file's hash, so that uploading the same bytes again is still no change.
        is_seen = file.key in days and days[file.key].seen_batch_id == file.batch_id
        sha256 = inventory.sha256_of(workspace, file) if is_seen else None
        return file._replace(retention="purged", sha256=sha256)

    files = list(in_threads(purged, [f for f in files if f.key not in kept], workspace.threads))
    snapshots = ledger.batches(file.batch_id for file in files)
    names = {batch_id: inventory.keys_of(batch) for batch_id, batch in snapshots.items()}
    workspace.delete(records(session, "failed", old))
    workspace.delete(file.snapshot_key for file in files)
    workspace.delete({names[file.batch_id].manifest(file.business_date) for file in files})

    def record() -> None:
        replaced = [batch for batch in landed if batch.key not in kept]
        elsewhere.forget(ledger, replaced, session.settings.schemas)
        landing.delete_orders(ledger, replaced)
        ledger.change_files(files)

    if files:
        ledger.commit(record)
    in_use = {file.batch_id for file in ledger.select(File, batch_id=list(names), retention=None)}
    for batch_id in names.keys() - in_use:
        workspace.delete_under(names[batch_id].batch_prefix)
