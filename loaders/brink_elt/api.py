"""The commands as plain functions, for Airflow, Dagster and scripts.

A tenant-day that fails is reported in the result, and the others go on: check `result.ok`.
BrinkError is raised when a command cannot go on at all, and SettingsError for wrong settings.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial

from msgspec.structs import replace

from . import pipeline
from .errors import BrinkError, Busy, SettingsError
from .export import parquet
from .export.views import FileFormat, unload
from .operations import accept as _accept
from .operations import doctor as _doctor
from .operations import recover as _recover
from .operations import rename as _rename
from .operations import replay
from .operations import retain as _retain
from .operations import scrub as _scrub
from .operations import status as _status
from .operations import withdraw as _withdraw
from .operations.doctor import Check
from .operations.retain import RetentionPlan
from .operations.status import BatchStatus, DayStatus, Status
from .pipeline import reporting
from .result import DayResult, Failure, Result, SnapshotResult
from .selection import EVERYTHING, Selection
from .session import Session, new_session, open_session, open_to_look
from .settings import Settings, load_settings
from .snapshot import take
from .snapshot.retry import snapshot_as
from .snapshot.survey import Retake

__all__ = [
    "BatchStatus",
    "BrinkError",
    "Busy",
    "Check",
    "DayResult",
    "DayStatus",
    "Failure",
    "Result",
    "RetentionPlan",
    "Selection",
    "Settings",
    "SettingsError",
    "SnapshotResult",
    "Status",
    "accept",
    "doctor",
    "export",
    "export_model",
    "load",
    "load_settings",
    "normalize",
    "recover",
    "rename",
    "restore",
    "retain",
    "run",
    "scrub",
    "snapshot",
    "status",
    "watch",
    "withdraw",
]


def run(
    settings: Settings,
    selection: Selection = EVERYTHING,
    *,
    full: bool = False,
    accept_removals: bool = False,
    full_refresh: bool = False,
    trigger: str = "manual",
    requested_by: str | None = None,
) -> Result:
    """Load, then `dbt build`, then export."""
    with open_session(settings, trigger, requested_by) as session, reporting(session, selection):
        pipeline.run(session, selection, Retake(full, accept_removals), full_refresh)
    return session.result


def load(
    settings: Settings,
    selection: Selection = EVERYTHING,
    *,
    full: bool = False,
    accept_removals: bool = False,
    trigger: str = "manual",
    requested_by: str | None = None,
) -> Result:
    """Snapshot, then land."""
    with open_session(settings, trigger, requested_by) as session, reporting(session, selection):
        pipeline.load(session, selection, Retake(full, accept_removals))
    return session.result


def snapshot(
    settings: Settings,
    selection: Selection = EVERYTHING,
    *,
    full: bool = False,
    accept_removals: bool = False,
    dry_run: bool = False,
    batch_id: str | None = None,
    trigger: str = "manual",
    requested_by: str | None = None,
) -> Result:
    """Snapshot the new and changed tenant-days."""
    if dry_run and batch_id:
        raise SettingsError("--dry-run and --batch-id do not go together.")
    opened = open_to_look(settings) if dry_run else open_session(settings, trigger, requested_by)
    retake = Retake(full, accept_removals)
    with opened as session, reporting(session, selection):
        if dry_run:
            take.dry_run(session, selection, retake)
        elif batch_id is not None:
            snapshot_as(session, batch_id, selection, retake)
        else:
            take.snapshot(session, selection, retake)
    return session.result


def export(settings: Settings, selection: Selection = EVERYTHING) -> Result:
    """Write Parquet for the tested tenant-days that lack it."""
    with open_session(settings) as session, reporting(session, selection):
        parquet.export(session, selection)
        pipeline.report_waiting(session, selection)
    return session.result


def export_model(
    settings: Settings,
    model: str,
    to_url: str,
    selection: Selection = EVERYTHING,
    *,
    format: FileFormat | None = None,
) -> Result:
    """Write one presentation view to a file."""
    with open_to_look(settings) as session, reporting(session, selection):
        unload(session, selection, model, to_url, format)
        pipeline.report_waiting(session, selection)
    return session.result


def normalize(
    settings: Settings,
    selection: Selection,
    *,
    extract_batch_id: str | None = None,
    force_reset: bool = False,
    accept_removals: bool = False,
    build: bool = True,
    trigger: str = "manual",
    requested_by: str | None = None,
) -> Result:
    """Rebuild tenant-days from their snapshots, without the source."""
    with _changing(settings, selection, build, trigger, requested_by) as session:
        waived = Retake(with_removals=accept_removals).waived
        replay.normalize(session, selection, extract_batch_id, force_reset, waived)
    return session.result


def restore(
    settings: Settings,
    tenant_id: str,
    business_date: date,
    extract_batch_id: str,
    *,
    build: bool = True,
    trigger: str = "restore",
    requested_by: str | None = None,
) -> Result:
    """Land an earlier snapshot as the tenant-day's current batch."""
    selection = Selection((tenant_id,), business_date, business_date)
    with _changing(settings, selection, build, trigger, requested_by) as session:
        replay.restore(session, selection, extract_batch_id)
    return session.result


