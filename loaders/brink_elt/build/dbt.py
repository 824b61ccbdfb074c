"""dbt on the bundled project, in a process of its own."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import asdict

from ..locks import lock
from ..progress import progress
from ..project import ROOT, fingerprint, tables
from ..reader.cards import mask_numbers
from ..session import Session
from ..settings import Schemas

_ERROR_EVENTS = ("RunResultError", "MainEncounteredError")
_TABLES_AND_TESTS = (
    " ".join(
        f"tag:nightly,config.materialized:{kind}"
        for kind in ("brink_incremental", "brink_gate", "incremental", "table")
    )
    + " test_type:data"
)


class Dbt(ExitStack):
    """Leaving the `with` block ends the process, whether or not it built."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.folder = Path(session.settings.state_dir)
        self.log = self.folder / "logs" / "dbt.log"
        self._process: subprocess.Popen[bytes] | None = None

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self._variables() + os.environ.get("BRINK_ELT_REDSHIFT_READERS", ""))

    def warm_up(self) -> None:
        """Parsing needs no warehouse, so calling this early lets it overlap the load."""
        if not self.session.other_dbt_project:
            self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        if self._process is None:
            self.enter_context(
                lock(self.folder / "dbt.lock", self.session.settings.lock_wait_seconds)
            )
            # dbt's partial parsing can keep a column that the project no longer has.
            if not (mark := self.folder / "target" / self.fingerprint).exists():
                shutil.rmtree(mark.parent, ignore_errors=True)
                mark.mkdir(parents=True)
            # DBT_EMPTY, DBT_DEFER and the like are meant for the user's own project.
            environment = {
                name: value
                for name, value in os.environ.items()
                if not name.startswith("DBT_") or name.startswith("DBT_ENV_SECRET_")
            } | self.session.target.dbt_environment()
            # dbt would read them back from a .env file in any folder above its own.
            environment["PYTHON_DOTENV_DISABLED"] = "1"
            environment["BRINK_ELT_FINGERPRINT"] = self.fingerprint
            process = subprocess.Popen(
                [sys.executable, "-m", f"{__package__}.dbt_process", *self._arguments(environment)],
                bufsize=0,
                env=environment,
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            self._process = self.enter_context(process)
        return self._process

    def build(
        self, full_refresh: bool, tables_only: bool, one_at_a_time: bool = False
    ) -> list[str]:
        """Returns what went wrong. Warnings go into the session's notes."""
        process = self._start()
        selection = _TABLES_AND_TESTS if tables_only else "tag:nightly"
        command = f"build --select {selection} --exclude-resource-type unit_test"
        command += " --full-refresh" * full_refresh + " --threads 1" * one_at_a_time
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(f"{command}\n".encode())
        errors: list[str] = []
        other_lines: list[str] = []
        models = sum(len(tables(layer)) for layer in ("base", "base/facts", "staging"))
        with (
            progress("Building and testing tables", models) as advance,
            open(process.stdout.fileno(), errors="replace", closefd=False) as lines,
        ):
            for line in lines:
                try:
                    event = json.loads(line)
                    name, message, data = event["info"]["name"], event["info"]["msg"], event["data"]
                except ValueError, LookupError, TypeError:
                    other_lines.append(line.strip())
                    continue
                if name == "LogModelResult" and "brink_incremental" in data["description"]:
                    advance(1)
                elif name == "LogTestResult" and data["status"] == "fail":
                    count = data["num_failures"]
                    errors.append(f"The dbt test {data['name']} failed on {count:,} rows.")
                elif name == "LogTestResult" and data["status"] == "warn":
                    count, test = data["num_failures"], data["name"]
                    self.session.result.notes.append(
                        f"Warning: {count:,} order checks do not add up. See audit.reconciliation."
                        if test == "brink_orders_reconcile"
                        else f"Warning: the dbt test {test} found {count:,} rows."
                    )
                elif name == "JinjaLogInfo" and " breaks " in message:
                    table = message.split()[0].rpartition(".")[2]
                    errors = [*(e for e in errors if f" {table}_invariants " not in e), message]
                elif name in _ERROR_EVENTS and "configured to fail" not in message:
                    # A warehouse quotes the value that it could not cast.
                    errors.append(mask_numbers(" ".join(message.split()))[:600])
        if process.wait() != 0 and not errors:
            errors.append(f"dbt ended with status {process.wait()}. {' '.join(other_lines[-2:])}")
        self.close()
        self._process = None
        return errors

    def _variables(self) -> str:
        defaults, prefix = asdict(Schemas()), self.session.settings.alias_prefix
        variables = {
            f"brink_{layer}_schema": name
            for layer, name in asdict(self.session.settings.schemas).items()
            if name != defaults[layer]
        }
        return json.dumps(variables | ({"brink_alias_prefix": prefix} if prefix else {}))

    def _arguments(self, environment: dict[str, str]) -> list[str]:
        return [
            *("--project-dir", str(ROOT), "--profiles-dir", str(ROOT / "profiles")),
            *("--profile", "brink", "--target", environment["BRINK_ELT_TARGET"]),
            *("--target-path", str(self.folder / "target"), "--log-path", str(self.log.parent)),
            *("--log-format", "json", "--log-level", "info", "--no-use-colors"),
            *("--log-format-file", "text", "--log-level-file", "info", "--no-use-colors-file"),
            *("--no-send-anonymous-usage-stats", "--no-write-json"),
            *("--vars", self._variables()),
        ]
