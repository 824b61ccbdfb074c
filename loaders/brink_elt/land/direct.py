"""Direct landing: the warehouse reads each date's manifest, in place of the loader."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..ledger import inventory, landing
from ..ledger.inventory import Damaged
from ..ledger.records import FileResult, now
from ..parallel import in_threads
from ..reader.cards import is_secret_name, without_card_data
from ..reader.catalog import searched_paths
from ..session import Session
from ..storage import Missing, Store
from ..warehouse import CLEANED, Manifest
from .jobs import Job
from .prepare import Prepared, prepare

_PAIR_NAME = "Payments.AdditionalData.Name"


def stage(session: Session, jobs: Sequence[Job]) -> list[Prepared]:
    workspace, ledger, started = session.workspace, session.ledger, now()
    snapshots = ledger.batches(job.batch.upstream_batch_id for job in jobs)

    def manifest_key(job: Job) -> str:
        return inventory.keys_of(snapshots[job.files[0].batch_id]).manifest(job.day.business_date)

    def damaged(among: Sequence[Job]) -> dict[str, str]:
        causes = in_threads(
            lambda j: _damage(workspace, j, manifest_key(j)), among, workspace.threads
        )
        return {
            job.batch.batch_id: f"{Damaged(job.files[0].batch_id, cause)}."
            for job, cause in zip(among, causes, strict=True)
            if cause
        }

    # A manifest pins nothing, so the objects are checked on both sides of the COPY.
    damage = damaged(jobs)
    intact = [job for job in jobs if job.batch.batch_id not in damage]
    read = partial(inventory.read_pinned, workspace)
    manifests = [
        Manifest(
            job.batch.batch_id, workspace.uri(manifest_key(job)), partial(map, read, job.files)
        )
        for job in intact
    ]
    unparsed = ledger.warehouse.stage_manifests(manifests)
    refusals = landing.direct_refusals(ledger, (one.batch_id for one in manifests)) | unparsed
    failures = {
        m.batch_id: f"{m.uri}: {refusals[m.batch_id]}." for m in manifests if m.batch_id in refusals
    }
    damage |= damaged(intact)
    reread = _stage_cleaned(
        session, [job for job in intact if job.batch.batch_id not in damage | failures]
    )
    return [
        reread.get(batch_id)
        or Prepared(
            results=[FileResult(batch_id, file.source_key, started, now()) for file in files],
            failure=damage.get(batch_id) or failures.get(batch_id),
            is_damaged=batch_id in damage,
        )
        for batch_id, files in ((job.batch.batch_id, job.files) for job in jobs)
    ]


def _stage_cleaned(session: Session, jobs: Sequence[Job]) -> dict[str, Prepared]:
    """Staging must not get card data, so a day whose texts have any goes through the reader too.

    Returns the outcome for the days that the reader could not read.
    """
    with_cards = {
        batch_id
        for batch_id, member, text in landing.staged_texts(
            session.ledger, searched_paths(), _PAIR_NAME
        )
        if without_card_data(text) != text
        # Staging drops a token's value by itself, so that such days need no reader.
        or (member == _PAIR_NAME and is_secret_name(text) and "token" not in text.lower())
    }
    read = {
        job.batch.batch_id: prepare(replace(job, purpose="treat"))
        for job in jobs
        if job.batch.batch_id in with_cards
    }
    with session.scratch() as scratch:
        orders = [order for prepared in read.values() for order in prepared.orders]
        session.ledger.warehouse.stage_orders(orders, scratch, CLEANED)
    return {batch_id: found for batch_id, found in read.items() if found.failure or found.error}


def _damage(workspace: Store, job: Job, manifest_key: str) -> str | None:
    folder = job.files[0].snapshot_key.rpartition("/")[0] + "/"
    try:
        stored = {listed.key: workspace.etag(listed) for listed in workspace.list(folder)}
        for file in job.files:
            if stored.get(file.snapshot_key) != file.snapshot_etag:
                return f"{file.snapshot_key} has changed or gone"
        if workspace.read(manifest_key) != inventory.manifest(workspace, job.files):
            return f"{manifest_key} has changed"
    except Missing as error:
        return str(error)
    return None
