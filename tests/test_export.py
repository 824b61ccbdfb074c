"""Parquet under load/: equal to staging, and never half a batch or two."""

import io
import json
import re

import duckdb
import pyarrow.parquet as pq
import pytest

from support.project import D1, D2, REPOSITORY, TABLES, net_sales, orders


def pointers(project):
    return [json.loads(data) for key, data in project.objects("load/").items() if "_current" in key]


@pytest.mark.parametrize("stored", ["_etl_row_ordinal // 300 desc, 1, 2, 3", "hash(rowid)"])
def test_the_files_read_back_equal_to_staging(built, stored):
    built.put("s3.json", [])
    built.put("s4.json", orders("s4", count=400))
    built.configure(export=False)
    built.cli("run")
    entries = "staging.brink_sales2_order_entries"
    with duckdb.connect(built.database) as connection:
        connection.execute(
            f"create or replace table {entries} as from {entries} order by {stored}, _etl_row_ordinal"
        )
    built.cli("export")
    assert len(pointers(built)) == 6
    with duckdb.connect(built.database) as connection:
        for table in TABLES:
            staged = connection.sql(
                f"from staging.{table} order by _etl_batch_id, _etl_row_ordinal"
            )
            staged = staged.to_arrow_table()
            rows = []
            for pointer in sorted(pointers(built), key=lambda found: found["batch_id"]):
                entry = pointer["contracts"][table]
                assert entry["uri"].endswith(
                    f"/load/company_id=acme/tenant_id={pointer['tenant_id']}/entity={table}"
                    f"/dt={pointer['business_date']}/batch_id={pointer['batch_id']}/part-0.parquet"
                )
                part = pq.read_table(entry["uri"], partitioning=None)
                assert (part.schema, part.num_rows) == (staged.schema, entry["row_count"])
                rows += part.to_pylist()
            assert rows == staged.to_pylist()
    wildcard = built.root / "workspace/load/*/*/entity=brink_sales2_orders/*/*/*.parquet"
    total = built.one(f"select sum(net_sales) from read_parquet('{wildcard}') where is_closed")
    assert total == sum(built.daily_sales().values())


def test_the_documented_ways_of_reading_work_as_written(built, monkeypatch):
    built.put("007.json", orders("007"))
    built.cli("run")
    monkeypatch.chdir(built.root)
    page, names = (REPOSITORY / "docs" / "exports.md").read_text(), {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    totals = [
        names["orders"]
        .to_pandas()
        .query("is_closed")
        .groupby("tenant_id")
        .net_sales.sum()
        .to_dict(),
        names["frame"].query("is_closed").groupby("tenant_id").net_sales.sum().to_dict(),
        *(
            dict(duckdb.sql(block).fetchall())
            for block in re.findall(r"```sql\n(.*?)```", page, re.DOTALL)
        ),
    ]
    expected = dict(
        built.sql("select tenant_id, sum(net_sales) from presentation.daily_sales group by 1")
    )
    assert totals == [expected] * 4


@pytest.mark.s3
def test_a_failed_write_fails_the_batch_and_a_rerun_repeats_only_the_export(bucket):
    bucket.configure({"format": "xml"}, export=False)
    bucket.put("s1.xml", orders())
    bucket.put("s2.xml", orders("s2"))
    bucket.cli("run")
    assert not bucket.objects("load/")

    bucket.configure({"format": "xml"})
    doomed = "tenant_id=s1/entity=brink_sales2_order_taxes"
    bucket.proxy.before = lambda request: doomed in request.path and (403, "AccessDenied")
    assert "The export failed" in bucket.cli("run", status=1).err
    assert [pointer["tenant_id"] for pointer in pointers(bucket)] == ["s2"]
    states = (
        "select status, checkpoint from landing.brink_batches where is_current order by tenant_id"
    )
    assert bucket.sql(states) == [("failed", "tested"), ("succeeded", "exported")]

    bucket.proxy.before = lambda request: None
    bucket.proxy.requests.clear()
    again = bucket.cli("run", "--json").json
    assert (again["days"], again["dbt"], again["exported_days"]) == ([], "not run", 1)
    writes = [request.path for request in bucket.proxy.requests if request.method == "PUT"]
    assert (len(writes), "_current" in writes[-1]) == (19, True)
    [data] = bucket.objects(
        "load/company_id=acme/tenant_id=s1/entity=brink_sales2_orders/"
    ).values()
    assert net_sales(orders()) == sum(
        row["net_sales"] for row in pq.read_table(io.BytesIO(data)).to_pylist() if row["is_closed"]
    )


def test_rows_lost_after_the_tests_are_not_exported(built):
    built.configure(export=False)
    built.put("s3.json", orders("s3", D2), D2)
    built.cli("run")
    built.sql("delete from staging.brink_sales2_order_taxes where tenant_id = 's3'")
    assert "when it was tested" in built.cli("export", status=1).err
    assert {pointer["tenant_id"] for pointer in pointers(built)} == {"s1", "s2"}


def test_a_view_is_unloaded_as_parquet(built, tmp_path):
    built.cli("export", "--model", "daily_sales", "--to-url", tmp_path / "out", "--to", D1)
    rows = pq.read_table(tmp_path / "out" / "daily_sales.parquet").to_pylist()
    assert {(row["tenant_id"], row["business_date"]): row["net_sales"] for row in rows} == {
        key: net for key, net in built.daily_sales().items() if key[1] == D1
    }
    built.cli("export", "--model", "orders; drop", "--to-url", tmp_path, status=2)
    built.cli("export", "--model", "orders", status=2)
