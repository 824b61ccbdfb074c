"""First steps, settings, `doctor`, and what the commands print."""

import os
import pty
import re
import subprocess
import sys

import click
import pytest

from brink_elt import api
from brink_elt.cli import main
from brink_elt.warehouse import target_from_environment
from standin.translate import Unsupported
from support.project import BIN, D1, REPOSITORY, figures, orders
from support.s3 import MINIO


def test_init_writes_settings_that_work_and_never_overwrites(project):
    (project.root / "brink-elt.toml").unlink()
    assert "brink-elt init" in project.cli("run", status=2).err
    project.cli("init")
    project.put("s1.json", orders())
    project.cli("load")
    assert project.landed() == {("s1", D1): figures(orders())}
    assert "exists" in project.cli("init", status=2).err


@pytest.mark.parametrize(
    ("source", "settings", "cause"),
    [
        ({}, {"exprot": True}, "unknown setting `exprot`"),
        ({"sufixes": []}, {}, "unknown setting `sufixes`"),
        ({}, {"company_id": "a'b"}, "must start with a letter"),
        ({}, {"company_id": None}, "missing setting `company_id`"),
        ({}, {"time_zone": "Chicago"}, "America/Chicago"),
        ({}, {"workspace": "gs://x"}, "s3://bucket/prefix or a folder"),
        ({}, {"workspace": "source/fleet/Acme/ws"}, "holds the workspace"),
        ({}, {"tables": {"schemas": {"staging": "a; drop"}}}, "schemas.staging"),
        ({"tenant_id": "s1"}, {}, "exactly one of"),
        ({"tenant_pattern": None}, {}, "exactly one of"),
        ({"tenant_pattern": "("}, {}, "missing )"),
        ({"tenant_pattern": ".+"}, {}, "needs a group"),
        ({"path_pattern": "(?P<year>.+)"}, {}, "year, month and day"),
        ({"folder": "../x"}, {}, "without a slash"),
        ({"format": "csv"}, {}, "format"),
        ({}, {"landing": "direct"}, "land_card_data = true"),
        ({"landing": "direct", "land_card_data": True}, {"personal_data": "drop"}, "personal_data"),
    ],
)
def test_wrong_settings_are_one_message_and_status_2(project, source, settings, cause):
    project.configure(source, **settings)
    outcome = project.cli("run", "--json", status=2)
    assert cause in outcome.err
    assert len(outcome.err.splitlines()) == 1
    assert outcome.json["ok"] is False


@pytest.mark.parametrize(
    "arguments", [("--from", "01/02/2025"), ("--from", "2025-02-01", "--to", D1.replace(year=2024))]
)
def test_wrong_dates_are_status_2(project, arguments):
    assert "from" in project.cli("run", *arguments, status=2).err


def test_paths_start_at_the_settings_file(project, tmp_path_factory, monkeypatch):
    project.put("s1.json", orders())
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    result = api.load(api.load_settings(project.root / "brink-elt.toml"), api.Selection(("s1",)))
    assert (result.ok, [day.orders for day in result.days]) == (True, [12])
    assert project.objects("raw/")
    assert os.path.exists("brink.duckdb")


def test_help_imports_neither_dbt_nor_duckdb():
    command = [sys.executable, "-X", "importtime", "-m", "brink_elt", "run", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in imported
    assert not re.search(r"\| +(dbt|duckdb|pyarrow|boto3)\b", imported)


def test_bars_are_for_terminals_and_lines_for_logs(project):
    project.put("s1.json", orders())
    logged = project.finish(project.start("load"))
    assert "Landing tenant-days" in logged.err
    assert "\x1b" not in logged.text
    assert re.search(r"s1 +loaded +1 +12", logged.out)

    screen, terminal = pty.openpty()
    environment = os.environ | project.environment | {"TERM": "xterm"}
    command = [BIN / "brink-elt", "load", "--full"]
    subprocess.run(command, cwd=project.root, env=environment, stderr=terminal, check=True)
    assert b"\x1b[" in os.read(screen, 4096)


def command_reference():
    """Each command's own options, and once those that several share."""
    root = click.Context(main, info_name="brink-elt", **main.context_settings)
    users = {}
    for name, command in main.commands.items():
        for option in command.params:
            users.setdefault(option.get_help_record(root), []).append(name)
    lines = ["| Command | Does |", "|---|---|"]
    lines += (f"| `{name}` | {command.help} |" for name, command in main.commands.items())
    lines += ["", "| Option | Of | Meaning |", "|---|---|---|"]
    for (option, meaning), names in users.items():
        of = "Every command" if len(names) == len(main.commands) else f"`{'`, `'.join(names)}`"
        lines.append(f"| `{option.replace('|', ' or ')}` | {of} | {meaning} |")
    return "\n".join(lines) + "\n"


def test_the_command_reference_is_the_help():
    """Set BRINK_TEST_UPDATE=1 to rewrite the page."""
    page = REPOSITORY / "docs" / "commands.md"
    expected = page.read_text().partition("| Command |")[0] + command_reference()
    if os.environ.get("BRINK_TEST_UPDATE"):
        page.write_text(expected)
    assert page.read_text() == expected


def test_doctor_passes_a_good_folder_and_leaves_nothing(project):
    project.put("s1.json", orders())
    before = sorted(project.root.rglob("*"))
    assert "FAIL" not in project.cli("doctor").out
    assert sorted(project.root.rglob("*")) == before
    project.configure({"folder": "acme"})
    assert re.search("FAIL +source acme: .*no eligible", project.cli("doctor", status=1).out)


@pytest.mark.s3
def test_doctor_knows_whether_the_store_enforces_preconditions(bucket):
    def failures():
        checks = bucket.cli("doctor", "--json", status=None).json["checks"]
        return {check["name"]: check["message"] for check in checks if not check["ok"]}

    bucket.put("s1.json", orders())
    assert list(failures()) == ([] if MINIO else ["copy preconditions"])
    assert not bucket.objects()
    bucket.proxy.before = lambda request: request.method == "PUT" and (403, "AccessDenied")
    assert "Allow listing, reading, writing and deleting" in failures()["workspace"]


@pytest.mark.redshift
def test_no_credential_appears_in_any_output_log_or_repr(redshift, monkeypatch):
    password = redshift.environment["DBT_ENV_SECRET_REDSHIFT_PASSWORD"]
    redshift.environment["BRINK_ELT_HASH_KEY"] = "ZZ-hash-key"
    redshift.configure(personal_data="hash")
    redshift.put("s1.json", orders())
    seen = [redshift.cli("doctor", status=None).text, redshift.cli("run").text]
    seen += [str(redshift.standin.statements), str(redshift.objects())]
    seen += [str(p.read_bytes()) for p in (redshift.root / ".brink-elt").rglob("*") if p.is_file()]

    def refuse(sql):
        raise Unsupported(f"password authentication failed: {password}")

    redshift.standin.before = refuse
    seen += [redshift.cli(command, status=1).text for command in ("doctor", "run")]
    assert "password authentication failed" in seen[-1]
    for name, value in redshift.environment.items():
        monkeypatch.setenv(name, value)
    seen.append(repr(target_from_environment()))
    for secret in (password, "ZZ-hash-key", os.environ["AWS_SECRET_ACCESS_KEY"], "ZZTESTACCESSKEY"):
        assert secret not in "".join(seen)
