"""Compile the dbt project for both warehouses, and run sqlfluff on every model, test and hook."""

import subprocess
import sys
import tempfile
from pathlib import Path

from standin import StandIn
from support.environment import isolate
from support.project import BIN, REPOSITORY, Project


def lint(dialect, folder):
    project = Project(folder / dialect)
    if dialect == "redshift":
        project.environment |= StandIn(s3=None).environment
    project.dbt("build", "--select", "tag:nightly", "--exclude-resource-type", "unit_test")
    compiled = project.root / "target" / "compiled"
    files = sorted(compiled.rglob("*.sql"))
    assert len(files) > 100, "dbt compiled too few files"
    print(f"sqlfluff, {dialect}: {len(files)} files", flush=True)
    options = ["--dialect", dialect, "--config", REPOSITORY / ".sqlfluff", "--processes", "0"]
    return subprocess.run([BIN / "sqlfluff", "lint", *options, *files], check=False).returncode


if __name__ == "__main__":
    isolate()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(max(lint(dialect, Path(scratch)) for dialect in ("duckdb", "redshift")))
