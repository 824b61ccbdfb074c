"""One history played on Redshift and on DuckDB side by side, for the stand-in and the live suite."""

import io

import pyarrow.parquet as pq

from brink_elt.project import tables
from brink_elt.samples import write_names

from .cases import awkward_day
from .edits import moved
from .project import D2, TABLES, orders

COMPARED = [
    *(("presentation", view, "*") for view in tables("presentation")),
    ("audit", "unnamed", "*"),
    # Order 7 gains only an empty list, which direct landing keeps as a change.
    (
        "audit",
        "restated_orders where order_id <> 7",
        "tenant_id, order_id, change, net_sales_change",
    ),
    ("audit", "coverage", "tenant_id, business_date, status, net_sales"),
    ("audit", "moved_orders", "*"),
    ("audit", "reconciliation", "tenant_id, order_id, check_name, difference"),
    ("audit", "restatements", "tenant_id, net_sales_before, net_sales_after"),
]


class Scenario:
    def __init__(self, remote, local, mode):
        self.remote, self.local = remote, local
        write_names(names := local.root / "names.csv")
        settings = {"time_zone": "America/Chicago", "names": str(names)}
        remote.configure(**settings, **mode)
        local.configure(**settings, export=False)

    def first_load(self):
        self._put("s1.json", awkward_day())
        self._put("s2_a.json", orders("s2")[:5])
        self._put("s2_b.json", orders("s2")[5:])
        self._put("s2.json", [], D2)
        assert all(self._run_and_compare().values())

    def nothing_new(self):
        assert self.remote.cli("run").out == "Nothing new.\n"

    def replaced_days_and_an_emptied_table(self):
        self._put("s1.json", [order | {"Deposits": [], "Discounts": []} for order in awkward_day()])
        self._put("s2_b.json", [order | {"Deposits": []} for order in orders("s2")[5:]])
        self._put("s2.json", [moved(orders("s2")[0], D2)], D2)
        assert self._run_and_compare()["brink_sales2_order_deposits"] == []
        assert len(self.remote.rows("audit", "moved_orders")) == 1

    def parquet_equals_staging(self, days=3):
        files = self.remote.objects("load/")
        for table in TABLES:
            parts = [pq.read_table(io.BytesIO(v)) for k, v in files.items() if f"={table}/" in k]
            exported = [tuple(row.values()) for part in parts for row in part.to_pylist()]
            assert len(parts) == days
            assert sorted(exported, key=str) == sorted(self.remote.rows("staging", table), key=str)
        assert not self.remote.objects("tmp/")

    def _put(self, *arguments):
        self.remote.put(*arguments)
        self.local.put(*arguments)

    def _run_and_compare(self):
        self.remote.cli("run")
        self.local.cli("run")
        for relation in COMPARED:
            assert self.remote.rows(*relation) == self.local.rows(*relation), relation
        staging = self.remote.staging()
        for table, rows in self.local.staging().items():
            for theirs, ours in zip(staging[table], rows, strict=True):
                assert theirs == ours, table
        return staging
