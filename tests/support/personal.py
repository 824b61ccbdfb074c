"""Orders with a marker in every personal member, and a search for it in all that is stored."""

import csv
import gzip
import io

import pyarrow.parquet as pq

from . import spellings
from .project import REPOSITORY, orders

with (REPOSITORY / "seeds" / "brink_field_catalog.csv").open() as file:
    PERSONAL = [row["path"] for row in csv.DictReader(file) if row["sensitivity"]]


def marked(day, marker="ZZPERSON", count=12, tenant="s1"):
    """Orders with the marker in every personal member, and in one that the catalog does not know."""
    found = spellings.rewrite(orders(tenant, day, count))
    planted = set()

    def plant(node, prefix):
        for name, value in node.items():
            if prefix + name in PERSONAL:
                node[name] = "ZZTOKEN" if name == "CardToken" else marker
                node[name] = "9" * 12 + "7319" if name == "CardNumber" else node[name]
                planted.add(prefix + name)
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, dict):
                    plant(child, f"{prefix}{name}.")

    for order in found:
        plant(order, "")
        order["GuestPhone"] = marker
    assert planted == set(PERSONAL)
    return found


def places(project, marker):
    """The tables and workspace objects that hold the marker."""
    found = set()
    for schema, table in project.sql(
        "select table_schema, table_name from information_schema.tables"
    ):
        if marker in str(project.sql(f"select t::varchar from {schema}.{table} as t")):
            found.add(f"{schema}.{table}")
    for key, data in project.objects().items():
        if key.endswith(".parquet"):
            data = str(pq.read_table(io.BytesIO(data)).to_pylist()).encode()
        elif key.endswith(".gz"):
            data = gzip.decompress(data)
        if marker.encode() in data:
            found.add(key)
    return found
