"""`demo`: made-up stores, run to the end."""

import json
import os
import shlex
import sys
from datetime import date, timedelta
from pathlib import Path

import click

from ..errors import SettingsError
from . import show

_SETTINGS = """\
company_id = "demo"
workspace = "workspace"
time_zone = "America/Chicago"
names = "names.csv"

[[sources]]
url = "source"
folder = "Demo"
format = "xml"
tenant_pattern = '^(?P<tenant_id>[^._]+)'

[tenants]
airport = { name = "Airport", region = "North" }
downtown = { name = "Downtown", region = "North" }
lakeside = { name = "Lakeside", region = "South" }
"""
_DAYS = [date(2025, 11, 1) + timedelta(days=number) for number in range(35)]
# Each store's orders, from Monday to Sunday.
_ORDERS = {
    "airport": (64, 60, 60, 66, 78, 62, 74),
    "downtown": (60, 64, 68, 72, 84, 70, 60),
    "lakeside": (30, 30, 34, 38, 52, 64, 58),
}
_REPORTS = {
    f"presentation.daily_sales on {_DAYS[-1]:%A %Y-%m-%d}": f"""
        select
            tenant_name as store, region, transactions, average_check, net_sales,
            net_sales_last_week as last_week,
            format('{{:+.1f}}%', 100 * net_sales / net_sales_last_week - 100) as change
        from presentation.daily_sales where business_date = '{_DAYS[-1]}' order by 1""",
    "The top items of that day, from presentation.item_sales": f"""
        select
            item_name as item, category, cast(sum(quantity) as integer) as sold,
            sum(net_sales) as net_sales
        from presentation.item_sales where business_date = '{_DAYS[-1]}'
        group by 1, 2 order by 4 desc limit 5""",
}


def run_demo(folder: str, as_json: bool) -> bool:
    """The demo has a folder and a database of its own, so made-up sales never meet real ones."""
    import duckdb

    from .. import api

    root = Path(folder)
    database = root / "brink.duckdb"
    try:
        config = _write_stores(root)
    except OSError as error:
        raise SettingsError(
            f"{root}: {error.strerror}. Choose another folder with --dir."
        ) from None

    os.environ.update(BRINK_ELT_TARGET="duckdb", BRINK_ELT_DUCKDB_PATH=str(database))
    if not show.result(api.run(api.load_settings(config)), as_json):
        return False
    if not as_json:
        view = "from presentation.employee_activity"
        query = f"import duckdb; duckdb.connect({json.dumps(str(database))}).sql({json.dumps(view)}).show()"
        click.echo(
            f"\nBuilt the 18 staging tables, presentation and audit in {database},\n"
            f"and Parquet under {root / 'workspace' / 'load'}. Query it next with:\n\n"
            f"  {shlex.quote(sys.executable)} -c {shlex.quote(query)}"
        )
        with duckdb.connect(database, read_only=True) as connection:
            for title, report in _REPORTS.items():
                found = connection.execute(report)
                click.echo(f"\n{title}")
                show.table([column[0] for column in found.description], found.fetchall())
    return True


def _write_stores(root: Path) -> Path:
    from ..samples import write_fleet, write_names

    config = root / "brink-elt.toml"
    is_ours = config.exists() and config.read_text().splitlines()[:3] == _SETTINGS.splitlines()[:3]
    if root.exists() and any(root.iterdir()) and not is_ours:
        raise SettingsError(f"{root} holds other files. Choose another folder with --dir.")
    root.mkdir(parents=True, exist_ok=True)
    config.write_text(_SETTINGS)
    write_names(root / "names.csv")
    for store, orders in _ORDERS.items():
        for day in _DAYS:
            write_fleet(root / "source", "Demo", [store], [day], orders[day.weekday()], "xml")
    return config
