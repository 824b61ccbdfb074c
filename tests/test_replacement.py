"""A tenant-day is replaced whole, in every table, however dbt is run."""

import shutil

from support.checkout import copy_checkout, edit
from support.project import D1, D2, D3, TABLES, Project, net_sales, orders


def bare(found):
    """The same orders with no child rows at all, and a dollar more each. This is held."""
    return [
        {name: [] if isinstance(value, list) else value for name, value in order.items()}
        | {"NetSales": order["NetSales"] + 1}
        for order in found
    ]


def send(project, found, *options):
    project.put("s1.json", found)
    project.cli("load", status=1)
    return project.cli("accept", "--tenant", "s1", "--reason", "Corrected", "--json", *options)


def rows_of(tables, tenant, day):
    return {t: [row for row in rows if row[1:3] == (tenant, day)] for t, rows in tables.items()}


def test_a_corrected_file_replaces_its_day_in_all_eighteen_tables(built):
    before = built.staging()
    assert all(rows_of(before, "s1", D1).values())
    assert send(built, bare(orders())).json["tenant_days"] == 1

    after = built.staging()
    counts = {table: len(rows) for table, rows in rows_of(after, "s1", D1).items()}
    assert counts == dict.fromkeys(TABLES, 0) | {"brink_sales2_orders": 12}
    for key in (("s1", D2), ("s2", D1), ("s2", D2)):
        assert rows_of(after, *key) == rows_of(before, *key)
    assert built.sql(
        "select orders_before, orders_after, net_sales_change from audit.restatements"
    ) == [(12, 12, net_sales(bare(orders())) - net_sales(orders()))]
    assert built.one("select count(*) from landing.brink_getorders") == 60
    assert len(built.objects("load/")) == 4 * (18 + 1)


def test_nothing_new_changes_nothing(built):
    def everything():
        names = built.sql(
            "select table_name from information_schema.tables where table_schema = 'landing'"
        )
        return built.objects(), [
            built.sql(f"from landing.{name} order by all") for (name,) in names
        ]

    # The fixture copied the source, so this first run notes the files' new stamps.
    assert built.cli("run").out == "Nothing new.\n"
    before = everything()
    assert built.cli("run").out == "Nothing new.\n"
    assert everything() == before


def test_a_dropped_table_is_not_nothing_new(built):
    before = built.staging()
    built.sql("drop table staging.brink_sales2_order_taxes")
    built.cli("run")
    assert built.staging() == before


def test_partial_builds_and_loads_between_them_end_right(built, tmp_path):
    published = built.daily_sales()
    send(built, bare(orders()), "--no-build")
    built.dbt("run", "--empty")
    built.dbt("build", "--select", "+brink_sales2_order_entry_taxes")
    # This lands in the middle: some models have the second version of the day, and some the first.
    send(built, orders(seed=5, count=14), "--no-build")
    built.put("s3.json", orders("s3", D3), D3)
    built.cli("load")
    built.dbt(
        "run", "--select", "brink_sales2_order_payments", "brink_sales2_orders", "--full-refresh"
    )
    built.dbt("run")
    assert built.daily_sales() == published
    assert built.cli("export", "--json", status=1).json["exported_days"] == 0

    built.dbt("test")
    assert built.daily_sales()["s1", D1] == net_sales(orders(seed=5, count=14))
    assert built.cli("export", "--json").json["exported_days"] == 2

    fresh = Project(tmp_path)
    shutil.copytree(built.root / "source", fresh.root / "source")
    fresh.cli("run")
    assert built.staging() == fresh.staging()
    assert built.daily_sales() == fresh.daily_sales()


def test_a_model_that_fails_midway_keeps_its_rows_and_heals(built, tmp_path):
    before, published = built.staging(), built.daily_sales()
    copy_checkout(tmp_path)
    hook = "      brink_sales2_order_taxes:\n        +post-hook: select error('boom')\n    presentation:"
    edit(tmp_path / "dbt_project.yml", "    presentation:", hook)

    send(built, bare(orders()), "--no-build")
    built.dbt("build", project=tmp_path, status=1)
    half = built.staging()
    assert half["brink_sales2_order_taxes"] == before["brink_sales2_order_taxes"]
    assert rows_of(half, "s1", D1)["brink_sales2_order_payments"] == []
    assert built.daily_sales() == published

    built.cli("run")
    assert rows_of(built.staging(), "s1", D1)["brink_sales2_order_taxes"] == []
    assert built.daily_sales()["s1", D1] == net_sales(bare(orders()))


def test_a_new_landing_schema_leaves_no_rows_of_the_old_one(built):
    built.sql("drop schema landing cascade")
    shutil.rmtree(built.root / "workspace")
    built.cli("run", "--tenant", "s2", "--business-date", D1)
    assert built.daily_sales() == {("s2", D1): net_sales(orders("s2"))}
    assert built.one("select count(*) from staging.brink_sales2_orders") == 12


def test_a_withdrawn_day_leaves_every_table_and_file(built):
    published = built.daily_sales()
    built.cli("withdraw", "--tenant", "s1", "--from", D2, "--reason", "Filed under the wrong date")
    del published["s1", D2]
    assert built.daily_sales() == published
    assert not any(rows_of(built.staging(), "s1", D2).values())
    assert not [key for key in built.objects("load/") if "s1" in key and "dt=2025-11-02" in key]
    assert built.cli("run", "--full", "--tenant", "s1", "--from", D2).out == "Nothing new.\n"
