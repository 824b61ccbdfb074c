"""Personal data: treated before landing on request, and gone from everywhere after `retain`."""

from datetime import date, timedelta

import pytest

from support.personal import marked, places
from support.project import D1, D2, figures, orders

RECENT = date.today() - timedelta(days=2)


def test_retain_leaves_no_personal_data_and_every_figure(project):
    project.configure({}, {"format": "xml"}, tables={"retention": {"personal_data_days": 30}})
    project.put("s1.json", marked(D1))
    project.put("s1.json", marked(RECENT, "ZZRECENT"), RECENT)
    project.put("s2.xml", marked(D2), D2)
    project.put("gone.json", marked(D1, tenant="gone"))
    project.put("broken.json", marked(D1, tenant="broken"))
    project.cli("load")
    project.put("s1_late.json", marked(D1, count=14)[10:])
    project.put("broken.json", [order | {"Total": "N/A"} for order in marked(D1)])
    project.cli("withdraw", "--tenant", "gone", "--reason", "A test store", "--no-build")
    project.cli("run", status=1)
    assert all(key.startswith("raw/") for key in places(project, "ZZTOKEN"))
    assert not places(project, "9" * 12) - places(project, "ZZTOKEN")
    holders = places(project, "ZZPERSON")
    assert {"raw", "load", "failed"} <= {key.split("/")[0] for key in holders}

    stored, sales = project.objects(), project.sql("from presentation.daily_sales order by all")
    source = {path: path.read_bytes() for path in (project.root / "source").rglob("*.*")}
    plan = project.cli("retain", "--json").json["plan"]
    assert (plan["tenant_days"], plan["snapshot_objects"], plan["failed_files"]) == (4, 7, 2)
    assert project.objects() == stored

    project.cli("retain", "--apply")
    assert places(project, "ZZPERSON") == set()
    assert {key for key in places(project, "ZZTOKEN") if f"dt={RECENT}" not in key} == set()
    assert "staging.brink_sales2_orders" in places(project, "ZZRECENT")
    assert project.sql("from presentation.daily_sales order by all") == sales
    assert {path: path.read_bytes() for path in source} == source
    assert (
        project.one("select count(etag) from landing.brink_files where retention = 'purged'") == 7
    )
    assert project.one("select count(*) from landing.brink_retention") == 1
    assert project.cli("retain", "--json").json["plan"]["tenant_days"] == 0

    project.cli("normalize", "--tenant", "s2", "--business-date", D2, "--force-reset", "--no-build")
    project.put("late.json", marked(D1, tenant="late"))
    project.put("broken.json", marked(D1, tenant="broken"))
    project.cli("run", "--full")
    assert places(project, "ZZPERSON") == set()
    assert {key for key in places(project, "ZZTOKEN") if f"dt={RECENT}" not in key} == set()
    assert project.landed()["late", D1] == figures(orders("late"))
    project.cli("retain", "--apply", "--no-build")
    assert places(project, "ZZPERSON") == set()


@pytest.mark.parametrize("mode", ["hash", "drop"])
def test_a_treatment_applies_before_landing(project, mode):
    project.configure(personal_data=mode)
    project.put("s1.json", marked(D1))
    project.put("bad.json", [order | {"Total": "N/A"} for order in marked(D1)])
    if mode == "hash":
        assert "BRINK_ELT_HASH_KEY" in project.cli("load", status=2).err
        project.environment["BRINK_ELT_HASH_KEY"] = "ZZKEY"
    project.cli("load", status=1)
    assert all(key.startswith("raw/") for key in places(project, "ZZPERSON"))
    assert not places(project, "ZZKEY")
    lengths = project.sql("select distinct length(payload ->> 'Name') from landing.brink_getorders")
    assert lengths == [(64 if mode == "hash" else None,)]


def test_retain_clears_old_receipts_and_abandoned_batches(project):
    project.put("s1.json", orders())
    project.put("s2.json", orders(day=RECENT), RECENT)
    project.cli("load")
    project.cli("retain", status=2)
    project.cli("snapshot", "--full", "--tenant", "s1", "--batch-id", "dead")
    project.sql("update landing.brink_batches set status = 'running' where batch_id = 'dead'")
    project.configure(tables={"retention": {"receipt_days": 30}})
    project.cli("retain", "--apply", "--no-build")
    kept = project.objects()
    assert not [key for key in kept if "batch_id=dead/" in key]
    assert ["tenant_id=s2" in key for key in kept if not key.startswith(("raw/", "ledger/"))] == [
        True,
        True,
    ]
    assert sum("/objects/" in key for key in kept) == 2


def test_a_day_that_cannot_be_treated_keeps_its_rows(project):
    project.put("s1.json", orders())
    project.cli("load")
    project.overwrite(next(key for key in project.objects() if "/objects/" in key), b"[]")
    refused = project.cli("retain", "--older-than-days", 1, "--apply", "--no-build", status=1)
    assert "could not be treated" in refused.err
    assert project.landed() == {("s1", D1): figures(orders())}
