"""Progress on standard error: a bar on a terminal, and elsewhere a line now and then."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("brink_elt")

Advance = Callable[[int], None]

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(what: str, total: int) -> Iterator[Advance]:
    """Yields a function that counts finished units. Any thread may call it."""
    if sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        from rich import progress as bars
        from rich.console import Console

        columns = (*bars.Progress.get_default_columns()[:2], bars.MofNCompleteColumn())
        console = Console(stderr=True)
        with bars.Progress(*columns, bars.TimeElapsedColumn(), console=console) as bar:
            task = bar.add_task(what, total=total)
            yield lambda units: bar.advance(task, units)
        return

    done = 0
    counting = threading.Lock()
    finished = threading.Event()

    def advance(units: int) -> None:
        nonlocal done
        with counting:
            done += units

    def report() -> None:
        while not finished.wait(_SECONDS_BETWEEN_LINES):
            log.info("%s: %s of %s", what, f"{done:,}", f"{total:,}")

    log.info("%s: %s to do", what, f"{total:,}")
    threading.Thread(target=report, daemon=True).start()
    try:
        yield advance
    finally:
        finished.set()
