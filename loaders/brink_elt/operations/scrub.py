"""`scrub`: remove the card data that 0.1.0 let past the snapshot, which it knew only by member name."""

from ..land.jobs import plan_again
from ..land.pieces import land
from ..land.receipts import write_receipts
from ..ledger import elsewhere, landing, life, rebuild
from ..ledger.records import NORMALIZE_LOAD, Batch, Day, FileResult, UnknownMember
from ..reader import FINDS_CARDS_BY_VALUE
from ..reader.cards import mask_numbers
from ..session import Session


def scrub(session: Session) -> None:
    """Each step works from what is stored, so the command can be run again after a kill."""
    ledger = session.ledger

    def suspects() -> list[Batch]:
        days = {day.key: day for day in ledger.select(Day)}
        return [
            batch
            for batch in ledger.select(Batch, pipeline_stage=NORMALIZE_LOAD)
            if batch.parser_version < FINDS_CARDS_BY_VALUE
            # Direct landing kept card data in landing, and the source no longer allows that.
            or (
                batch.landing_mode == "direct"
                and session.source_of(days[batch.key]).landing != "direct"
            )
        ]

    land(session, plan_again(session, [batch for batch in suspects() if batch.is_current], "treat"))

    past = [batch for batch in suspects() if not batch.is_current]
    if not past:
        return
    ids = [batch.batch_id for batch in past]
    results = ledger.select(FileResult, batch_id=ids)
    session.workspace.delete(
        key for r in results for key in (r.failed_rows_key, r.reasons_key) if key
    )

    def commit() -> None:
        elsewhere.forget(ledger, past, session.settings.schemas)
        landing.delete_orders(ledger, past)
        ledger.delete(UnknownMember, batch_id=ids)
        # A failure's message can name a member, and its summary repeats the message.
        for batch in past:
            if batch.status == "failed" and (masked := mask_numbers(batch.message or "")) != (
                batch.message or ""
            ):
                ledger.update(
                    Batch, {"message": masked, "is_accounted": False}, batch_id=batch.batch_id
                )
                days = ledger.select(Day, last_batch_id=batch.batch_id, message=batch.message)
                ledger.save_days([life.reworded(day, masked) for day in days])

    ledger.commit(commit)
    write_receipts(session)
    rebuild.rewrite_journal(ledger, session.workspace)
