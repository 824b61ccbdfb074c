"""Report what a survey found besides work, and keep it in the ledger for `status` and audit."""

from ..errors import printable
from ..ledger.records import EXTRACT_RAW, Batch, Day, File, Problem, Tenant, now
from ..result import Failure
from ..selection import Selection
from ..session import Session
from .refusals import some
from .survey import Survey


def report(session: Session, selection: Selection, found: Survey) -> set[Problem]:
    """Returns the problems that the ledger had for this selection."""
    ledger, result = session.ledger, session.result
    before = set(ledger.select(Problem, _scope(session, selection)))
    undated = set(ledger.select(Problem, f"{ledger.ours} and business_date is null"))
    result.ignored_objects = found.ignored
    result.vanished_files = len(found.vanished)
    if found.vanished:
        result.notes.append(
            printable(
                f"{len(found.vanished):,} loaded files have vanished from the source, and their "
                f"rows are kept: {some(found.vanished, 3)}"
            )
        )
    for one in found.problems:
        is_new = one not in before and one not in undated
        result.failures.append(
            Failure(one.tenant_id, one.business_date, "failed", one.message, is_new)
        )
    return before | (undated & set(found.problems))


def record(session: Session, selection: Selection, found: Survey) -> None:
    ledger = session.ledger
    before = report(session, selection, found)
    if before != set(found.problems):
        new = [one for one in found.problems if one not in before]

        def replace_problems() -> None:
            ledger.delete(Problem, _scope(session, selection))
            kept = set(ledger.select(Problem, ledger.ours))
            ledger.insert([one for one in dict.fromkeys(found.problems) if one not in kept])
            ledger.insert(_refused_snapshots(session, found, new))

        ledger.commit(replace_problems)
    if found.restamped:
        ledger.commit(lambda: _restamp(session, found))
    publish_tenants(session)


def publish_tenants(session: Session) -> None:
    """dbt never reads the settings, so the stores and their zones go into landing."""
    ledger, settings = session.ledger, session.settings

    def wanted() -> list[Tenant]:
        seen = ledger.warehouse.query(
            f"select tenant_id from {ledger.table(Day)} where {ledger.ours} and state <> 'withdrawn' "
            f"union select tenant_id from {ledger.table(Problem)} where {ledger.ours} "
            "and tenant_id is not null and business_date is not null and not is_dismissed"
        )
        named = {source.tenant_id for source in settings.sources if source.tenant_id}
        tenants = []
        for tenant_id in sorted({*settings.tenants, *named, *(name for (name,) in seen)}):
            own = settings.tenants.get(tenant_id)
            zone = (own and own.time_zone) or settings.time_zone
            dates = (own.opened, own.closed) if own else (None, None)
            tenants.append(Tenant(settings.company_id, tenant_id, zone, *dates))
        return tenants

    def replace_tenants() -> None:
        ledger.delete(Tenant, ledger.ours)
        ledger.insert(wanted())

    if set(wanted()) != set(ledger.select(Tenant, ledger.ours)):
        ledger.commit(replace_tenants)


def _scope(session: Session, selection: Selection) -> str:
    """A listing narrowed by date cannot clear a problem that has no date."""
    return f"{session.ledger.within(selection)} and not is_dismissed"


def _refused_snapshots(session: Session, found: Survey, new: list[Problem]) -> list[Batch]:
    """A failed extract_raw batch for each tenant that was refused before any copy."""
    recorded = {(take.source, take.tenant_id) for take in found.takes}
    batches = []
    for one in new:
        source = session.source_of(one)
        if one.tenant_id and (source, one.tenant_id) not in recorded:
            recorded.add((source, one.tenant_id))
            batch = session.new_batch(EXTRACT_RAW, one.tenant_id, None, source)
            batch = batch._replace(status="failed", checkpoint="listed", ended_at=now())
            batches.append(batch._replace(message=one.message))
    return batches


def _restamp(session: Session, found: Survey) -> None:
    """Without its new stamp, a file that was only touched would be hashed again every night."""
    ledger = session.ledger
    snapshots = ledger.among(batch_id for batch_id, _ in found.restamped)
    files = ledger.select(File, snapshots)
    ledger.delete(File, snapshots)
    ledger.insert(
        [f._replace(stamp=found.restamped.get((f.batch_id, f.source_key), f.stamp)) for f in files]
    )
