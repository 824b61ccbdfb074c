"""A dbt-duckdb plugin that opens the database as a large build needs it."""

from contextlib import suppress

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection, InvalidInputException

# DuckDB gives each row group to one core, and holds a table's last one in memory until it commits.
# At the default of 122,880 rows, a load of 100,000 orders would use one core and spill to disk.
_ROW_GROUP = 32768


class Plugin(BasePlugin):
    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        """Only `attach` takes a row group size, so the profile's file is attached again."""
        [(name, path)] = conn.execute(
            "select database_name, path from duckdb_databases() where database_name = current_database()"
        ).fetchall()
        name, path = name.replace('"', '""'), path.replace("'", "''")
        conn.execute(f"""
            attach ':memory:' as "{name} aside";
            use "{name} aside";
            detach "{name}";
            attach '{path}' as "{name}" (row_group_size {_ROW_GROUP});
            use "{name}".main;
            detach "{name} aside";
            set write_buffer_row_group_count = 1;
        """)
        # Reuse memory blocks, rather than fault each one in. This is refused past the machine's memory.
        with suppress(InvalidInputException):
            conn.execute("set block_allocator_memory = '100%'")
