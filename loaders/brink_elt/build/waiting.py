"""Run `dbt build` when the ledger says that something waits for it."""

from ..errors import printable
from ..ledger import queries
from ..project import tables, views
from ..session import Session
from .dbt import Dbt

_MOST_MESSAGES = 8
_BOOKKEEPING = ("brink_progress", "brink_published", "brink_passed_tests")


def build(session: Session, dbt: Dbt, full_refresh: bool) -> None:
    ledger, result = session.ledger, session.result
    if not (full_refresh or _is_waiting(session)):
        return
    load_seq = ledger.state().load_seq
    ledger.warehouse.close()
    errors = dbt.build(full_refresh)
    if not errors and ledger.state().tested_seq < load_seq:
        errors = ["dbt passed, but the ledger does not have every batch as tested. Run again."]
    result.dbt = "failed" if errors else "passed"
    if errors:
        errors[_MOST_MESSAGES:] = [
            f"dbt failed, so presentation and export stay as they were. Its log is {dbt.log}. "
            "If a table was damaged, rebuild from landing with `brink-elt run --full-refresh`."
        ]
        for error in errors:
            result.error(printable(error))
    elif result.days:
        counts = queries.row_counts(ledger, (day.batch_id for day in result.days))
        for day in result.days:
            day.rows = counts.get(day.batch_id)


def _is_waiting(session: Session) -> bool:
    ledger, schemas = session.ledger, session.settings.schemas
    state = ledger.state()
    if state.tested_seq < state.load_seq:
        return True
    base = {*tables("base"), *tables("base/facts"), *_BOOKKEEPING}
    expected = {schemas.base: base}
    for layer in ("staging", "presentation", "audit"):
        expected.setdefault(getattr(schemas, layer), set()).update(tables(layer))
    missing = {(schema, name) for schema, names in expected.items() for name in names}
    missing -= ledger.warehouse.tables(expected)
    # Redshift does not promise to list a late-binding view in information_schema.
    unsure = views() if ledger.warehouse.name == "redshift" else set()
    return any(name not in unsure for _, name in missing)
