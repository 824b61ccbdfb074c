"""dbt on the bundled project, in a process of its own."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec.structs import asdict

from ..progress import progress
from ..project import MODELS, ROOT
from ..reader.cards import mask_numbers
from ..session import Session
from ..settings import Schemas

_ERROR_EVENTS = ("RunResultError", "MainEncounteredError")
_BUILD = "build --select tag:nightly --exclude-resource-type unit_test"


class Dbt(ExitStack):
    """Good for one build. Leaving the `with` block ends the process, whether or not it built."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.folder = Path(session.settings.state_dir)
        self.log = self.folder / "logs" / "dbt.log"
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> "subprocess.Popen[bytes]":
        """Parsing needs no warehouse, so calling this early lets it overlap the load."""
        if self._process is None:
            self.enter_context(self.session.lock(self.folder / "dbt.lock"))
            # DBT_EMPTY, DBT_DEFER and the like are meant for the user's own project.
            environment = {
                name: value
                for name, value in os.environ.items()
                if not name.startswith("DBT_") or name.startswith("DBT_ENV_SECRET_")
            } | self.session.target.dbt_environment()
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

    def build(self, full_refresh: bool) -> list[str]:
        """Returns what went wrong. Warnings go into the session's notes."""
        process = self.start()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(f"{_BUILD}{' --full-refresh' * full_refresh}\n".encode())
        errors: list[str] = []
        other_lines: list[str] = []
        models = sum(1 for _ in MODELS.rglob("*.sql"))
        with (
            progress("Building and testing models", models) as advance,
            open(process.stdout.fileno(), errors="replace", closefd=False) as lines,
        ):
            for line in lines:
                try:
                    event = json.loads(line)
                    name, message, data = event["info"]["name"], event["info"]["msg"], event["data"]
                except (ValueError, LookupError, TypeError):
                    other_lines.append(line.strip())
                    continue
                if name == "LogModelResult":
                    advance(1)
                elif name == "LogTestResult" and data["status"] == "fail":
                    count = data["num_failures"]
                    errors.append(f"The dbt test {data['name']} failed on {count:,} rows.")
                elif name == "LogTestResult" and data["status"] == "warn":
                    self.session.result.notes.append(
                        f"Warning: {data['num_failures']:,} order checks do not add up. "
                        "See audit.reconciliation."
                    )
                elif name in _ERROR_EVENTS and "configured to fail" not in message:
                    # A warehouse quotes the value that it could not cast.
                    errors.append(mask_numbers(" ".join(message.split()))[:600])
        if process.wait() != 0 and not errors:
            errors.append(f"dbt ended with status {process.wait()}. {' '.join(other_lines[-2:])}")
        return errors

    def _arguments(self, environment: dict[str, str]) -> list[str]:
        defaults = asdict(Schemas())
        variables = {
            f"brink_{layer}_schema": name
            for layer, name in asdict(self.session.settings.schemas).items()
            if name != defaults[layer]
        }
        return [
            *("--project-dir", str(ROOT), "--profiles-dir", str(ROOT / "profiles")),
            *("--profile", "brink", "--target", environment["BRINK_ELT_TARGET"]),
            *("--target-path", str(self.folder / "target"), "--log-path", str(self.log.parent)),
            *("--log-format", "json", "--log-level", "info", "--no-use-colors"),
            *("--log-format-file", "text", "--log-level-file", "info", "--no-use-colors-file"),
            *("--no-send-anonymous-usage-stats", "--no-write-json"),
            *("--vars", json.dumps(variables)),
        ]
