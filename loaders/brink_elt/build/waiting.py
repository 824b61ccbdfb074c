"""Run `dbt build` when the ledger says that something waits for it, or a table has gone."""

import re
import time

from ..errors import printable
from ..ledger import queries
from ..progress import log
from ..project import NIGHTLY, seeds, tables
from ..session import Session
from .dbt import Dbt

_MOST_MESSAGES = 8
_ATTEMPTS = 3
# What dbt-redshift would repeat by itself, were its `retries` not off, and a lost race.
_MAY_PASS = re.compile(
    "could not open relation with OID|conflict with concurrent transaction|deadlock detected"
    "|Serializable isolation violation|communication error|connection (is closed|time ?out)|BrokenPipe"
)
_OUT_OF_MEMORY = re.compile("Out of Memory Error|(allocate|pin) block")


def build(session: Session, dbt: Dbt, full_refresh: bool) -> None:
    ledger, result = session.ledger, session.result
    state = ledger.state()
    is_behind = state.tested_seq < state.load_seq
    if project := session.other_dbt_project:
        result.notes += [f"dbt runs elsewhere. Next, run `{NIGHTLY}` in {project}."] * is_behind
        return
    # Views and seeds change only with the project, so most nights leave them as they are.
    is_whole = not full_refresh and not _lacks_a_relation(session)
    if is_whole and not is_behind and state.dbt_fingerprint in (None, dbt.fingerprint):
        return
    ledger.warehouse.close()
    tables_only = is_whole and state.dbt_fingerprint == dbt.fingerprint
    errors = _build_until_settled(dbt, full_refresh, tables_only)
    if not errors and ledger.state().tested_seq < state.load_seq:
        errors = ["dbt passed, but the ledger does not have every batch as tested. Run again."]
    result.dbt = "failed" if errors else "passed"
    if errors:
        remedy = (
            "Raise BRINK_ELT_DUCKDB_MEMORY, and run again."
            if any(map(_OUT_OF_MEMORY.search, errors))
            else "If a table was damaged, rebuild from landing with `brink-elt run --full-refresh`."
        )
        errors[_MOST_MESSAGES:] = [
            f"dbt failed, so presentation and export stay as they were. Its log is {dbt.log}. "
            + remedy
        ]
        for error in errors:
            result.error(printable(error))
    elif result.days:
        counts = queries.row_counts(ledger, (day.batch_id for day in result.days))
        for day in result.days:
            day.rows = counts.get(day.batch_id)


def _build_until_settled(dbt: Dbt, full_refresh: bool, tables_only: bool) -> list[str]:
    """Each model commits its rows with its progress, so a build is safe to repeat."""
    for attempt in range(1, _ATTEMPTS):
        errors = dbt.build(full_refresh, tables_only)
        if any(map(_OUT_OF_MEMORY.search, errors)):
            # Two large models at once can pass DuckDB's limit, where either alone would spill.
            log.info("DuckDB ran out of memory. Building again, one model at a time.")
            return dbt.build(full_refresh, tables_only, one_at_a_time=True)
        if not (passing := next(filter(_MAY_PASS.search, errors), None)):
            return errors
        log.info("Building again after an error that may pass: %s", printable(passing))
        time.sleep(2 * attempt)
    return dbt.build(full_refresh, tables_only)


def _lacks_a_relation(session: Session) -> bool:
    schemas, prefix = session.settings.schemas, session.settings.alias_prefix
    base = (*tables("base"), *tables("base/facts"), *tables("base/views"), *seeds())
    expected = {
        *((schemas.base, name) for name in (*base, "brink_progress", "brink_published")),
        *((schemas.staging, name) for name in tables("staging")),
        *((schemas.presentation, prefix + name) for name in tables("presentation")),
        *((schemas.audit, prefix + name) for name in tables("audit")),
    }
    return not expected <= session.ledger.warehouse.tables({schema for schema, _ in expected})
