"""Direct landing: the warehouse reads each date's manifest, and the loader reads no payload."""

from collections.abc import Sequence
from functools import partial

from ..ledger import inventory, landing
from ..ledger.inventory import Damaged
from ..ledger.records import FileResult, now
from ..parallel import in_threads
from ..session import Session
from ..storage import Missing, Store
from ..warehouse import Manifest
from .jobs import Job
from .prepare import Prepared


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
    return [
        Prepared(
            results=[FileResult(batch_id, file.source_key, started, now()) for file in files],
            failure=damage.get(batch_id) or failures.get(batch_id),
            is_damaged=batch_id in damage,
        )
        for batch_id, files in ((job.batch.batch_id, job.files) for job in jobs)
    ]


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
