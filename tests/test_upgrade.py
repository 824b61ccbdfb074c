"""What format 1's own release stored opens whole, and is guarded and recoverable from then on."""

import shutil
from datetime import date, timedelta

import pytest

from support import released
from support.edits import midday, moved, without
from support.project import D1, D2, D3, Project, figures, net_sales, orders

OLD = date(2024, 1, 1)
RETAIN = ("retain", "--older-than-days", (date.today() - OLD - timedelta(days=30)).days, "--apply")
STATES = {
    "kept": "loaded",
    "treated": "loaded",
    "restored": "loaded",
    "withdrawn": "withdrawn",
    "dismissed": "withdrawn",
    "held": "held",
    "broken": "failed",
    "hollow": "failed",
}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    checkout = released.check_out(tmp_path_factory.mktemp("format-1"))
    return lambda *arguments, **options: released.run_released(checkout, *arguments, **options)


def write_history(old, project):
    """A store in each state that format 1 knew."""
    project.put("treated.json", orders("treated", OLD), OLD)
    for tenant in ("kept", "restored", "withdrawn", "held", "broken"):
        project.put(f"{tenant}.json", orders(tenant))
    first = {
        s["tenant_id"]: s["batch_id"] for s in old(project, "load", "--json").json["snapshots"]
    }
    project.put("restored.json", orders("restored", count=14))
    project.put("held.json", orders("held")[:5])
    for tenant, data in (("broken", b"{"), ("hollow", b""), ("dismissed", b"")):
        project.put(f"{tenant}.json", data)
    old(project, "load", status=1)
    day = ("--business-date", D1, "--no-build", "--tenant")
    old(project, "restore", *day, "restored", "--extract-batch-id", first["restored"])
    old(project, "withdraw", *day, "withdrawn", "--tenant", "dismissed", "--reason", "Training")
    old(project, *RETAIN)
    assert project.one("select format_version from landing.brink_state") == 1


def states(project):
    days = project.cli("status", "--json").json["days"]
    return {day["tenant_id"]: day["state"] for day in days if day["state"] != "missing"}


def contents(project):
    """The views have gained columns since, after those that they had."""
    staging = {table: project.rows("staging", table) for table in project.staging()}
    widths = {
        "daily_sales": 15,
        "item_sales": 9,
        "tender_sales": 9,
        "hourly_sales": 8,
        "orders": 25,
    }
    views = {v: [row[:n] for row in project.rows("presentation", v)] for v, n in widths.items()}
    return staging, views


@pytest.fixture(scope="module")
def _written_once(old, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("written"))
    write_history(old, project)
    return project, shutil.copytree(project.root, tmp_path_factory.mktemp("saved") / "project")


@pytest.fixture
def written(_written_once):
    project, saved = _written_once
    shutil.rmtree(project.root)
    shutil.copytree(saved, project.root, ignore=shutil.ignore_patterns(".brink-elt"))
    return Project(project.root)


def assert_upgrades_and_recovers(project):
    before, parquet = contents(project), project.objects("load/")
    assert project.cli("run", "--json", status=1).json["days"] == []
    assert (contents(project), project.objects("load/")) == (before, parquet)
    assert states(project) == STATES
    tables = {name for (name,) in project.sql("select table_name from information_schema.tables")}
    assert not tables & {"base_brink__item_facts", "base_brink__tender_facts"}

    project.lose_warehouse()
    project.cli("recover", status=1)
    assert (contents(project), project.objects("load/").keys()) == (before, parquet.keys())
    assert (
        project.cli("load", "--full", "--tenant", "restored", "--tenant", "withdrawn").out
        == "Nothing new.\n"
    )
    assert states(project) == STATES


def test_duckdb_keeps_its_rows_keys_and_decisions(written):
    assert_upgrades_and_recovers(written)


@pytest.mark.redshift
def test_redshift_keeps_its_rows_keys_and_decisions(old, redshift, monkeypatch):
    with monkeypatch.context() as patch:
        # The earlier release's SQL has these hazards. It stored data wherever none of them struck.
        patch.setattr("standin.translate.check_hazards", lambda node: None)
        write_history(old, redshift)
    assert_upgrades_and_recovers(redshift)


def test_dbt_may_be_the_first_to_upgrade_but_not_from_a_developers_target(written):
    before = contents(written)
    elsewhere = ("--vars", "{brink_staging_schema: mine}", "--select", "brink_result_codes")
    assert "earlier brink-elt" in written.dbt("build", *elsewhere, status=2).out
    written.dbt("build")
    assert contents(written) == before
    assert states(written) == STATES
    written.cli("load", "--tenant", "kept")


def test_the_upgrade_is_safe_to_kill(written):
    landed = written.landed()
    for pattern in (
        "add column refusal",
        "format_version = 2",
        "_put ledger/.*journal",
        "_put .*pair.json",
    ):
        written.kill(pattern, 1, "load")
    written.cli("load", status=1)
    written.lose_warehouse()
    written.cli("recover", "--no-build", status=1)
    assert written.landed() == landed


def test_stored_orders_are_guarded(written):
    landed = written.landed()
    written.put("kept.json", midday(orders("kept")))
    written.put("copy.json", orders("restored"))
    found = written.cli("load", "--json", "--tenant", "kept", "--tenant", "copy", status=1).json
    assert [failure["reason"] for failure in found["failures"]] == ["duplicate", "goes_backwards"]
    assert written.landed() == landed


def test_money_that_format_1_doubled_or_zeroed_no_longer_passes(old, project):
    project.put("s1.json", orders())
    project.put("s1.json", [moved(orders()[0], D2)], D2)
    project.put("s2.json", orders("s2"))
    project.put("s3.json", without(orders("s3", D3), "NetSales"), D3)
    old(project, "load")
    project.put("s2-copy.json", orders("s2"))
    old(project, "load")

    failures = project.cli("load", "--json", status=1).json["failures"]
    assert [(f["tenant_id"], f["status"]) for f in failures] == [
        ("s2-copy", "held"),
        ("s3", "failed"),
    ]
    project.cli("withdraw", "--tenant", "s2-copy", "--tenant", "s3", "--reason", "Wrong")
    assert sum(project.daily_sales().values()) == net_sales(orders() + orders("s2"))


def test_a_workspace_whose_ledger_was_lost_before_the_upgrade_is_rebuilt_from_its_snapshots(
    written,
):
    landed = written.landed()
    written.lose_warehouse()
    assert "recover" in written.cli("run", status=2).err
    written.cli("recover", status=1)
    # Format 1 kept restores and withdrawals in the ledger alone.
    assert written.landed() == landed | {
        ("restored", D1): figures(orders("restored", count=14)),
        ("withdrawn", D1): figures(orders("withdrawn")),
    }
    assert len(written.objects("load/")) == 19 * len(written.landed())
    assert written.one("select max(cutoff_date) from landing.brink_retention") > OLD


def test_a_second_ledgers_leavings_are_refused_and_then_cleared(old, project):
    project.put("s1.json", orders())
    old(project, "run")
    project.lose_warehouse()
    old(project, "run")
    assert len(project.objects("load/")) == 19 + 18
    assert "does not know 1" in project.cli("run", status=2).err
    project.cli("recover")
    assert len(project.objects("load/")) == 19
    project.cli("retain", "--older-than-days", 1, "--apply", "--no-build")
    assert b"SAMPLETOKEN" not in b"".join(project.objects("raw/").values())
