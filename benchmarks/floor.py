"""The least that DuckDB needs: unnest the JSON into 18 tables, with no snapshot, keys or tests.

floor.py SOURCE DATABASE
"""

import sys

import duckdb

from brink_elt.reader.catalog import members
from brink_elt.reader.limits import MODIFIER_DEPTH

TYPES = {
    "date": "timestamp",
    "decimal": "decimal(18, 6)",
    "instant": "struct(DateTime timestamp, OffsetMinutes integer)",
    "text": "varchar",
}


def struct(row, depth=1):
    def kind(member):
        if not member.child:
            return TYPES.get(member.kind, member.kind)
        return struct(member.child, depth + (member.child == row)) + "[]" * (member.kind == "list")

    own = (m for m in members()[row] if m.child != row or depth < MODIFIER_DEPTH)
    return "struct(" + ", ".join(f'"{member.name}" {kind(member)}' for member in own) + ")"


def decompose(connection, row, levels):
    """`levels` are tables of (order_id, item): one, or one for each depth of modifiers."""
    children = [m for m in members()[row] if m.child and m.child != "card_transaction"]
    scalars = ", ".join(f'item."{m.name}"' for m in members()[row] if m not in children)
    for member in children:
        while member.child == row and len(levels) < MODIFIER_DEPTH:
            levels = [*levels, unnested(connection, f"{row}_{len(levels)}", member, levels[-1:])]
    query = " union all ".join(f"select order_id, {scalars} from {level}" for level in levels)
    connection.execute(f'create table "{row}" as {query}')
    for member in children:
        if member.child != row:
            items = unnested(connection, f"{member.child}_0", member, levels)
            decompose(connection, member.child, [items])


def unnested(connection, name, member, parents):
    item = f'unnest(item."{member.name}")' if member.kind == "list" else f'item."{member.name}"'
    query = " union all ".join(f"select order_id, {item} as item from {one}" for one in parents)
    connection.execute(f"create temp view {name} as from ({query}) where item is not null")
    return name


if __name__ == "__main__":
    source, database = sys.argv[1:]
    with duckdb.connect(database, config={"preserve_insertion_order": False}) as connection:
        connection.execute("set enable_progress_bar = false")
        connection.execute(
            "create temp table orders as select item.Id as order_id, item from (select unnest(Orders) "
            "as item from read_json(?, columns = {'Orders': ?}, hive_partitioning = false))",
            [f"{source}/**/*.json", f"{struct('order')}[]"],
        )
        decompose(connection, "order", ["orders"])
        assert connection.execute(
            "select count(*) from duckdb_tables() where not temporary"
        ).fetchall() == [(18,)]
        print(connection.execute('select count(*) from "order"').fetchall()[0][0])
