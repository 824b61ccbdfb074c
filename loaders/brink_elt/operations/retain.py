"""`retain`: move the retention cut-off on, treat the days before it, and clear old records."""

from dataclasses import dataclass
from datetime import date, timedelta

from ..errors import SettingsError
from ..land.pieces import land_waiting
from ..ledger import inventory, landing
from ..ledger.records import EXTRACT_RAW, Batch, Cutoff, now
from ..session import Session
from ..storage import keys
from .treatment import before, originals, records, treat_old_days, untreated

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
    old = before(cutoff)
    files = originals(session, old)
    # Receipts and summaries age by their business date, like the data that they describe.
    past_receipts = before(_days_ago(days if policy.receipt_days is None else policy.receipt_days))
    receipts = [
        k for area in ("summary", "completed") for k in records(session, area, past_receipts)
    ]
    abandoned, temporary = _abandoned(session)
    # A reply that a killed run left may belong to a store that is never asked again.
    replies = workspace.list(keys.inbox(ledger.company_id))
    temporary += [r.key for r in replies if (day := keys.day_of_reply(r.key)) and old.has(*day)]
    found = RetentionPlan(
        cutoff,
        len({file.key for file in files}),
        len(files),
        landing.count_orders(ledger, untreated(session, old)),
        len(records(session, "failed", old)),
        len(receipts),
        len(abandoned),
        len(temporary),
    )
    if not apply:
        return found

    if cutoff and (cutoff != stored or files):
        record = Cutoff(ledger.company_id, cutoff, now(), session.requested_by)
        ledger.commit(lambda: ledger.insert([record]))
    land_waiting(session, old)
    treat_old_days(session, old)
    workspace.delete([*records(session, "failed", old), *receipts, *temporary])
    for batch in abandoned:
        workspace.delete_under(inventory.keys_of(batch).batch_prefix)
    if ids := [batch.batch_id for batch in abandoned]:
        cleared = {"status": "failed", "checkpoint": "cleared"}
        ledger.commit(lambda: ledger.update(Batch, cleared, batch_id=ids))
    return found


def _days_ago(days: int | None) -> date | None:
    return None if days is None else now().date() - timedelta(days=days)


def _abandoned(session: Session) -> tuple[list[Batch], list[str]]:
    ledger = session.ledger
    stale = now() if ledger.warehouse.is_exclusive else now() - _ABANDONED_AFTER
    snapshots = ledger.select(Batch, pipeline_stage=EXTRACT_RAW, status=["running", "failed"])
    unfinished = [batch for batch in snapshots if batch.checkpoint != "cleared"]
    return (
        [batch for batch in unfinished if batch.status == "failed" or batch.started_at < stale],
        [listed.key for listed in session.workspace.list(keys.TMP) if listed.modified < stale],
    )
