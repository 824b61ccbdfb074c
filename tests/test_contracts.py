"""The catalog, the models and the contracts agree, and the tables hold exactly what the files do."""

import csv
import hashlib
import re
from collections import defaultdict
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal

import duckdb
import pytest
import yaml
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from support.cases import awkward_day
from support.project import D1, D2, REPOSITORY, TABLES, Project, orders

with (REPOSITORY / "seeds" / "brink_field_catalog.csv").open() as file:
    CATALOG = list(csv.DictReader(file))
MEMBERS = defaultdict(list)
for line in CATALOG:
    MEMBERS[line["parent"]].append(line)
STAGING = REPOSITORY / "dbt_project" / "staging"
CONTRACTS = {t: yaml.safe_load((STAGING / f"{t}.yml").read_text())["models"][0] for t in TABLES}
ROWS = {
    column["name"].removesuffix("_ordinal"): table
    for table, contract in CONTRACTS.items()
    for column in contract["columns"]
    if column["name"].endswith("_ordinal") and column["name"][0] != "_"
}
TYPES = {"decimal": "decimal(18,6)", "instant": "timestamp"}


def columns_of(row):
    """A payment's transaction has no table, so its members are the payment's columns."""
    found = MEMBERS[row] + (MEMBERS["card_transaction"] if row == "order_payment" else [])
    return [member for member in found if member["column_name"]]


def test_there_are_eighteen_contracts_one_for_each_kind_of_row():
    assert len(TABLES) == 18
    assert set(ROWS) == set(MEMBERS) - {"card_transaction"}


@pytest.mark.parametrize("row", ROWS)
def test_the_catalog_the_model_and_the_contract_agree(row):
    contract, sql = CONTRACTS[ROWS[row]], (STAGING / f"{ROWS[row]}.sql").read_text()
    declared = {column["name"]: column for column in contract["columns"]}
    for member in columns_of(row):
        kind, column = member["kind"], declared.pop(member["column_name"])
        expected = f"varchar({member['max_bytes']})" if kind == "text" else TYPES.get(kind, kind)
        assert column["data_type"] == expected
        tags = column.get("config", {}).get("tags", [""])
        assert tags == [member["sensitivity"].removesuffix("_number")]
        if column["name"] != "order_id":
            macro = "last_four" if member["sensitivity"] == "card_number" else kind
            assert any(
                f"brink.as_{macro}(" in line and f".{member['member']}')" in line
                for line in sql.splitlines()
            )
        if kind == "instant":
            assert declared.pop(f"{column['name']}_offset_minutes")["data_type"] == "integer"
    shared = ("company_id", "tenant_id", "business_date", "order_id", "modifier_depth")
    strays = [n for n in declared if n not in shared and not n.endswith(("_key", "_ordinal"))]
    assert [name for name in strays if not name.startswith("_etl_")] == []
    assert sum(name.startswith("_etl_") for name in declared) == 8
    assert all(column["description"] for column in contract["columns"])
    [test] = contract["data_tests"]
    assert ("parent" in test["brink.invariants"]["arguments"]) == (row != "order")


def typed(member, value):
    kind = member["kind"]
    value = value["DateTime"] if kind == "instant" and value else value
    if value is None or (kind in ("instant", "timestamp", "date") and value.startswith("0001")):
        return None
    if kind == "decimal":
        return Decimal(value).quantize(Decimal("0.000001"), ROUND_HALF_UP)
    if kind == "date":
        return date.fromisoformat(value[:10])
    if kind in ("instant", "timestamp"):
        return datetime.fromisoformat(value.rstrip("Z")[:26])
    return value[-4:] if member["sensitivity"] == "card_number" else value


def expected_rows(tenant, day, found):
    """What the 18 tables should hold, worked out from the orders without any of the product."""
    tables = defaultdict(list)

    def add(row, node, inherited, parent_key, ordinal, depth):
        label = "pair" if row.endswith("data") else row.split("_")[-1]
        text = (
            f"{parent_key}|{label}|{ordinal}" if parent_key else f"acme|{tenant}|{day}|{node['Id']}"
        )
        key = hashlib.md5(text.encode()).hexdigest()
        inherited = inherited | {f"{row}_key": key}
        values = inherited | {f"{row}_ordinal": ordinal, "_etl_row_ordinal": len(tables[row])}
        if row == "order_entry_modifier":
            values |= {
                "modifier_depth": depth,
                "parent_modifier_key": parent_key if depth > 1 else None,
            }
        flat = node | (node.get("CreditCardTransactionInformation") or {})
        for member in columns_of(row):
            name, value = member["column_name"], flat.get(member["member"])
            values[name] = typed(member, value)
            if member["kind"] == "instant":
                values[f"{name}_offset_minutes"] = values[name] and value["OffsetMinutes"]
        if row.endswith("data") and "token" in values["name"].lower():
            values["value"] = None
        tables[row].append(values)
        for member in MEMBERS[row]:
            children = node.get(member["member"]) if member["child"] in ROWS else None
            for place, child in enumerate(
                [children] if isinstance(children, dict) else children or []
            ):
                add(
                    member["child"],
                    child,
                    inherited,
                    key,
                    place,
                    depth + (member["member"] == "Modifiers"),
                )

    for place, order in enumerate(found):
        day_columns = {"company_id": "acme", "tenant_id": tenant, "business_date": day}
        add("order", order, day_columns | {"order_id": order["Id"]}, None, place, 0)
    return tables


