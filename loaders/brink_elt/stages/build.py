"""Run `dbt build` on the bundled project, when the ledger says that something waits for it."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from msgspec.structs import asdict

from ..errors import printable
from ..progress import progress
from ..project import ROOT
from ..settings import Schemas
from ..warehouse.records import Batch, Contract
from .result import Failure
from .session import Session

_MODELS = ROOT / "dbt_project"
_MOST_MESSAGES = 8


@cache
def tables(layer: str) -> list[str]:
    """A layer's table names. The views drop the prefix that keeps their model names unique."""
    names = sorted(path.stem for path in (_MODELS / layer).glob("*.sql"))
    return names if layer == "staging" else [name.removeprefix("brink_") for name in names]


def is_waiting(session: Session) -> bool:
    ledger, schemas = session.ledger, session.settings.schemas
    state = ledger.state()
    if state.tested_seq < state.load_seq:
        return True
    # A late-binding view is not in Redshift's information_schema on every version.
    layers = {"staging": schemas.staging}
    if ledger.warehouse.name == "duckdb":
        layers |= {"presentation": schemas.presentation, "audit": schemas.audit}
    expected = {(schema, name) for layer, schema in layers.items() for name in tables(layer)}
    return not expected <= ledger.warehouse.tables(layers.values())


def build(session: Session, full_refresh: bool = False) -> None:
    ledger, result = session.ledger, session.result
    state_dir = Path(session.settings.state_dir)
    with session.lock(state_dir / "dbt.lock"):
        if not (full_refresh or is_waiting(session)):
            return
        load_seq = ledger.state().load_seq
        ledger.warehouse.close()
        errors = _run_dbt(session, state_dir, full_refresh)
    if not errors and ledger.state().tested_seq < load_seq:
        errors = ["dbt passed, but the ledger does not have every batch as tested. Run again."]
    result.dbt = "failed" if errors else "passed"
    if errors:
        errors[_MOST_MESSAGES:] = [
            f"dbt failed, so presentation and export stay as they were. Its log is "
            f"{state_dir / 'logs' / 'dbt.log'}. If a table was damaged, rebuild them all from "
            "landing with `brink-elt run --full-refresh`."
        ]
        result.failures += [Failure(None, None, "failed", printable(error)) for error in errors]
    elif result.days:
        rows = ledger.warehouse.query(
            f"select batch_id, sum(row_count) from {ledger.table(Contract)} where batch_id in ("
            f"select batch_id from {ledger.table(Batch)} where batch_id >= "
            f"'{min(day.batch_id for day in result.days)}') group by batch_id"
        )
        counts: dict[str, int] = dict(rows)
        for day in result.days:
            day.rows = counts.get(day.batch_id)


def _run_dbt(session: Session, state_dir: Path, full_refresh: bool) -> list[str]:
    defaults = asdict(Schemas())
    variables = {
        f"brink_{layer}_schema": name
        for layer, name in asdict(session.settings.schemas).items()
        if name != defaults[layer]
    }
    environment = os.environ | session.target.dbt_environment()
    command = [
        *(sys.executable, "-m", f"{__package__}.dbt_process", "build"),
        *("--project-dir", str(ROOT), "--profiles-dir", str(ROOT / "profiles")),
        *("--profile", "brink", "--target", environment["BRINK_ELT_TARGET"]),
        *("--target-path", str(state_dir / "target"), "--log-path", str(state_dir / "logs")),
        *("--select", "tag:nightly", "--exclude-resource-type", "unit_test"),
        *("--log-format", "json", "--log-level", "info", "--log-level-file", "info"),
        *("--log-format-file", "text", "--no-use-colors", "--no-use-colors-file"),
        *("--no-send-anonymous-usage-stats", "--no-write-json", "--vars", json.dumps(variables)),
        *(["--full-refresh"] if full_refresh else []),
    ]
    errors: list[str] = []
    other_lines: list[str] = []
    models = sum(1 for _ in _MODELS.rglob("*.sql"))
    with (
        subprocess.Popen(
            command,
            env=environment,
            cwd=state_dir,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process,
        progress("Building and testing models", models) as advance,
    ):
        assert process.stdout is not None
        for line in process.stdout:
            try:
                event = json.loads(line)
                name, message, data = event["info"]["name"], event["info"]["msg"], event["data"]
            except (ValueError, LookupError, TypeError):
                other_lines.append(line.strip())
                continue
            if name == "LogModelResult":
                advance(1)
            elif name == "LogTestResult" and data["status"] == "fail":
                errors.append(f"The dbt test {data['name']} found {data['num_failures']:,} faults.")
            elif name == "LogTestResult" and data["status"] == "warn":
                session.result.notes.append(
                    f"Warning: {data['num_failures']:,} order checks do not add up. "
                    "See audit.reconciliation."
                )
            elif (
                name in ("RunResultError", "MainEncounteredError")
                and "configured to" not in message
            ):
                errors.append(" ".join(message.split())[:600])
        status = process.wait()
    if status != 0 and not errors:
        errors.append(f"dbt ended with status {status}. {' '.join(other_lines[-2:])}")
    return errors
