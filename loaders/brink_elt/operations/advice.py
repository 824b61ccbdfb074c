"""For each tenant-day that is not simply loaded: the safe step, and a command that ends the problem."""

from collections.abc import Sequence
from typing import NamedTuple

from ..land.jobs import signature
from ..ledger import holds, life, queries
from ..ledger.queries import Standing
from ..ledger.records import Batch, Day, Problem
from ..project import NIGHTLY
from ..selection import DayKey, Selection
from ..session import Session


class Advice(NamedTuple):
    """`words` come first, and end by saying when to run `command`, if there is one."""

    cause: str
    words: str
    command: str | None = None


def advise(session: Session, standings: Sequence[Standing]) -> dict[DayKey, Advice]:
    adviser = _Adviser(session, standings)
    return {one.key: found for one in standings if (found := adviser.advise(one))}


class _Adviser:
    def __init__(self, session: Session, standings: Sequence[Standing]) -> None:
        self.session, ledger = session, session.ledger
        stuck = Selection.of(
            s.key for s in standings if s.status in ("failed", "held", "withdrawn")
        )
        self.days = ledger.days(stuck) if stuck.days else {}
        self.contested = queries.contested(ledger, stuck) if self.days else set()
        self.good = _good_snapshots(session, self.days) if self.days else {}
        self.errors = {(one.tenant_id, one.business_date) for one in ledger.select(Problem)}
        self.pending = ledger.days(Selection(), state=life.PENDING).keys()
        self.run = "brink-elt load" if session.other_dbt_project else "brink-elt run"

    def advise(self, standing: Standing) -> Advice | None:
        if standing.status == "waiting":
            return self._waiting(standing)
        if standing.status == "missing":
            shut = "If the store was shut, add the date to closed_dates."
            if standing.tenant_id in self.session.settings.api_stores:
                ask = f"{self.run} {_which(standing.key)}"
                return Advice("Brink has not been asked", f"{shut} Otherwise ask Brink:", ask)
            return Advice("no file has arrived", f"Ask for the file. The next run loads it. {shut}")
        day = self.days.get(standing.key)
        if day is None or day.decision == life.RENAMED:
            return None
        if standing.status == "withdrawn":
            back = self._restore(day) or f"{self.run} --full {_which(day.key)}"
            return Advice("taken out by hand", "To bring it back:", back)
        return self._stuck(day)

    def _waiting(self, standing: Standing) -> Advice:
        session = self.session
        if standing.key in self.errors:
            return Advice(
                "not fetched whole", "Deal with what the message says, and then:", self.run
            )
        if standing.checkpoint == "tested" and standing.message:
            return Advice("not exported", "Try the export again:", "brink-elt export")
        if session.other_dbt_project and standing.key not in self.pending:
            return Advice("not yet tested", f"In {session.other_dbt_project}:", NIGHTLY)
        return Advice("not yet tested", "Finish the run:", self.run)

    def _stuck(self, day: Day) -> Advice:
        which = _which(day.key)
        if not day.refusal:
            if day.cause == life.DAMAGED:
                return Advice("damaged snapshot", "Take it again:", f"{self.run} --full {which}")
            has_no_rival = day.cause == holds.DUPLICATE and day.key not in self.contested
            if has_no_rival or day.reader_signature != signature(self.session, day):
                return Advice("may pass by now", "Have it judged again:", f"{self.run} {which}")
        safe = (
            "Each run asks Brink for it again."
            if self.session.source_of(day).is_api
            else "Ask for the day's file again. The next run loads a corrected one."
        )
        cause = "unreadable" if day.refusal or day.state == life.FAILED else day.cause or ""
        if cause in holds.ACCEPTABLE:
            accept = f'brink-elt accept {which} --reason "..."'
            return Advice(cause, f"{safe} Only if the day is right as it is:", accept)
        if cause == holds.DUPLICATE:
            safe += " If a store only has a new id, `rename` moves its history."
        if restore := day.current_batch_id and self._restore(day):
            return Advice(cause, f"{safe} To settle for the rows that it has:", restore)
        withdraw = f'brink-elt withdraw {which} --reason "..."'
        return Advice(cause, f"{safe} To do without the day:", withdraw)

    def _restore(self, day: Day) -> str | None:
        snapshot = self.good.get(day.key)
        return snapshot and f"brink-elt restore {_which(day.key)} --extract-batch-id {snapshot}"


def _which(day: DayKey) -> str:
    return f"--tenant {day[0]} --business-date {day[1]}"


def _good_snapshots(session: Session, days: dict[DayKey, Day]) -> dict[DayKey, str]:
    """For each day, the last snapshot that gave it rows, if `restore` can still land it."""
    batches = session.ledger.select(Batch, Selection.of(days))
    good: dict[DayKey, Batch] = {}
    for batch in sorted(batches, key=lambda batch: batch.ended_at or batch.started_at):
        if batch.load_seq is not None and batch.status != life.HELD:
            good[batch.key] = batch
        elif batch.key in good and batch.origin == good[batch.key].origin:
            del good[batch.key]
    files = session.ledger.files(batch.origin for batch in good.values())
    return {
        key: files[batch.origin][0].batch_id
        for key, batch in good.items()
        if all(file.is_stored for file in files[batch.origin])
        and (batch.source_id, batch.format) == (days[key].source_id, days[key].source_format)
    }
