"""Create the landing schema, or upgrade one that an earlier release made."""

import secrets

from ..errors import BrinkError
from .macros import macros, run
from .records import FORMAT_VERSION, TABLES, State
from .tables import Ledger


def version(ledger: Ledger) -> int:
    """The schema's format, or 0 if there is none."""
    if (ledger.schema, TABLES[State]) not in ledger.warehouse.tables([ledger.schema]):
        return 0
    [(found,)] = ledger.warehouse.query(f"select format_version from {ledger.table(State)}")
    if found > FORMAT_VERSION:
        raise BrinkError(
            f"The {ledger.schema} schema has format {found}, and this brink-elt knows "
            f"{FORMAT_VERSION}. Upgrade brink-elt."
        )
    return int(found)


def create(ledger: Ledger) -> None:
    warehouse = ledger.warehouse
    ddl = macros().landing_ddl(
        warehouse.schema(ledger.schema), warehouse.name, secrets.token_hex(16)
    )
    try:
        warehouse.create_schema(ledger.schema)
        warehouse.transaction(lambda: run(warehouse, ddl))
    except BrinkError:
        # Two first runs can race to create it.
        if not version(ledger):
            raise


def upgrade(ledger: Ledger) -> None:
    """One transaction does it all, so a kill leaves the old format whole."""
    warehouse = ledger.warehouse

    def once() -> None:
        if version(ledger) < FORMAT_VERSION:
            run(
                warehouse, macros().upgrade_landing(warehouse.schema(ledger.schema), warehouse.name)
            )

    # Format 1 has no table for the lock, and its writers lock this one.
    warehouse.transaction(once, lock=ledger.table(State))