def accept(
    settings: Settings,
    selection: Selection,
    reason: str,
    *,
    build: bool = True,
    trigger: str = "accept",
    requested_by: str | None = None,
) -> Result:
    """Land the snapshots of held tenant-days as they are. A duplicate stays held."""
    with _changing(settings, selection, build, trigger, requested_by) as session:
        _accept.accept(session, selection, reason)
    return session.result


def rename(
    settings: Settings,
    tenant_id: str,
    to: str,
    *,
    build: bool = True,
    trigger: str = "rename",
    requested_by: str | None = None,
) -> Result:
    """Move a store's history to its new id."""
    selection = Selection((tenant_id, to))
    with _changing(settings, selection, build, trigger, requested_by) as session:
        _rename.rename(session, tenant_id, to)
    return session.result


def withdraw(
    settings: Settings,
    selection: Selection,
    reason: str,
    *,
    build: bool = True,
    trigger: str = "withdraw",
    requested_by: str | None = None,
) -> Result:
    """Take tenant-days out of staging and exports, and dismiss their failures."""
    with _changing(settings, selection, build, trigger, requested_by) as session:
        _withdraw.withdraw(session, selection, reason)
    return session.result


def recover(settings: Settings, *, build: bool = True, requested_by: str | None = None) -> Result:
    """Pair this warehouse with the workspace, and rebuild it from there without the source."""
    with _changing(settings, EVERYTHING, build, "recover", requested_by, paired=False) as session:
        _recover.recover(session)
    return session.result


def retain(
    settings: Settings,
    *,
    older_than_days: int | None = None,
    apply: bool = False,
    build: bool = True,
    requested_by: str | None = None,
) -> tuple[RetentionPlan, Result]:
    """Work out what the retention policy would do, and with `apply` do it."""
    opened = open_session(settings, "retention", requested_by) if apply else open_to_look(settings)
    with opened as session:
        plan = _retain.retain(session, older_than_days, apply)
        if apply:
            pipeline.finish(session, EVERYTHING, build)
    return plan, session.result


def scrub(settings: Settings, *, build: bool = True, requested_by: str | None = None) -> Result:
    """Remove the card data that 0.1.0 let into landing, staging, failed/ and the Parquet."""
    with open_session(settings, "scrub", requested_by) as session:
        _scrub.scrub(session)
        pipeline.finish(session, EVERYTHING, build)
        parquet.remove_superseded(session, at_once=True)
    return session.result


def status(settings: Settings, selection: Selection = EVERYTHING, *, wait: bool = True) -> Status:
    """Where each selected tenant-day stands. Without `wait`, a run in progress raises Busy."""
    settings = settings if wait else replace(settings, lock_wait_seconds=0)
    with open_to_look(settings, paired=False) as session:
        return _status.status(session, selection)


def doctor(settings: Settings) -> list[Check]:
    """Check the settings, the sources, the tokens and the warehouse."""
    return _doctor.doctor(new_session(settings))


def watch(
    settings: Settings,
    *,
    queue_url: str | None = None,
    window: float = 10,
    until_empty: bool = False,
    build: bool = True,
    stop: threading.Event | None = None,
    on_round: Callable[[Result], None] = lambda _: None,
) -> Result:
    """Load from S3 event notifications until `stop` is set, or the queue stays empty."""
    from .operations.watch import watch as watch_queue

    url = queue_url or settings.queue_url
    if url is None:
        raise SettingsError("`watch` needs --queue-url, or queue_url in the settings.")
    # Events are about files. An API source is for `run`, on a schedule.
    settings = replace(settings, sources=tuple(s for s in settings.sources if not s.is_api))
    connect = partial(open_session, settings, "event")
    stop = stop or threading.Event()
    return watch_queue(settings, connect, url, window, until_empty, build, stop, on_round)


@contextmanager
def _changing(
    settings: Settings,
    selection: Selection,
    build: bool,
    trigger: str,
    requested_by: str | None,
    paired: bool = True,
) -> Iterator[Session]:
    """For a command that changes days that are there: after the block, build, export and report."""
    with (
        open_session(settings, trigger, requested_by, paired) as session,
        reporting(session, selection),
        pipeline.finishing(session, selection, build) as start_dbt,
    ):
        start_dbt()
        yield session
