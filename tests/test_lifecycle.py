"""Batches: who owns a day, and how it is replayed, restored, withdrawn and shown."""

import shutil

import pytest
from filelock import FileLock

from support.project import D1, D2, D3, figures, orders

DAY = ("--tenant", "s1", "--business-date", D1)


def load(project, *arguments):
    """Returns the new snapshot's id."""
    return project.cli("load", "--json", *arguments).json["snapshots"][0]["batch_id"]


def test_the_ledger_records_each_batch(built):
    batches = built.sql("""
        select pipeline_stage, status, checkpoint, is_current, trigger_type, operation_name, count(*)
        from landing.brink_batches
        where started_at <= ended_at and parser_version = 2 and contract_version = 1
        group by all order by 1
    """)
    assert batches == [
        ("extract_raw", "succeeded", "indexed", False, "manual", "Sales2.GetOrders", 2),
        ("normalize_load", "succeeded", "exported", True, "manual", "Sales2.GetOrders", 4),
    ]
    recorded = built.sql(
        "select contract_name, sum(row_count), count(uri) from landing.brink_batch_contracts group by 1"
    )
    assert sorted(recorded) == [
        (f"staging.{t}", len(rows), 4) for t, rows in built.staging().items()
    ]


def test_normalize_rebuilds_a_day_with_the_source_gone(built):
    before = built.staging()
    [(earlier, upstream)] = built.sql(
        f"select batch_id, upstream_batch_id from landing.brink_batches "
        f"where tenant_id = 's1' and business_date = '{D1}'"
    )
    shutil.rmtree(built.root / "source")
    assert "--force-reset" in built.cli("normalize", *DAY).err
    who = ("--trigger", "it's a test", "--requested-by", "finance")
    [day] = built.cli("normalize", *DAY, "--force-reset", "--json", *who).json["days"]
    assert built.staging() == before
    assert built.sql(
        "select rerun_of_batch_id, upstream_batch_id, trigger_type, requested_by, checkpoint "
        f"from landing.brink_batches where batch_id = '{day['batch_id']}' and is_current"
    ) == [(earlier, upstream, "it's a test", "finance", "exported")]
    span = ("--from", D1, "--to", D2, "--force-reset", "--no-build", "--json")
    assert built.cli("normalize", *span).json["tenant_days"] == 4


def test_normalize_refuses_the_wrong_upstream(project):
    project.put("s1.json", orders())
    earlier = load(project)
    project.put("s1.json", orders(count=13))
    current = load(project)
    project.put("s1.json", orders(day=D2), D2)
    other_date = load(project)
    project.put("s2.json", orders("s2"))
    other_tenant = load(project)
    project.put("s1.json", b"", D3)
    project.cli("load", status=1)
    failed = project.one("select batch_id from landing.brink_batches where status = 'failed'")
    for batch_id, cause in {
        earlier: "is not current",
        other_date: "no files for the date",
        other_tenant: "another tenant",
        failed: "failed",
        "abc": "is not an extract_raw batch",
    }.items():
        assert cause in project.cli("normalize", *DAY, "--extract-batch-id", batch_id, status=1).err
    project.cli("normalize", *DAY, "--extract-batch-id", current, "--force-reset", "--no-build")
    assert project.landed()["s1", D1] == figures(orders(count=13))


def test_a_restore_is_never_held_and_stays_until_the_source_changes(project):
    project.put("s1.json", orders(count=3))
    first = load(project)
    project.put("s1.json", orders(count=6))
    load(project)
    project.cli("restore", *DAY, "--extract-batch-id", first, "--no-build")
    project.cli("load")
    project.cli("load", "--full")
    project.cli("normalize", *DAY, "--force-reset", "--no-build")
    assert project.landed() == {("s1", D1): figures(orders(count=3))}
    project.put("s1.json", orders(count=7))
    project.cli("load")
    assert project.landed() == {("s1", D1): figures(orders(count=7))}


def test_a_withdrawn_day_keeps_its_history_and_can_come_back(project):
    project.put("s1.json", orders())
    first = load(project)
    project.cli("withdraw", "--reason", "everything", status=2)
    project.cli("withdraw", "--tenant", "typo", "--reason", "none", status=1)
    project.cli("withdraw", *DAY, "--reason", "Training mode", "--no-build")
    project.cli("load", "--full")
    assert project.landed() == {}
    assert project.one("select count(*) from landing.brink_getorders") == 12
    assert "Training mode" in project.cli("status", *DAY).out
    project.cli("restore", *DAY, "--extract-batch-id", first, "--no-build")
    assert project.landed() == {("s1", D1): figures(orders())}


