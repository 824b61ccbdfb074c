"""The steps in order: snapshot, land, names, build, export. Then a report of what is still wrong."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .build.dbt import Dbt
from .build.waiting import build
from .errors import SettingsError
from .export.parquet import export, remove_superseded
from .land.pieces import land_waiting
from .ledger import life, queries
from .ledger.records import Day
from .names.refresh import refresh_names
from .operations.treatment import treat_old_days
from .project import NIGHTLY
from .result import Failure
from .selection import Selection
from .session import Session
from .snapshot.survey import Retake
from .snapshot.take import snapshot


def run(session: Session, selection: Selection, retake: Retake, full_refresh: bool) -> None:
    if full_refresh and (project := session.other_dbt_project):
        raise SettingsError(f"The tables are built by {project}. Pass --full-refresh to dbt there.")
    with Dbt(session) as dbt:
        load(session, selection, retake, on_work=dbt.warm_up)
        build(session, dbt, full_refresh)
    _after_build(session, selection)
    if session.other_dbt_project:
        report_waiting(session, selection)


def load(
    session: Session,
    selection: Selection,
    retake: Retake,
    on_work: Callable[[], object] = lambda: None,
) -> None:
    load_orders(session, selection, retake, on_work)
    refresh_names(session, selection)
    if missing := queries.missing_on_latest_date(session.ledger, selection):
        session.result.missing_date = missing[0][1]
        session.result.missing_tenants = [tenant_id for tenant_id, _ in missing]


def load_orders(
    session: Session,
    selection: Selection,
    retake: Retake,
    on_work: Callable[[], object] = lambda: None,
) -> None:
    # A missing hash key is refused here, before anything is snapshotted.
    session.treatment()
    snapshot(session, selection, retake, on_work)
    land_waiting(session, selection, retake.waived)
    # A late file for a date that retention has passed must not keep its personal data.
    treat_old_days(session, selection)


def finish(session: Session, selection: Selection, with_build: bool) -> None:
    """Take whatever has landed, in this run or an earlier one, through its remaining steps."""
    with finishing(session, selection, with_build):
        pass


@contextmanager
def finishing(
    session: Session, selection: Selection, with_build: bool
) -> Iterator[Callable[[], object]]:
    """Build and export after the block. It may call the yielded function to have dbt parse meanwhile."""
    with Dbt(session) as dbt:
        yield dbt.warm_up if with_build else lambda: None
        session.publish_tenants()
        remove_superseded(session)
        if with_build:
            build(session, dbt, full_refresh=False)
    if with_build:
        _after_build(session, selection)


@contextmanager
def reporting(session: Session, selection: Selection) -> Iterator[None]:
    """Every command ends here, so none succeeds while a day that it selected is failed or held."""

    def trouble(day: Day) -> object:
        return day.key, day.refusal or (day.snapshot_batch_id, day.reader_signature, day.cause)

    before = set(map(trouble, queries.unsettled(session.ledger, selection)))
    yield
    result = session.result
    for day in queries.unsettled(session.ledger, selection):
        status: Any = life.FAILED if day.refusal else day.state
        message = day.refusal or day.message or ""
        reason = day.cause if status == life.HELD else None
        result.failures.append(
            Failure(*day.key, status, message, trouble(day) not in before, reason)
        )
    if message := session.unknown_tenants(selection):
        result.error(message)


def report_waiting(session: Session, selection: Selection) -> None:
    """An export without the days that wait for an earlier step is stale or incomplete."""
    if count := queries.count_waiting(session.ledger, selection):
        where = f" in {project}" if (project := session.other_dbt_project) else ""
        session.result.error(
            f"{count:,} tenant-days wait for dbt to build and test them in the schema "
            f"{session.settings.schemas.staging}. Run `brink-elt load`, then `{NIGHTLY}`{where}, "
            "then `brink-elt export`. If dbt has run, correct schemas.staging."
        )


def _after_build(session: Session, selection: Selection) -> None:
    if session.settings.export and session.result.dbt != "failed":
        export(session, selection)
    else:
        remove_superseded(session)
