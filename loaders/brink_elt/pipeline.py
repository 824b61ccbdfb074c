"""The stages in order: snapshot, land, build, export."""

from collections.abc import Callable

from .build.dbt import Dbt
from .build.waiting import build
from .errors import SettingsError
from .export.parquet import export, remove_superseded
from .land.pieces import land_waiting
from .operations import replay
from .selection import Selection
from .session import Session
from .snapshot.take import snapshot


def require_sources(session: Session) -> None:
    if not session.settings.sources:
        raise SettingsError("The settings have no source. Add a [[sources]] section.")


def run(
    session: Session, selection: Selection, full: bool, accept_removals: bool, full_refresh: bool
) -> None:
    with Dbt(session) as dbt:
        load(session, selection, full, accept_removals, on_work=dbt.start)
        build(session, dbt, full_refresh)
    _after_build(session, selection)


def load(
    session: Session,
    selection: Selection,
    full: bool,
    accept_removals: bool,
    on_work: Callable[[], object] = lambda: None,
) -> None:
    require_sources(session)
    session.treatment()
    found = snapshot(session, selection, full, accept_removals, on_work)
    # A source whose files expire would lose its history, so whole days go only when they are named.
    if accept_removals and found.gone and selection.start and selection.end:
        replay.withdraw(session, Selection.of(found.gone), "Its files vanished from the source")
    land_waiting(session, selection, accept_removals)


def finish(session: Session, selection: Selection) -> None:
    """Take whatever has landed, in this run or an earlier one, through its remaining steps."""
    with Dbt(session) as dbt:
        build(session, dbt, full_refresh=False)
    _after_build(session, selection)


def _after_build(session: Session, selection: Selection) -> None:
    if session.settings.export and session.result.dbt != "failed":
        export(session, selection)
    else:
        remove_superseded(session)
