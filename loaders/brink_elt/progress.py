"""Progress on standard error: a bar on a terminal, and elsewhere a line now and then."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("brink_elt")

Advance = Callable[[int], None]

_SECONDS_BETWEEN_LINES = 10


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{round(seconds / size, 1):g} {unit}"
    return f"{seconds:.0f} seconds"


@contextmanager
def progress(
    what: str, total: int, seconds_left: Callable[[], float] | None = None
) -> Iterator[Advance]:
    """Yields a function that counts finished units. Any thread may call it.

    Work that takes hours gives `seconds_left`, the least that it can still take.
    """
    started = time.monotonic()

    def time_left(done: float) -> str:
        if seconds_left is None or not 0 < done < total:
            return ""
        at_this_rate = (time.monotonic() - started) * (total - done) / done
        return f", about {duration(max(seconds_left(), at_this_rate))} left"

    if sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        from rich import progress as bars
        from rich.console import Console

        columns = (*bars.Progress.get_default_columns()[:2], bars.MofNCompleteColumn())
        console = Console(stderr=True)
        with bars.Progress(*columns, bars.TimeElapsedColumn(), console=console) as bar:
            task = bar.add_task(what, total=total)

            def move(units: int) -> None:
                left = time_left(bar.tasks[0].completed + units)
                bar.update(task, advance=units, description=what + left)

            yield move
        return

    done = 0
    counting = threading.Lock()
    finished = threading.Event()

    def advance(units: int) -> None:
        nonlocal done
        with counting:
            done += units

    def report() -> None:
        said = None
        while not finished.wait(_SECONDS_BETWEEN_LINES):
            if done != said or seconds_left is None:
                said = done
                log.info("%s: %s of %s%s", what, f"{said:,}", f"{total:,}", time_left(said))

    log.info("%s: %s to do", what, f"{total:,}")
    threading.Thread(target=report, daemon=True).start()
    try:
        yield advance
    finally:
        finished.set()
