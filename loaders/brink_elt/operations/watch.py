"""Load the tenant-days that S3 event notifications name."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from .. import pipeline
from ..errors import BrinkError, SettingsError
from ..names.refresh import refresh_names
from ..progress import log
from ..result import Result
from ..selection import EVERYTHING, DayKey, Selection
from ..session import Session
from ..settings import Settings
from ..snapshot.survey import Retake
from ..sources.listing import Stray, locate
from ..storage.queue import Message, Queue

Connect = Callable[[], AbstractContextManager[Session]]

_MESSAGES_IN_ONE_ROUND = 500
# A long poll cannot be interrupted, so this is how long SIGTERM may have to wait.
_POLL_SECONDS = 2


def watch(
    settings: Settings,
    connect: Connect,
    queue_url: str,
    window: float,
    until_empty: bool,
    build: bool,
    stop: threading.Event,
    on_round: Callable[[Result], None],
) -> Result:
    """The warehouse is held only during a round. The result has the failures that still stand."""
    if not any(source.url.startswith("s3://") for source in settings.sources):
        raise SettingsError("`watch` needs a source in S3.")
    queue = Queue(queue_url)
    total = Result()
    left: set[str] = set()

    def run_round(messages: list[Message]) -> None:
        days = {message.id: _days(settings, message) for message in messages}
        named = {day for found in days.values() for day in found or ()}
        result = Result()
        unsettled = named
        try:
            if named or not messages:
                with connect() as session, pipeline.reporting(session, EVERYTHING):
                    result = session.result
                    if named:
                        unsettled = _load(session, named)
                    settle(messages, days, unsettled)
                    # After the messages are settled, so that a bad names file holds none back.
                    refresh_names(session, EVERYTHING)
                    pipeline.finish(session, EVERYTHING, build)
            else:
                settle(messages, days, unsettled)
        except SettingsError:
            raise
        except BrinkError as error:
            result.error(str(error))
            settle(messages, days, unsettled)
        if named or not messages:
            _add(total, result, named, keep_days=until_empty)
            if result.days or any(f.is_new for f in result.failures) or result.dbt != "not run":
                on_round(result)

    def settle(
        messages: list[Message], days: dict[str, set[DayKey] | None], unsettled: set[DayKey]
    ) -> None:
        done = [m for m in messages if (found := days[m.id]) is not None and not found & unsettled]
        queue.delete(done)
        left.update(message.id for message in messages)
        left.difference_update(message.id for message in done)
        # The rest come back when their visibility runs out, and count toward the dead-letter policy.
        messages.clear()

    # A run that was killed may have landed days without building them.
    run_round([])
    quiet_since = time.monotonic()
    while not stop.is_set():
        messages: list[Message] = []
        try:
            with queue.holding(messages):
                _gather(queue, messages, window, stop)
                if messages:
                    is_news = any(message.id not in left for message in messages)
                    run_round(messages)
                    if is_news or queue.dead_letter_arn:
                        quiet_since = time.monotonic()
            if until_empty and queue.backlog() > (0 if queue.dead_letter_arn else len(left)):
                quiet_since = time.monotonic()
        except SettingsError:
            raise
        except BrinkError as error:
            if until_empty:
                raise
            log.warning("%s. Trying again.", error)
            stop.wait(10)
        if until_empty and time.monotonic() - quiet_since >= window:
            if dead := queue.dead_letters():
                total.error(f"The dead-letter queue holds {dead:,} messages.")
            elif left and not queue.dead_letter_arn:
                total.error(
                    f"{len(left):,} messages keep failing, and there is no dead-letter queue."
                )
            break
    return total


def _gather(queue: Queue, messages: list[Message], window: float, stop: threading.Event) -> None:
    """Wait for a first message, and then for the window, so that a day's files arrive together."""
    messages += queue.receive(_POLL_SECONDS if window >= _POLL_SECONDS else 1)
    deadline = time.monotonic() + window
    while messages and len(messages) < _MESSAGES_IN_ONE_ROUND and not stop.is_set():
        remaining = deadline - time.monotonic()
        more = queue.receive(1 if remaining > 0 else 0)
        messages += more
        if remaining <= 0 and not more:
            break


def _days(settings: Settings, message: Message) -> set[DayKey] | None:
    """The tenant-days that a message names, or None if it is malformed and can never succeed."""
    if message.objects is None:
        log.warning("The message %s is not an S3 event.", message.id)
        return None
    places = [
        locate(source, uri.removeprefix(f"{source.url}/"))
        for uri in message.objects
        for source in settings.sources
        if uri.startswith(f"{source.url}/")
    ]
    days = {place for place in places if place and not isinstance(place, Stray)}
    if not days and (stray := next((p for p in places if isinstance(p, Stray)), None)):
        log.warning("%a %s.", stray.key, stray.cause)
        return None
    return days


def _load(session: Session, days: set[DayKey]) -> set[DayKey]:
    """Returns the days that have no committed outcome yet."""
    selection = Selection.of(days)
    pipeline.load_orders(session, selection, Retake())
    errors = {(f.tenant_id, f.business_date) for f in session.result.failures}
    if (None, None) in errors:
        return days
    refused = {key for key, day in session.ledger.days(selection).items() if day.refusal}
    return refused | {key for key in days if key in errors}


def _add(total: Result, result: Result, days: set[DayKey], keep_days: bool) -> None:
    """Each round reports all failed and held days. An earlier error stands until its day is tried."""
    total.failures = result.failures + [
        failure
        for failure in total.failures
        if failure.status == "error"
        and failure.business_date
        and (failure.tenant_id, failure.business_date) not in days
    ]
    total.dbt = result.dbt if result.dbt != "not run" else total.dbt
    total.exported_days += result.exported_days
    if keep_days:
        total.days += result.days
