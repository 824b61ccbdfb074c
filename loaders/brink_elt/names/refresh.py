"""Bring the stored names level with the file, the lookups, the renames and `personal_data`."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta

from ..errors import BrinkError, printable, some
from ..ledger import names, queries
from ..ledger.records import Name
from ..reader import Treatment
from ..selection import Selection
from ..session import Session
from ..settings import Settings
from .kinds import API, EMPLOYEE
from .lookups import look_up
from .spreadsheet import read_sheet


def refresh_names(session: Session, selection: Selection) -> None:
    """What cannot be read is reported, and keeps the names that it gave before."""
    settings = session.settings
    stores = [name for name in settings.api_stores if _may_have_news(settings, name, selection)]
    settle_names(session, _from_file(session), look_up(session, stores) if stores else ())


def settle_names(
    session: Session, sheet: Sequence[Name] | None = None, looked_up: Sequence[Name] = ()
) -> None:
    """`sheet` replaces the file's stored rows. `looked_up` adds to the API's, which never go."""
    treatment = session.treatment()

    def edit(stored: list[Name]) -> Iterator[Name]:
        kept = {row.key: row for row in stored if sheet is None or row.origin == API}
        fresh = [_completed(row, kept.get(row.key)) for row in looked_up]
        rows = _following_renames(session, [*kept.values(), *(sheet or ()), *fresh])
        return (_treated(row, treatment) for row in rows)

    try:
        names.change(session.ledger, session.workspace, edit)
    except BrinkError as error:
        session.result.error(f"The names were not stored: {error}. The next run tries again.")


def _may_have_news(settings: Settings, tenant_id: str, selection: Selection) -> bool:
    """A store that closed long ago may have no tokens left, so it is asked only for a backfill."""
    lookback = timedelta(days=settings.api_stores[tenant_id].lookback_days + 1)
    since = (selection.start or date.min) if selection.is_dated else date.today() - lookback
    return selection.has_tenant(tenant_id) and since <= (
        settings.tenants[tenant_id].closed or since
    )


def _from_file(session: Session) -> list[Name] | None:
    settings, notes = session.settings, session.result.notes
    if settings.names is None:
        return []
    try:
        sheet = read_sheet(settings.names, settings.company_id)
    except BrinkError as error:
        session.result.error(f"{error}. Until then, its names stay as they were.")
        return None
    if sheet.ignored_columns:
        ignored = printable(some([column[:40] for column in sheet.ignored_columns]))
        notes.append(f"Warning: these columns of the names file are ignored: {ignored}.")
    unknown = {row.tenant_id for row in sheet.names if row.tenant_id} - settings.tenant_ids
    if unknown and (unknown := unknown - queries.tenant_ids(session.ledger)):
        notes.append(
            "Warning: the names file has rows for stores that have no day and no settings: "
            f"{some(sorted(unknown))}. Check its tenant_id column."
        )
    return sheet.names


def _completed(row: Name, old: Name | None) -> Name:
    """A blank name, or a category that could not be looked up (None), takes nothing away."""
    old = old or row
    category = old.category if row.category is None else row.category
    return (row if row.name else old)._replace(category=category or None)


def _following_renames(session: Session, rows: list[Name]) -> Iterable[Name]:
    """The file may go on naming a store by its old id. A row under the new one wins."""
    renames = queries.renames(session.ledger) if any(row.tenant_id for row in rows) else {}

    def moved(row: Name) -> Name:
        for _ in renames:
            row = row._replace(tenant_id=renames.get(row.tenant_id or "", row.tenant_id))
        return row

    return (
        *(moved(row) for row in rows if row.tenant_id in renames),
        *(row for row in rows if row.tenant_id not in renames),
    )


def _treated(row: Name, treatment: Treatment) -> Name:
    if row.kind != EMPLOYEE or not row.name or (row.is_hashed and treatment.mode != "drop"):
        return row
    return row._replace(name=treatment.apply(row.name), is_hashed=treatment.mode == "hash")
