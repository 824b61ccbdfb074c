"""A developer adds models, tests and members, with no knowledge of macros/progress/."""

import subprocess
import sys

import pytest

from support.checkout import copy_checkout, edit
from support.project import D1, D2, D3, net_sales, orders

ADDED = {
    # dbt's own kind of incremental model, and the package's.
    "dbt_project/presentation/brink_seen_days.sql": """
        {{ config(materialized='incremental', unique_key='business_date', alias='seen_days') }}
        select distinct business_date from {{ ref('brink_daily_sales') }}""",
    "dbt_project/base/facts/base_brink__tax_lines.sql": """
        select company_id, tenant_id, business_date, order_id, _etl_batch_id, amount
        from {{ ref('brink_sales2_order_taxes') }}""",
    "tests/dbt/brink_no_day_is_huge.sql": (
        "select * from {{ ref('brink_daily_sales') }} where transactions > 30"
    ),
}


@pytest.fixture
def checkout(tmp_path, built):
    """`built` runs this copy's loader, and so this copy's dbt project."""
    built.environment["PYTHONPATH"] = str(tmp_path / "loaders")
    return copy_checkout(tmp_path)


def test_added_models_are_built_and_an_added_test_of_a_view_guards_publication(built, checkout):
    for name, text in ADDED.items():
        (checkout / name).write_text(text)

    def seen_days():
        return {day for (day,) in built.sql("from presentation.seen_days")}

    built.put("s1.json", orders(count=14))
    built.put("s1.json", orders(day=D3), D3)
    built.cli("run")
    published = built.daily_sales()
    assert published["s1", D3] == net_sales(orders(day=D3))
    assert seen_days() == {D1, D2, D3}

    built.put("s1.json", orders(count=40))
    assert "brink_no_day_is_huge" in built.cli("run", status=1).err
    assert built.daily_sales() == published
    # Here the test first sees the load before, which passes.
    built.dbt("run", project=checkout)
    assert "brink_no_day_is_huge" in built.dbt("test", project=checkout, status=1).out
    assert built.daily_sales() == published
    assert built.cli("export", "--json", status=1).json["exported_days"] == 0

    edit(checkout / "tests/dbt/brink_no_day_is_huge.sql", "30", "300")
    built.cli("run")
    assert built.daily_sales()["s1", D1] == net_sales(orders(count=40))
    current = "_etl_batch_id in (select batch_id from landing.brink_batches where is_current)"
    assert built.one(
        f"select sum(amount) from brink_base.base_brink__tax_lines where {current}"
    ) == (built.one("select sum(amount) from staging.brink_sales2_order_taxes"))


def test_a_new_member_is_a_catalog_row_and_a_line_of_a_model(built, checkout):
    found = orders(day=D3)
    found[0]["Entries"][0]["SeatNumber"] = 7
    built.put("s1.json", found, D3)
    assert "Entries.SeatNumber" in built.cli("run").err
    built.sql("create view mine as select count(*) from staging.brink_sales2_order_entries")
    before = built.sql("from mine")

    with (checkout / "seeds/brink_field_catalog.csv").open("a") as catalog:
        catalog.write(
            "order_entry,SeatNumber,integer,true,,,seat_number,,,,Entries.SeatNumber,The seat.\n"
        )
    line = "{{ brink.as_integer('entries.entry.SeatNumber') }} as seat_number,\n"
    model = checkout / "dbt_project/staging/brink_sales2_order_entries.sql"
    edit(model, "{{ brink.envelope(", line + "{{ brink.envelope(")
    generate = [sys.executable, checkout / "scripts/generate.py"]
    assert subprocess.run([*generate, "--check"], check=False).returncode == 1
    subprocess.run(generate, check=True)

    built.cli("run")
    assert built.one("select max(seat_number) from staging.brink_sales2_order_entries") == 7
    assert built.sql("from mine") == before
    assert built.sql("from audit.schema_drift") == []


def test_a_batch_of_another_operation_leaves_its_day_alone(built):
    staging, published = built.staging(), built.daily_sales()
    built.sql("update landing.brink_state set load_seq = load_seq + 1")
    built.sql("""
        insert into landing.brink_batches
        select * replace (
            'f00d' as batch_id, 'Labor2.GetShifts' as operation_name, 5 as order_count,
            (select load_seq from landing.brink_state) as load_seq
        )
        from landing.brink_batches where is_current limit 1
    """)
    built.dbt("build", "--select", "tag:nightly")
    assert (built.staging(), built.daily_sales()) == (staging, published)
    assert built.one("select count(*) from presentation.daily_sales") == len(published)
    assert built.one("select tested_seq = load_seq from landing.brink_state")
