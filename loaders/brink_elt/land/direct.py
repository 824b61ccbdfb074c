"""Direct landing: the warehouse reads each date's manifest, and the loader reads no payload."""

from collections.abc import Sequence
from functools import partial

from ..ledger import inventory as metadata
from ..ledger import landing
from ..ledger.records import FileResult, now
from ..parallel import in_threads
from ..session import Session
from ..storage import Missing, Store
from ..warehouse import Manifest
from .prepare import Job, Prepared


def stage(session: Session, jobs: Sequence[Job]) -> list[Prepared]:
    workspace, ledger = session.workspace, session.ledger
    snapshots = ledger.batches(job.batch.upstream_batch_id for job in jobs)
    started = now()

    def manifest_key(job: Job) -> str:
        return metadata.keys_of(snapshots[job.files[0].batch_id]).manifest(job.day.business_date)

    def tampered(among: Sequence[Job]) -> dict[str, str]:
        causes = in_threads(
            lambda job: _tampering(workspace, job, manifest_key(job)), among, workspace.threads
        )
        return {
            job.batch.batch_id: cause for job, cause in zip(among, causes, strict=True) if cause
        }

    # A manifest pins nothing, so the objects are checked on both sides of the COPY.
    damage = tampered(jobs)
    intact = [job for job in jobs if job.batch.batch_id not in damage]
    unparsed = ledger.warehouse.stage_manifests(
        [
            Manifest(
                job.batch.batch_id,
                workspace.uri(manifest_key(job)),
                partial(map, partial(metadata.read_pinned, workspace), job.files),
            )
            for job in intact
        ]
    )
    refusals = landing.direct_refusals(ledger, (job.batch.batch_id for job in intact)) | unparsed
    damage |= tampered(intact)

    prepared = []
    for job in jobs:
        batch_id = job.batch.batch_id
        failure = damage.get(batch_id)
        if failure is None and batch_id in refusals:
            failure = f"{workspace.uri(manifest_key(job))}: {refusals[batch_id]}"
        results = [FileResult(batch_id, file.source_key, started, now()) for file in job.files]
        prepared.append(Prepared(results=results, failure=failure and f"{failure}."))
    return prepared


def _tampering(workspace: Store, job: Job, manifest_key: str) -> str | None:
    snapshot_id = job.files[0].batch_id
    folder = job.files[0].snapshot_key.rpartition("/")[0] + "/"
    try:
        stored = {listed.key: workspace.etag(listed) for listed in workspace.list(folder)}
        for file in job.files:
            if stored.get(file.snapshot_key) != file.snapshot_etag:
                return metadata.damaged(snapshot_id, f"{file.snapshot_key} has changed or gone")
        if workspace.read(manifest_key) != metadata.manifest(workspace, job.files):
            return metadata.damaged(snapshot_id, f"{manifest_key} has changed")
    except Missing as error:
        return metadata.damaged(snapshot_id, str(error))
    return None
