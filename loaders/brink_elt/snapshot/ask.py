"""Ask Brink's API for the wanted tenant-days, and put each reply in the inbox as it arrives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from ..errors import BrinkError
from ..ledger import inventory, life
from ..ledger.records import File, now
from ..progress import Advance, counted, duration, log, progress
from ..selection import DayKey, Selection
from ..session import Session
from ..settings import Settings
from ..sources.client import Client, for_stores
from ..storage import keys
from .wanted import Wanted, current_date, wanted_dates

_SECONDS_WORTH_DISCONNECTING = 60


@dataclass
class Asked:
    """The store's date when each day was answered, the replies put in the inbox, and the errors."""

    answered: dict[DayKey, date] = field(default_factory=dict)
    stored: set[DayKey] = field(default_factory=set)
    errors: dict[DayKey, str] = field(default_factory=dict)


def ask(session: Session, selection: Selection, is_full: bool) -> Asked:
    wanted = wanted_dates(session, selection, is_full)
    if not wanted.dates:
        return Asked()
    log.info("Making %s.", _announce(session, wanted))
    asker = _Asker(session, wanted, keeps_all=is_full or selection.start != selection.end)
    warehouse = session.ledger.warehouse
    if not warehouse.is_exclusive and session.result.api_seconds > _SECONDS_WORTH_DISCONNECTING:
        # Redshift, or a firewall on the way, ends a session that is idle for long.
        warehouse.close()
    with progress(
        "Asking Brink", session.result.api_calls, lambda: _pauses(session.settings, asker.left)
    ) as advance:
        for_stores(session.settings, [*wanted.dates], lambda client: asker.ask(client, advance))
    return asker.asked


def dry_run(session: Session, selection: Selection, is_full: bool) -> None:
    wanted = wanted_dates(session, selection, is_full)
    notes = session.result.notes
    for name, dates in wanted.dates.items():
        notes.append(
            f"{name}: {counted(len(dates), 'date')} to ask for, from {min(dates)} to {max(dates)}."
        )
    if wanted.dates:
        notes.append(f"Without --dry-run this makes {_announce(session, wanted)}.")


def _announce(session: Session, wanted: Wanted) -> str:
    result, calls = session.result, {name: len(dates) for name, dates in wanted.dates.items()}
    result.api_calls, result.api_seconds = sum(calls.values()), _pauses(session.settings, calls)
    return (
        f"{counted(result.api_calls, 'GetOrders call')} for {counted(len(calls), 'store')}, "
        f"which takes {duration(result.api_seconds)} of pauses, "
        "besides the time that Brink needs to answer"
    )


def _pauses(settings: Settings, calls: Mapping[str, int]) -> float:
    """Stores wait side by side, so the slowest one counts."""
    sources = settings.api_stores
    return max(max(n - 1, 0) * sources[name].seconds_between_calls for name, n in calls.items())


class _Asker:
    """Its threads never touch the ledger, so a night's statements do not grow with its calls."""

    def __init__(self, session: Session, wanted: Wanted, keeps_all: bool) -> None:
        self.session, self.wanted, self.asked = session, wanted, Asked()
        self.left = {name: len(dates) for name, dates in wanted.dates.items()}
        # A backfill stores unchanged replies too, which show how far it has got if it is killed.
        plain = [
            day
            for name, dates in wanted.dates.items()
            for when in dates
            if not keeps_all and (name, when) not in wanted.waiting
            if (day := wanted.days.get((name, when)))
            and day.state == life.LOADED
            and not day.refusal
        ]
        files = session.ledger.files(day.seen for day in plain)
        self.last_files: dict[DayKey, list[File]] = {day.key: files[day.seen] for day in plain}

    def ask(self, client: Client, advance: Advance) -> None:
        name, given_up = client.tenant_id, None
        for when in self.wanted.dates[name]:
            try:
                if given_up:
                    self.asked.errors[name, when] = given_up
                else:
                    self._ask_for(client, when)
            except BrinkError as error:
                message = f"{error}. The next `brink-elt run` or `load` asks again."
                self.asked.errors[name, when] = message
                given_up = message if client.is_hopeless(error) else None
            self.left[name] -= 1
            advance(1)

    def _ask_for(self, client: Client, when: date) -> None:
        settings, workspace, name = self.session.settings, self.session.workspace, client.tenant_id
        today = current_date(settings, name, now())
        has_ended = when < today
        data = client.orders(when)
        last = self.last_files.get((name, when), [])
        is_same = (
            len(last) == 1
            and last[0].retention != "lost"
            and keys.is_unfinished(last[0].source_key) != has_ended
            and inventory.has_bytes(workspace, last[0], data)
        )
        if not is_same:
            workspace.write(keys.reply(settings.company_id, name, when, has_ended), data)
            self.asked.stored.add((name, when))
        self.asked.answered[name, when] = today
