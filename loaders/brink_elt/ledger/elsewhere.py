"""Other dbt targets build their own tables from the same landing, and may not run again for long."""

from collections.abc import Sequence

from ..project import columns, tables
from ..selection import Selection
from ..settings import Schemas
from .records import Batch
from .tables import Ledger


def forget(ledger: Ledger, batches: Sequence[Batch], own: Schemas) -> None:
    """Take these replaced batches' personal data out of every schema but our own.

    Their staging rows stay, with their figures, until that target's next build replaces them.
    """
    warehouse = ledger.warehouse
    payloads = tables("base")
    found = warehouse.query(
        "select table_schema, table_name from information_schema.tables "
        f"where table_name in {warehouse.literals([*tables('staging'), *payloads])}"
    )
    span = Selection.spanning(batch.key[1] for batch in batches)
    theirs = ledger.within(span, _etl_batch_id=[batch.batch_id for batch in batches])
    for schema, name in found if batches else ():
        table = f"{warehouse.schema(schema)}.{name}"
        if name in payloads and schema != own.base:
            warehouse.query(f"delete from {table} where {theirs}")
        elif name not in payloads and schema != own.staging:
            personal = [c["name"] for c in columns(name) if c.get("config", {}).get("tags")]
            if personal:
                warehouse.query(
                    f"update {table} set {' = null, '.join(personal)} = null where {theirs}"
                )
