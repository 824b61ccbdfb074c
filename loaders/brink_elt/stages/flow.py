"""The stages in order: snapshot, land, build, export."""

from ..errors import SettingsError
from ..selection import Selection
from . import replay
from .build import build
from .export import export, remove_superseded
from .land import land_waiting
from .session import Session
from .snapshot import snapshot


def require_sources(session: Session) -> None:
    if not session.settings.sources:
        raise SettingsError("The settings have no source. Add a [[sources]] section.")


def load(session: Session, selection: Selection, full: bool, accept_removals: bool) -> None:
    require_sources(session)
    session.treatment()
    found = snapshot(session, selection, full, accept_removals)
    # A source whose files expire would lose its history, so whole days go only when they are named.
    if accept_removals and found.gone and selection.start and selection.end:
        replay.withdraw(session, Selection.of(found.gone), "Its files vanished from the source")
    land_waiting(session, selection, accept_removals)


def finish(session: Session, selection: Selection, full_refresh: bool = False) -> None:
    """Take whatever has landed, in this run or an earlier one, through its remaining steps."""
    build(session, full_refresh)
    if session.settings.export and session.result.dbt != "failed":
        export(session, selection)
    else:
        remove_superseded(session)