# An example is a whole build, so there are two of eight stores each, and no shrinking.
@settings(max_examples=2, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(st.lists(st.integers(0, 10**9), min_size=8, max_size=8))
def test_generated_orders_equal_the_built_tables_column_by_column(tmp_path_factory, seeds):
    project = Project(tmp_path_factory.mktemp("property"))
    project.configure({}, {"format": "xml"}, export=False)
    days = {(f"s{n}", D1): orders(f"s{n}", D1, 40, seed) for n, seed in enumerate(seeds)}
    days |= {(tenant, D2): awkward_day(tenant, D2) for tenant in ("s0", "s1")}
    for (tenant, day), found in days.items():
        project.put(f"{tenant}.{'xml' if int(tenant[1]) % 2 else 'json'}", found, day)
    project.cli("run")

    expected = [expected_rows(*key, found) for key, found in sorted(days.items())]
    with duckdb.connect(project.database) as connection:
        for row, table in ROWS.items():
            query = f"from staging.{table} order by tenant_id, business_date, _etl_row_ordinal"
            built = connection.sql(query).to_arrow_table().to_pylist()
            assert built, table
            for one in built:
                is_xml = int(one["tenant_id"][1]) % 2
                entity = "sales2_get_orders" if is_xml else "fleet_s3_import"
                assert one.pop("_etl_source_type") == entity
                assert f"/entity={entity}/" in one.pop("_etl_raw_s3_path")
                assert one.pop("_etl_contract_name") == f"staging.{table}"
                assert (one.pop("_etl_operation_name"), one.pop("_etl_schema_version")) == (
                    "Sales2.GetOrders",
                    1,
                )
                assert int(one.pop("_etl_batch_id"), 16) and one.pop("_etl_ingested_at")
            assert built == [one for tables in expected for one in tables[row]], table
    assert (
        project.one("select max(modifier_depth) from staging.brink_sales2_order_entry_modifiers")
        == 8
    )
    assert project.one("select max(order_id) from staging.brink_sales2_orders") == 2**63 - 1
    assert "SAMPLETOKEN" not in str(project.sql("from landing.brink_getorders"))


DAMAGE = {
    "order_taxes_unique_key": "update {}order_taxes set order_tax_key = 'same'",
    "order_payment_details_has_parent": "update {}order_payment_details set order_payment_key = 'no'",
    "order_entry_modifiers_nested_has_parent": (
        "update {}order_entry_modifiers set parent_modifier_key = 'no' where modifier_depth = 8"
    ),
    # A lost tail, a wholly lost list, a shifted list and a repeated ordinal.
    "order_entry_taxes_complete_ordinals": (
        "delete from {}order_entry_taxes where order_entry_tax_ordinal = 1"
    ),
    "order_deposits_complete_ordinals": "delete from {}order_deposits",
    "order_entry_voids_complete_ordinals": "update {}order_entry_voids set order_entry_void_ordinal = 5",
    "order_entries_complete_ordinals": (
        "update {}order_entries set order_entry_ordinal = 0 where order_entry_ordinal = 1 "
        "and order_key in (select order_key from {}order_entries where order_entry_ordinal = 2)"
    ),
    "orders_complete_ordinals": "update {}orders set order_ordinal = 99 where order_ordinal = 3",
    "order_discounts_gapless_row_ordinals": (
        "update {}order_discounts set _etl_row_ordinal = _etl_row_ordinal + 1"
    ),
    "order_surcharge_taxes_only_current_batches": "update {}order_surcharge_taxes set _etl_batch_id = 'a'",
    "orders_tie_to_ledger": "update {}orders set net_sales = net_sales + 0.01 where order_ordinal = 0",
}


def test_each_invariant_fails_on_its_damage_and_the_failure_stands_until_it_is_mended(built):
    healthy = built.staging()
    for statement in DAMAGE.values():
        built.sql(statement.replace("{}", "staging.brink_sales2_"))
    said = built.dbt("test", status=1).out
    failed = set(map("_".join, re.findall(r"staging\.brink_sales2_(\w+) breaks (\w+)", said)))
    assert failed >= DAMAGE.keys()
    assert not [name for name in failed if "promotions" in name and "has_parent" not in name]

    assert "brink_sales2_order_deposits breaks complete_ordinals" in built.cli("run", status=1).err
    built.cli("run", "--full-refresh")
    assert built.staging() == healthy


def test_plain_dbt_build_works_before_any_load_and_after(project, built):
    first = project.dbt("build")
    assert "WARN=0" in first.out
    assert "eprecat" not in first.out
    assert project.staging() == {table: [] for table in TABLES}
    for tenant in ("s1", "s2"):
        for day in (D1, D2):
            project.put(f"{tenant}.json", orders(tenant, day), day)
    project.cli("load")
    assert "wait for dbt" in project.cli("export", status=1).err
    project.dbt("build")
    assert project.staging() == built.staging()
    assert project.cli("export", "--json").json["exported_days"] == 4
    assert project.cli("run", "--json").json["dbt"] == "not run"
    assert "PASS" in project.dbt("source", "freshness").out


def test_item_tender_and_summary_figures_are_tested_against_staging(built):
    built.sql("update brink_base.base_brink__line_facts set net_sales = net_sales + 0.01")
    built.sql("delete from brink_base.base_brink__payment_facts where tips > 0")
    built.sql("delete from brink_base.base_brink__amount_facts where kind = 'void_reason'")
    said = built.dbt("test", "--select", "test_type:singular", status=1).out
    assert set(re.findall(r"FAIL \d+ (\w+)", said)) >= {
        "brink_summaries_tie_to_orders",
        "brink_item_sales_tie_to_staging",
        "brink_tender_sales_tie_to_staging",
    }
