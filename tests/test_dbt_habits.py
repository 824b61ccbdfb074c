"""What an analytics engineer does with any dbt project must leave this one right, or be refused."""

import re

import pytest

from support.project import D1, net_sales, orders


def views(project):
    names = project.sql(
        "select table_schema, table_name from information_schema.tables where table_type = 'VIEW'"
    )
    return {name: project.rows(*name) for name in names if name[0] != "main"}


def test_an_empty_run_blanks_no_view(built):
    before = views(built)
    built.dbt("run", "--empty")
    assert views(built) == before


@pytest.mark.parametrize(
    "loss",
    [
        "schema brink_base cascade",
        "table brink_base.brink_published",
        "view brink_base.base_brink__published_moves",
    ],
)
def test_run_rebuilds_what_was_dropped(built, loss):
    before = views(built)
    built.sql(f"drop {loss}")
    assert built.cli("run", "--json").json["dbt"] == "passed"
    assert views(built) == before


def test_an_empty_build_passes_and_vouches_for_no_load(built):
    before = built.daily_sales()
    built.put("s1.json", orders(count=14))
    built.cli("load")
    built.dbt("run")
    built.sql("update staging.brink_sales2_order_taxes set order_tax_key = 'same'")
    built.dbt("build", "--empty", "--exclude-resource-type", "unit_test")
    assert built.daily_sales() == before
    assert "order_taxes breaks unique_key" in built.cli("run", status=1).err


def test_the_ledger_does_not_vouch_for_emptied_tables(built):
    before = views(built)
    built.dbt("run", "--empty", "--full-refresh")
    built.cli("status", "--check", status=1)
    built.cli("run")
    assert views(built) == before


def test_an_earlier_releases_seed_is_made_again(built):
    built.sql("alter table brink_base.brink_field_catalog drop column description")
    built.dbt("seed")
    assert built.one("select count(description) from brink_base.brink_field_catalog") > 100


@pytest.mark.parametrize("place", ["shell", ".env"])
def test_the_embedded_dbt_ignores_the_users_dbt_variables(project, place):
    variables = {"DBT_EMPTY": "true", "DBT_DEFER": "true", "DBT_RESOURCE_TYPES": "seed"}
    if place == "shell":
        project.environment |= variables
    else:
        (project.root / place).write_text("\n".join(map("=".join, variables.items())))
    project.put("s1.json", orders())
    project.cli("run")
    assert project.daily_sales() == {("s1", D1): net_sales(orders())}


@pytest.mark.parametrize("name", ["sales.2026.duckdb", "our sales-2026"])
def test_a_duckdb_file_with_an_unusual_name_is_built_and_its_views_export(project, name):
    project.database = project.root / name
    project.environment["BRINK_ELT_DUCKDB_PATH"] = str(project.database)
    project.put("s1.json", orders())
    project.cli("run")
    project.cli("export", "--model", "orders", "--to-url", file := project.root / "orders.csv")
    assert len(file.read_text().splitlines()) == 1 + len(orders())
    assert project.daily_sales() == {("s1", D1): net_sales(orders())}
    assert not list(project.root.glob("*.wal"))


def test_a_duckdb_file_that_cannot_be_reached_is_not_shown_as_an_empty_warehouse(project):
    # Tests may run as root, whom no permission stops. A name that is too long stops anyone.
    project.environment["BRINK_ELT_DUCKDB_PATH"] = str(project.root / ("x" * 300) / "brink.duckdb")
    assert "too long" in project.cli("status", status=1).err


def test_a_memory_limit_above_the_machines_still_builds(project):
    project.environment["BRINK_ELT_DUCKDB_MEMORY"] = "100TB"
    project.put("s1.json", orders())
    project.cli("run")
    assert project.daily_sales() == {("s1", D1): net_sales(orders())}


def test_a_build_that_runs_out_of_memory_is_tried_one_model_at_a_time(project):
    project.put("s1.json", orders())
    project.cli("load")
    project.environment["BRINK_ELT_DUCKDB_MEMORY"] = "16MB"
    outcome = project.cli("run", status=1)
    log = (project.root / ".brink-elt/logs/dbt.log").read_text()
    assert re.findall(r"Concurrency: (\d+) threads", log) == ["2", "1"]
    assert "Raise BRINK_ELT_DUCKDB_MEMORY" in outcome.text
    del project.environment["BRINK_ELT_DUCKDB_MEMORY"]
    project.cli("run")
    assert project.daily_sales() == {("s1", D1): net_sales(orders())}


def test_the_loaders_dbt_writes_row_groups_small_enough_for_cores_to_share(project):
    project.put("s1.json", orders(count=7500))
    project.cli("run")
    rows, groups = project.sql(
        "select sum(count), count(distinct row_group_id) "
        "from pragma_storage_info('staging.brink_sales2_order_entry_modifiers') where column_path = '[0]'"
    )[0]
    assert rows / groups <= 32768 < rows


def test_a_duckdb_file_named_like_a_schema_works_or_is_refused_by_name(project):
    project.environment["BRINK_ELT_DUCKDB_PATH"] = str(project.root / "landing.duckdb")
    project.put("s1.json", orders())
    assert "Rename the file" in project.cli("run", status=1).err

    project.database = (project.root / "landing.duckdb").rename(project.root / "staging.duckdb")
    project.environment["BRINK_ELT_DUCKDB_PATH"] = str(project.database)
    project.cli("run")
    assert project.daily_sales() == {("s1", D1): net_sales(orders())}
