"""`rename`: move a store's history to its new id, from the snapshots alone.

The snapshots are copied first. One commit then withdraws the old days and records the new ones,
whose batches wait to land. If the command is killed after that, any run lands them.
"""

from collections.abc import Sequence
from datetime import date

from ..errors import BrinkError, SettingsError, some
from ..land.pieces import land_waiting
from ..ledger import inventory, life
from ..ledger.records import Batch, Day, File, FileResult, now
from ..names.refresh import settle_names
from ..parallel import in_threads
from ..progress import progress
from ..selection import Selection
from ..session import Session
from ..storage import Changed, Missing
from .withdraw import take_out


def rename(session: Session, old_id: str, new_id: str) -> None:
    ledger, old, new = session.ledger, Selection((old_id,)), Selection((new_id,))
    if old_id == new_id:
        raise SettingsError("--tenant and --to name the same store.")
    before = ledger.days(Selection((old_id, new_id)))
    if not any(tenant_id == old_id for tenant_id, _ in before):
        raise BrinkError(f"The tenant {old_id} has no day in the ledger. Check --tenant.")
    leaving = [d for d in before.values() if d.tenant_id == old_id and d.decision != life.RENAMED]
    theirs = {
        when: day
        for (tenant_id, when), day in before.items()
        if tenant_id == new_id and day.state not in (life.NEW, life.WITHDRAWN)
    }
    with_rows = {when for when, day in theirs.items() if day.current_batch_id}
    if both := sorted(with_rows & {day.business_date for day in leaving if day.current_batch_id}):
        raise BrinkError(
            f"{old_id} and {new_id} both have rows on {some(list(map(str, both)))}. "
            "Withdraw those days of one of them first."
        )
    moving = [day for day in leaving if day.current_batch_id or day.business_date not in theirs]
    dates = {day.business_date for day in moving}
    originals = [file for file in ledger.select(File, old) if file.business_date in dates]
    snapshots, files = _copy_snapshots(session, originals, new_id)

    def commit() -> None:
        if ledger.days(Selection((old_id, new_id))) != before:
            raise BrinkError("Another loader changed these days meanwhile. Run again.")
        ids = {old_snapshot: batch.batch_id for old_snapshot, batch in snapshots.items()}
        ledger.save_batches(list(snapshots.values()))
        ledger.insert(files)
        ids |= _copy_current_batches(session, moving, new_id, ids)
        take_out(session, leaving, life.RENAMED_TO + new_id, life.renamed_away)
        revision = max(day.revision for day in before.values())
        arrived = [life.renamed(day, new_id, ids, revision) for day in moving]
        ledger.save_days(_with_own_files(session, arrived, theirs))

    if leaving:
        ledger.commit(commit)
    if old_id in session.settings.tenant_ids:
        session.result.notes.append(f"The settings still name {old_id}. Change that to {new_id}.")
    land_waiting(session, new)
    settle_names(session)


def _copy_snapshots(
    session: Session, originals: Sequence[File], new_id: str
) -> tuple[dict[str, Batch], list[File]]:
    """Returns the new snapshots by the old ones' ids, and all their files."""
    ledger, workspace = session.ledger, session.workspace
    copies = {
        batch_id: _successor(session, batch, new_id)
        for batch_id, batch in sorted(ledger.batches(f.batch_id for f in originals).items())
    }
    if not copies:
        return {}, []
    ledger.commit(lambda: ledger.insert(list(copies.values())))

    def copy(file: File) -> File:
        batch = copies[file.batch_id]
        key = (
            inventory.keys_of(batch).root + "objects/" + file.snapshot_key.partition("/objects/")[2]
        )
        etag = file.snapshot_etag
        try:
            if file.is_stored:
                etag = workspace.copy(workspace, file.snapshot_key, etag, file.size_bytes, key).etag
        except (Changed, Missing) as error:
            raise inventory.Damaged(file.batch_id, str(error)) from None
        advance(1)
        return file._replace(
            batch_id=batch.batch_id, tenant_id=new_id, snapshot_key=key, snapshot_etag=etag
        )

    by_snapshot: dict[str, list[File]] = {}
    with progress("Copying snapshot files", len(originals)) as advance:
        for file in in_threads(copy, originals, workspace.threads):
            by_snapshot.setdefault(file.batch_id, []).append(file)
    finished = in_threads(
        lambda batch: inventory.write(workspace, batch, by_snapshot[batch.batch_id], 1),
        copies.values(),
        workspace.threads,
    )
    return dict(zip(copies, finished, strict=True)), [f for fs in by_snapshot.values() for f in fs]


def _copy_current_batches(
    session: Session, days: Sequence[Day], new_id: str, snapshot_ids: dict[str, str]
) -> dict[str, str]:
    """Give the new store a copy of each current batch, to land later. Maps old batch ids to new."""
    ledger = session.ledger
    copies = {
        batch_id: _successor(session, batch, new_id)._replace(
            status="succeeded",
            is_current=True,
            ended_at=now(),
            upstream_batch_id=snapshot_ids[batch.upstream_batch_id or ""],
            rerun_of_batch_id=batch_id,
            order_count=batch.order_count,
            closed_count=batch.closed_count,
            net_sales=batch.net_sales,
            landing_mode=batch.landing_mode,
        )
        for batch_id, batch in ledger.batches(day.current_batch_id for day in days).items()
    }
    ledger.insert(list(copies.values()))
    results = ledger.select(FileResult, batch_id=list(copies))
    ledger.insert([one._replace(batch_id=copies[one.batch_id].batch_id) for one in results])
    return {batch_id: copy.batch_id for batch_id, copy in copies.items()}


def _with_own_files(session: Session, days: Sequence[Day], theirs: dict[date, Day]) -> list[Day]:
    """Files that had already arrived under the new id count as a resend, unless they are the same."""
    pairs = [(day, theirs.get(day.business_date, day)) for day in days]
    files = session.ledger.files(day.seen for pair in pairs for day in pair)

    def contents(day: Day) -> set[str]:
        return {file.etag for file in files[day.seen]}

    return [
        day
        if contents(day) == contents(own) and session.source_of(day) == session.source_of(own)
        else life.seen(
            day, session.source_of(own), own.seen_batch_id, contents(day) == contents(own)
        )
        for day, own in pairs
    ]


def _successor(session: Session, batch: Batch, new_id: str) -> Batch:
    return session.new_batch(new_id, batch.business_date, batch.source_id, batch.format)
