"""`demo`: made-up stores, run to the end."""

import os
import shlex
import sys
from datetime import date, timedelta
from pathlib import Path

import click

from ..errors import SettingsError
from . import show

_DEMO_SETTINGS = """\
company_id = "demo"
workspace = "workspace"
time_zone = "America/Chicago"

[[sources]]
url = "source"
folder = "Demo"
format = "xml"
tenant_pattern = '^(?P<tenant_id>[^._]+)'
"""
_DAILY_SALES = (
    "select tenant_id, business_date, transactions, net_sales, tax, tips "
    "from presentation.daily_sales order by 1, 2"
)


def run_demo(folder: str, as_json: bool) -> bool:
    """The demo has a folder and a database of its own, so made-up sales never meet real ones."""
    import duckdb

    from .. import api
    from ..samples import write_fleet

    root = Path(folder)
    config, database = root / "brink-elt.toml", root / "brink.duckdb"
    try:
        is_ours = config.exists() and config.read_text() == _DEMO_SETTINGS
        if root.exists() and any(root.iterdir()) and not is_ours:
            raise SettingsError(f"{root} holds other files. Choose another folder with --dir.")
        root.mkdir(parents=True, exist_ok=True)
        config.write_text(_DEMO_SETTINGS)
        days = [date(2025, 11, 1) + timedelta(days=number) for number in range(3)]
        write_fleet(root / "source", "Demo", ("airport", "downtown"), days, 60, "xml")
    except OSError as error:
        raise SettingsError(
            f"{root}: {error.strerror}. Choose another folder with --dir."
        ) from None

    os.environ.update(BRINK_ELT_TARGET="duckdb", BRINK_ELT_DUCKDB_PATH=str(database))
    if not show.result(api.run(api.load_settings(config)), as_json):
        return False
    if not as_json:
        with duckdb.connect(database, read_only=True) as connection:
            sales = connection.execute(_DAILY_SALES)
            header, rows = [column[0] for column in sales.description], sales.fetchall()
        query = f'import duckdb; duckdb.connect("{database}").sql("from presentation.item_sales").show()'
        click.echo(
            f"\nBuilt the 18 staging tables, presentation and audit in {database},\n"
            f"and Parquet under {root / 'workspace' / 'load'}. Query it next with:\n\n"
            f"  {shlex.quote(sys.executable)} -c {shlex.quote(query)}\n\npresentation.daily_sales"
        )
        show.table(header, rows)
    return True
