"""Compile the dbt project for both warehouses, and run sqlfluff on every model, test, hook and hold."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from brink_elt.ledger.macros import macros
from brink_elt.reader.catalog import searched_paths
from standin import StandIn
from support.environment import isolate
from support.project import BIN, REPOSITORY, Project


def loader_sql(warehouse):
    """The macros that only the loader renders, or that dbt renders only for an older schema."""
    brink, span = macros(), "between 'a' and 'b'"
    return {
        "holds": brink.holds("landing", "('1')", span, 1, "cast('2025-11-01' as date)"),
        "texts": brink.staged_texts(searched_paths(), "Name", warehouse),
        "upgrade": brink.upgrade_landing("landing", warehouse),
    }


def hook_sql(project):
    """The hooks send their own statements, so those are taken from dbt's log."""
    events = map(json.loads, (project.root / "logs" / "dbt.log").read_text().splitlines())
    sent = [event["data"]["sql"] for event in events if event["info"]["name"] == "SQLQuery"]
    own = (sql for sql in sent if "brink_" in sql and '"connection_name": "master"' in sql)
    return {f"hook_{number}": sql for number, sql in enumerate(dict.fromkeys(own))}


def lint(dialect, folder):
    project = Project(folder / dialect)
    if dialect == "redshift":
        project.environment |= StandIn(s3=None).environment
    project.dbt("build", "--exclude-resource-type", "unit_test", "--log-format-file", "json")
    compiled = project.root / "target" / "compiled"
    for name, sql in (loader_sql(dialect) | hook_sql(project)).items():
        (compiled / f"loader_{name}.sql").write_text(sql)
    files = sorted(compiled.rglob("*.sql"))
    assert len(files) > 80, "dbt compiled too few files"
    print(f"sqlfluff, {dialect}: {len(files)} files", flush=True)
    options = ["--dialect", dialect, "--config", REPOSITORY / ".sqlfluff", "--processes", "0"]
    return subprocess.run([BIN / "sqlfluff", "lint", *options, *files], check=False).returncode


if __name__ == "__main__":
    isolate()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(max(lint(dialect, Path(scratch)) for dialect in ("duckdb", "redshift")))
