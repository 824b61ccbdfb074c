"""Report what a survey found besides work, and keep it in the ledger."""

from ..errors import printable, some
from ..ledger import life
from ..ledger.records import Batch, Day, Problem, now
from ..result import Failure
from ..selection import DayKey, Selection
from ..session import Session
from .survey import Survey


def report(session: Session, found: Survey) -> list[Problem]:
    """Returns the problems that nobody has dismissed."""
    result = session.result
    known = {one.fingerprint: one for one in session.ledger.select(Problem)}
    result.ignored_objects = found.ignored
    result.vanished_files = len(found.vanished)
    if found.vanished:
        result.notes.append(
            f"{len(found.vanished):,} loaded files have vanished from the source, and their rows "
            f"are kept: {printable(some(sorted(found.vanished), 3))}"
        )
    problems = [one for one in found.problems if not known.get(one.fingerprint, one).is_dismissed]
    result.failures += [
        Failure(
            one.tenant_id, one.business_date, "error", one.message, one.fingerprint not in known
        )
        for one in problems
    ]
    return problems


def record(session: Session, selection: Selection, found: Survey) -> None:
    ledger = session.ledger
    # An unfinished day is no error, but its row keeps it from counting as loaded.
    problems = {*report(session, found), *found.unfinished}

    def commit() -> None:
        # A listing that is narrowed by date cannot clear a problem that has no date.
        ledger.delete(Problem, selection, is_dismissed=False)
        ledger.insert(list(problems - set(ledger.select(Problem))))
        days = changed_days(session, found, ledger.days(Selection.of(at_stake)))
        ledger.save_days(days)
        ledger.insert(_failed_snapshots(session, found, days))
        ledger.change_files(found.restamped)

    at_stake = {*found.refusals, *found.answered} | {
        key for key, day in found.days.items() if day.refused_files or day.cause == life.DAMAGED
    }
    has_news = problems != set(ledger.select(Problem, selection, is_dismissed=False))
    days = ledger.days(Selection.of(at_stake)) if at_stake else {}
    if has_news or found.restamped or changed_days(session, found, days):
        ledger.commit(commit)
    session.publish_tenants()
    _clear_inbox(session, found)


def changed_days(session: Session, found: Survey, days: dict[DayKey, Day]) -> list[Day]:
    """The days that are refused, no longer refused, or answered. Files that have gone lift no refusal."""
    after = {key: life.no_longer_refused(days[key]) for key in days.keys() & found.present}
    for key in days.keys() & found.gone:
        if days[key].cause == life.DAMAGED:
            after[key] = life.cannot_be_retaken(after.get(key, days[key]))
    for key, (source, files, message) in found.refusals.items():
        day = days.get(key) or life.new(session.settings.company_id, *key, source)
        after[key] = life.refused(day, files, message)
    for key in (found.answered.keys() & days.keys()) - found.failed:
        after[key] = life.answered(after.get(key, days[key]), found.answered[key])
    return [day for key, day in after.items() if day != days.get(key)]


def _clear_inbox(session: Session, found: Survey) -> None:
    """A reply whose copy failed stays, and saves the next run its call."""
    if done := [
        one.key for key in found.replies.keys() - found.failed for one in found.replies[key]
    ]:
        session.workspace.delete(done)


def _failed_snapshots(session: Session, found: Survey, days: list[Day]) -> list[Batch]:
    """A failed extract_raw batch for each store whose every wanted day was refused."""
    taken = {take.tenant_id for take in found.takes}
    refused = {day.tenant_id: day for day in days if day.refusal and day.tenant_id not in taken}
    return [
        session.new_batch(tenant_id, None, *session.source_of(day).identity)._replace(
            status="failed", ended_at=now(), message=day.refusal
        )
        for tenant_id, day in refused.items()
    ]
