"""`withdraw`: take tenant-days out. They stay out until their files change or they are restored."""

from collections.abc import Callable, Sequence
from decimal import Decimal

from ..errors import BrinkError, SettingsError, printable
from ..ledger import landing, life
from ..ledger.records import Batch, Day, Problem, now
from ..result import DayResult
from ..selection import Selection
from ..session import Session


def withdraw(session: Session, selection: Selection, reason: str) -> None:
    ledger, reason = session.ledger, checked_reason(selection, reason)

    def commit() -> list[Batch]:
        days = ledger.days(selection).values()
        # Files that have a date and name no store.
        strays = [
            one for one in ledger.select(Problem, selection, tenant_id=None) if one.business_date
        ]
        if not days and not strays:
            raise BrinkError(
                "No selected tenant-day is loaded or failed, so nothing was withdrawn."
            )
        ledger.update(Problem, {"is_dismissed": True}, fingerprint=[s.fingerprint for s in strays])
        wanted = [day for day in days if day.refusal or day.state != life.WITHDRAWN]
        return take_out(session, wanted, reason, life.withdrawn)

    session.result.days += [
        DayResult(*batch.key, "withdrawn", batch.batch_id, 0, Decimal(0))
        for batch in ledger.commit(commit)
    ]


def take_out(
    session: Session, days: Sequence[Day], reason: str, event: Callable[[Day, Batch], Day]
) -> list[Batch]:
    """Call this inside a commit. Returns a withdrawn batch for each day."""
    ledger = session.ledger
    batches = [
        session.new_batch(*day.key, *session.source_of(day).identity)._replace(
            status="withdrawn",
            checkpoint="withdrawn",
            ended_at=now(),
            replaces_batch_id=day.current_batch_id,
            order_count=0,
            net_sales=Decimal(0),
            message=reason,
        )
        for day in days
    ]
    if replaced := [day.current_batch_id for day in days if day.current_batch_id]:
        landing.supersede(ledger, replaced, ledger.next_load())
    ledger.insert(batches)
    ledger.save_days(list(map(event, days, batches, strict=True)))
    return batches


def checked_reason(selection: Selection, reason: str) -> str:
    """A person's decision names its days and says why."""
    if not (selection.tenants or selection.is_dated):
        raise SettingsError("Say which days, with --tenant or a date.")
    reason = printable(reason.strip())
    if not 0 < len(reason) <= 2000:
        raise SettingsError("--reason takes from 1 to 2,000 characters.")
    return reason