@pytest.mark.parametrize("content", [b"", b"{"], ids=["refused", "unreadable"])
def test_withdraw_dismisses_a_failure_until_the_file_changes(project, content):
    project.put("s1.json", content)
    project.put("s1.json", orders(day=D2), D2)
    project.cli("load", status=1)
    project.cli("withdraw", *DAY, "--reason", "Closed that day", "--no-build")
    project.cli("load")
    assert set(project.landed()) == {("s1", D2)}
    assert project.one("select message from landing.brink_batches where status = 'withdrawn'")
    project.put("s1.json", orders())
    project.cli("load")
    assert len(project.landed()) == 2


def test_one_source_owns_a_day(project):
    project.configure({}, {"format": "xml"})
    project.put("s1.json", orders())
    project.put("s1.xml", orders(count=13))
    project.put("s2.xml", orders("s2"))
    for _ in range(2):
        assert "claims a day" in project.cli("load", status=1).err
        assert project.landed() == {
            (tenant, D1): figures(orders(tenant)) for tenant in ("s1", "s2")
        }
    project.configure({"format": "xml"})
    project.cli("load", status=1)
    project.cli("withdraw", *DAY, "--reason", "The XML feed takes over", "--no-build")
    project.cli("load")
    assert project.landed()["s1", D1] == figures(orders(count=13))


def test_a_source_may_move_to_another_url(project):
    project.put("s1.json", orders())
    project.cli("load")
    (project.root / "source").rename(project.root / "moved")
    project.configure({"url": "moved"})
    assert project.cli("load").out == "Nothing new.\n"


def test_a_store_in_another_letter_case_is_not_counted_twice(project):
    project.put("downtown.json", orders())
    project.cli("load")
    project.put("Downtown_v2.json", orders())
    assert "only in letter case" in project.cli("load", status=1).err
    assert len(project.landed()) == 1


def test_status_shows_each_state_and_the_next_command(built):
    built.cli("status", "--check")
    tenants = {"tenants.s2": {"closed": D2}, "tenants.silent": {"opened": D3}}
    built.configure(tables=tenants)
    built.put("s1.json", b"{", D2)
    built.put("s3.json", [], D3)
    built.cli("run", status=1)
    built.put("s4.json", orders("s4", D3), D3)
    built.cli("load", status=1)

    expected = {
        ("s1", str(D1)): "loaded",
        ("s1", str(D2)): "failed",
        ("s1", str(D3)): "missing",
        ("s2", str(D1)): "loaded",
        ("s2", str(D2)): "loaded",
        ("s3", str(D3)): "empty",
        ("s4", str(D3)): "waiting",
        ("silent", str(D3)): "missing",
    }
    days = built.cli("status", "--json").json["days"]
    assert {(day["tenant_id"], day["business_date"]): day["state"] for day in days} == expected
    coverage = built.sql("select tenant_id, business_date::text, status from audit.coverage")
    assert {row[:2]: row[2] for row in coverage} == expected

    shown = built.cli("status", "--check", status=1).out
    assert " #  F  .  s1" in shown
    assert "Ask for the file" in shown
    built.cli("status", "--check", "--tenant", "s2")
    built.cli("status", "--check", "--to", D1, "--tenant", "s1")
    built.cli("status", "--check", "--tenant", "s1", "--business-date", "yesterday", status=1)
    batches = built.cli("status", "--json", "--tenant", "s1", "--business-date", D2).json["batches"]
    assert [
        (b["status"], b["orders"]) for b in batches if b["pipeline_stage"] != "extract_raw"
    ] == [
        ("succeeded", 12),
        ("failed", None),
    ]


def test_overlapping_runs_take_turns(project):
    project.put("s1.json", orders())
    with FileLock(f"{project.database}.lock"):
        project.configure(lock_wait_seconds=0)
        assert "Another brink-elt" in project.finish(project.start("load"), status=1).err
    project.configure()
    for process in [project.start("load") for _ in range(3)]:
        project.finish(process)
    assert project.one("select count(*) from landing.brink_getorders") == 12


def test_a_later_format_is_refused(project):
    project.put("s1.json", orders())
    project.cli("load")
    project.sql("update landing.brink_state set format_version = 3")
    assert "Upgrade brink-elt" in project.cli("load", status=1).err
