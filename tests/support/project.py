"""A user's folder with its settings, a source and a warehouse, driven through the commands."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import duckdb
from click.testing import CliRunner

from brink_elt.cli import main
from brink_elt.export.parquet import contract_schema
from brink_elt.samples import generate_day, to_json, to_xml

REPOSITORY = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
TABLES = sorted(path.stem for path in (REPOSITORY / "dbt_project" / "staging").glob("*.sql"))
D1, D2, D3 = date(2025, 11, 1), date(2025, 11, 2), date(2025, 11, 3)
STEM = "^(?P<tenant_id>[^._]+)"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        [line] = self.out.splitlines()
        return json.loads(line)

    @property
    def text(self):
        return self.out + self.err


def orders(tenant="s1", day=D1, count=12, seed=0):
    return generate_day(tenant, day, count, seed)


def net_sales(found):
    return sum(order["NetSales"] or 0 for order in found if order["IsClosed"])


def fleet_key(name, day=D1, folder="Acme"):
    return f"fleet/{folder}/{day:year=%Y/month=%m/day=%d}/{name}"


def columns(table):
    return contract_schema(table).names


def _by_value(row):
    return [(value is None, value) for value in row]


def _toml(table):
    def value(item):
        if isinstance(item, list):
            return f"[{', '.join(map(value, item))}]"
        return str(item) if isinstance(item, date) else json.dumps(item)

    return "".join(f"{name} = {value(item)}\n" for name, item in table.items() if item is not None)


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir(exist_ok=True)
        self.database = root / "brink.duckdb"
        self.environment = {"BRINK_ELT_DUCKDB_PATH": str(self.database)}
        self.source_url, self.workspace_url = "source", "workspace"
        self.schemas = {}
        self.configure()

    def configure(self, *sources, tables=None, **settings):
        """Each source is what differs from a Fleet JSON source whose file stems name the stores."""
        text = _toml({"company_id": "acme", "workspace": self.workspace_url} | settings)
        for source in sources or ({},):
            base = {"url": self.source_url, "folder": "Acme", "tenant_pattern": STEM}
            text += "[[sources]]\n" + _toml(base | source)
        for name, table in ({"schemas": self.schemas} | (tables or {})).items():
            text += f"[{name}]\n" + _toml(table)
        (self.root / "brink-elt.toml").write_text(text)

    def put(self, name, content, day=D1, folder="Acme"):
        if not isinstance(content, bytes):
            content = to_xml(content) if name.lower().endswith(".xml") else to_json(content)
        return self.put_key(fleet_key(name, day, folder), content)

    def put_key(self, key, data):
        path = self.root / "source" / key
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    def remove(self, name, day=D1):
        (self.root / "source" / fleet_key(name, day)).unlink()

    def objects(self, prefix=""):
        """The workspace's objects by key."""
        root = self.root / "workspace"
        found = {str(p.relative_to(root)): p for p in sorted(root.rglob("*")) if p.is_file()}
        return {key: path.read_bytes() for key, path in found.items() if key.startswith(prefix)}

    def overwrite(self, key, data):
        """Change a workspace object behind the loader's back. None deletes it."""
        path = self.root / "workspace" / key
        path.unlink() if data is None else path.write_bytes(data)

    def cli(self, *arguments, status=0):
        words = [*map(str, arguments), "--config", str(self.root / "brink-elt.toml")]
        if "PYTHONPATH" in self.environment:
            return self.finish(self.start(*arguments), status)
        result = CliRunner().invoke(main, words, env=self.environment, catch_exceptions=False)
        return _expect(Outcome(result.exit_code, result.stdout, result.stderr), status)

    def start(self, *arguments, program=(BIN / "brink-elt",)):
        return subprocess.Popen(
            [*program, *map(str, arguments)],
            cwd=self.root,
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def finish(self, process, status=0):
        out, err = process.communicate(timeout=600)
        assert "Traceback" not in err, err
        return _expect(Outcome(process.returncode, out, err), status)

    def kill(self, pattern, nth, *command):
        """Run the command, and kill it just before its nth write or statement that matches."""
        program = (sys.executable, Path(__file__).with_name("dying.py"))
        self.finish(self.start(pattern, nth, *command, program=program), status=-signal.SIGKILL)

    def lose_warehouse(self):
        self.database.unlink()

    def dbt(self, *arguments, status=0, project=REPOSITORY, profiles=REPOSITORY / "profiles"):
        paths = [
            "--project-dir",
            project,
            "--profiles-dir",
            profiles,
            "--log-path",
            self.root / "logs",
        ]
        if arguments[0] not in ("deps", "debug"):
            paths += ["--target-path", self.root / "target"]
        return self.finish(self.start(*arguments, *paths, program=(BIN / "dbt",)), status)

    def sql(self, query):
        with duckdb.connect(self.database) as connection:
            return connection.execute(query).fetchall()

    def one(self, query):
        [(value,)] = self.sql(query)
        return value

    def landed(self):
        """Each current tenant-day's orders and closed net sales, counted from the landed rows."""
        rows = self.sql("""
            select b.tenant_id, b.business_date, count(o.order_id),
                coalesce(sum(case when o.is_closed then o.net_sales end), 0)
            from landing.brink_batches as b
            left join landing.brink_getorders as o on b.batch_id = o.batch_id
            where b.is_current group by b.batch_id, 1, 2
        """)
        assert len({row[:2] for row in rows}) == len(rows), "a day has two current batches"
        return {row[:2]: row[2:] for row in rows}

    def staging(self):
        """All 18 tables, without the columns that differ from one load to the next."""
        varying = ("_etl_batch_id", "_etl_source_type", "_etl_ingested_at", "_etl_raw_s3_path")
        return {
            table: self.rows(
                "staging", table, ", ".join(c for c in columns(table) if c not in varying)
            )
            for table in TABLES
        }

    def rows(self, layer, table, what="*"):
        schema = self.schemas.get(layer, layer)
        return sorted(self.sql(f"select {what} from {schema}.{table}"), key=_by_value)

    def daily_sales(self):
        rows = self.sql("select tenant_id, business_date, net_sales from presentation.daily_sales")
        return {row[:2]: row[2] for row in rows}


def figures(found):
    return len(found), net_sales(found)


def _expect(outcome, status):
    assert status is None or outcome.status == status, outcome.text[-6000:]
    return outcome
