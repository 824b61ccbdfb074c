"""Commands on one machine take turns at a DuckDB file, and at the dbt folder."""

from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path

from .errors import BrinkError, Busy, printable
from .progress import log


def lock(path: Path, seconds: int) -> ExitStack:
    """The operating system holds the lock, so a run that dies leaves nothing to clear."""
    from filelock import FileLock, Timeout

    file, held, since = FileLock(path), ExitStack(), path.with_suffix(".since")
    try:
        try:
            held.enter_context(file.acquire(timeout=0))
        except Timeout:
            if not seconds:
                raise
            log.info("%s. Waiting up to %s seconds for it.", _in_progress(since), seconds)
            held.enter_context(file.acquire(timeout=seconds))
        # Each try for the lock rewrites its file, so the time is kept by another.
        since.touch()
        held.callback(since.unlink, missing_ok=True)
    except Timeout:
        advice = ", or raise lock_wait_seconds" * bool(seconds)
        raise Busy(f"{_in_progress(since)}. Try again when it ends{advice}.") from None
    except OSError as error:
        held.close()
        raise BrinkError(printable(f"{path}: {error.strerror}")) from None
    return held


def _in_progress(since: Path) -> str:
    text = "Another brink-elt command is in progress"
    with suppress(OSError):
        started = datetime.fromtimestamp(since.stat().st_mtime).astimezone()
        text += f", since {started:%Y-%m-%d %H:%M:%S %Z}"
    return text
