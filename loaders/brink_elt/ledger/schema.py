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
    found = ledger.state().format_version
    if found > FORMAT_VERSION:
        raise BrinkError(
            f"The {ledger.schema} schema has format {found}, and this brink-elt knows "
            f"{FORMAT_VERSION}. Upgrade brink-elt."
        )
    return found


def create(ledger: Ledger) -> None:
    warehouse = ledger.warehouse
    ddl = macros().landing_ddl(
        warehouse.schema(ledger.schema), warehouse.name, secrets.token_hex(16)
    )
    try:
        warehouse.transaction(lambda: run(warehouse, ddl))
    except BrinkError:
        # Two first runs can race to create it.
        if not version(ledger):
            raise


def upgrade(ledger: Ledger) -> None:
    """One transaction does it all, so a kill leaves the old format whole."""
    warehouse = ledger.warehouse

    def once() -> None:
        if ledger.state().format_version < FORMAT_VERSION:
            run(
                warehouse, macros().upgrade_landing(warehouse.schema(ledger.schema), warehouse.name)
            )

    ledger.note(once)
