"""`accept`: land the very snapshots that were held. It never looks at the source."""

from dataclasses import replace

from ..errors import BrinkError
from ..land.jobs import plan
from ..land.pieces import land
from ..ledger import holds, life, queries
from ..selection import Selection
from ..session import Session
from .withdraw import checked_reason


def accept(session: Session, selection: Selection, reason: str) -> None:
    ledger, reason = session.ledger, checked_reason(selection, reason)
    held = ledger.days(selection, state=life.HELD, refusal=None)
    # Accepted days pass, so that the same command can finish a build that was cut short.
    if not held and not ledger.days(selection, state=life.LOADED, decision=life.ACCEPTED):
        raise BrinkError("No selected tenant-day is held, so nothing was accepted.")
    if contested := queries.contested(ledger, selection):
        session.result.notes.append("A duplicate cannot be accepted: withdraw one of the two.")
    wanted = [(day, day.snapshot_batch_id) for key, day in held.items() if key not in contested]
    jobs = plan(session, wanted, "accept", holds.ACCEPTABLE)
    land(session, [replace(job, batch=job.batch._replace(message=reason)) for job in jobs])
