"""Several files are one day, and every file is accounted for in the workspace."""

import gzip
import json
import os
from decimal import Decimal

import pytest

from brink_elt import parallel
from brink_elt.land import jobs
from brink_elt.samples import to_json, to_xml
from support import spellings
from support.project import D1, D2, figures, fleet_key, orders


def only(project, prefix, ending=""):
    [found] = [(k, v) for k, v in project.objects(prefix).items() if k.endswith(ending)]
    return found


def version(net, modified):
    return {"Id": 1, "IsClosed": True, "NetSales": net, "ModifiedTime": modified}


def test_every_spelling_lands_the_same_day(project):
    def own(number):
        return [order | {"Id": order["Id"] + 100 * number} for order in orders()]

    project.configure({"suffixes": [".json.gz", ".jsonl"]}, {"format": "xml"})
    for number, (format, write) in enumerate(spellings.ALL.values()):
        project.put(f"s{number}.{format}", write(own(number)))
    project.put("packed.JSON.GZ", gzip.compress(to_json(own(-1))))
    project.put("lines.jsonl", spellings.JSON["one on each line"](own(-2)))
    project.cli("load")
    assert list(project.landed().values()) == [figures(orders())] * (len(spellings.ALL) + 2)
    assert project.one("select count(*) from landing.brink_unknown_members") == 0


def test_worker_processes_land_what_one_process_lands(project):
    days = {(f"s{n}", D1): orders(f"s{n}", count=300) for n in range(6)}
    for (tenant, _), found in days.items():
        project.put(f"{tenant}.json", to_json(found).ljust(parallel._WORTH_PROCESSES // 5))
    project.put("bad.json", b"{")
    project.configure(workers=2)
    project.finish(project.start("load"), status=1)
    assert project.landed() == {key: figures(found) for key, found in days.items()}


def test_the_latest_copy_of_an_order_wins_and_then_the_later_file(project):
    project.put("s1_a.json", [version(1, "2025-11-01T10:00:00.5Z"), *orders(count=2)])
    project.put("s1_b.json", [version(2, "2025-11-01T05:00:00.5-05:00"), *orders(count=2)])
    project.put("s1_c.json", [version(3, "2025-11-01T10:00:00Z"), version(4, None)])
    assert "5 repeated orders" in project.cli("load").out
    count, net = figures(orders(count=2))
    assert project.landed() == {("s1", D1): (count + 1, net + 2)}
    summaries = [json.loads(data) for data in project.objects("summary/").values()]
    counts = [(s["orders_read"], s["orders_loaded"], s["orders_superseded"]) for s in summaries]
    assert counts == [(3, 0, 3), (3, 3, 0), (2, 0, 2)]


def test_latest_file_takes_only_the_newest(project):
    project.configure({"same_day": "latest_file"})
    os.utime(project.put("s1_z.json", b"not even read"), (1, 1))
    project.put("s1_a.json", orders(count=3))
    project.cli("load")
    assert project.landed() == {("s1", D1): figures(orders(count=3))}


def test_a_loaded_file_gets_a_summary_and_a_receipt(anywhere):
    anywhere.put("s1.json", orders())
    [day] = anywhere.cli("load", "--json").json["days"]
    key, data = only(anywhere, "summary/company_id=acme/tenant_id=s1/dt=2025-11-01/")
    summary, (receipt_key, receipt) = json.loads(data), only(anywhere, "completed/")
    assert "_s1.json" in key
    assert (
        summary.items()
        >= {
            "tenant_id": "s1",
            "business_date": "2025-11-01",
            "bucket": getattr(anywhere, "source_bucket", None),
            "source_key": fleet_key("s1.json"),
            "format": "json",
            "schema_version": 1,
            "batch_id": day["batch_id"],
            "orders_read": 12,
            "orders_loaded": 12,
            "orders_failed": 0,
            "completed_key": receipt_key,
            "failed_rows_key": None,
        }.items()
    )
    assert [step["started_at"] <= step["ended_at"] for step in summary["steps"].values()] == [
        True
    ] * 3
    snapshot_key = next(key for key in anywhere.objects("raw/") if "/objects/" in key)
    assert json.loads(receipt)["snapshot_uri"].endswith(snapshot_key)


def test_a_refused_order_holds_back_its_day_and_is_set_aside(project, monkeypatch):
    project.put("s1.json", orders())
    project.cli("load")
    bad = orders(count=14)
    bad[0] |= {"Total": "N/A", "Name": "ZZGUEST"}
    bad[4]["BusinessDate"] = "2025-11-02T00:00:00"
    project.put("s1.json", bad)
    project.put("s1.json", orders(day=D2), D2)
    failed = project.cli("load", status=1)
    assert f"s1.json, order {bad[0]['Id']} (row 1): Total is not a number" in failed.err
    assert "BusinessDate is 2025-11-02, but the path says 2025-11-01" in failed.err
    assert project.landed() == {("s1", D1): figures(orders()), ("s1", D2): figures(orders(day=D2))}

    rows_key, rows = only(project, "failed/", "orders.jsonl")
    reasons_key, reasons = only(project, "failed/", "reasons.jsonl")
    assert [json.loads(line)["Id"] for line in rows.splitlines()] == [bad[0]["Id"], bad[4]["Id"]]
    assert b"SAMPLETOKEN" in to_json(bad[:1]) and b"SAMPLETOKEN" not in rows
    assert [
        (line["failed_row"], line["source_row"], line["member"])
        for line in map(json.loads, reasons.splitlines())
    ] == [(1, 1, "Total"), (2, 5, "BusinessDate")]
    [summary] = [
        s for s in map(json.loads, project.objects("summary/").values()) if s["orders_failed"]
    ]
    assert (summary["failed_rows_key"], summary["reasons_key"]) == (rows_key, reasons_key)
    assert (summary["orders_read"], summary["orders_loaded"], summary["completed_key"]) == (
        14,
        0,
        None,
    )
    assert "ZZGUEST" not in failed.text + str(summary) + str(reasons)

    stored = project.objects()
    assert "FAILED (old)" in project.cli("load", status=1).err
    assert project.objects() == stored
    assert "Total is not a number" in project.cli("status").out

    project.configure({"allow_other_business_dates": True})
    assert "BusinessDate" not in project.cli("load", status=1).err
    monkeypatch.setattr(jobs, "PARSER_VERSION", 99)
    assert "FAILED (new)" in project.cli("load", status=1).err
    assert project.objects("raw/") == {k: v for k, v in stored.items() if k.startswith("raw/")}

    bad[0]["Total"] = Decimal(1)
    project.put("s1.json", bad)
    project.cli("load")
    assert project.landed()["s1", D1] == figures(bad)


@pytest.mark.parametrize(
    "content", [to_xml(orders())[:-99], to_xml([]).replace(b">0<", b">3<")], ids=["cut", "error"]
)
def test_an_unreadable_file_gets_reasons_alone_and_fails_its_whole_day(project, content):
    project.configure({"format": "xml"})
    project.put("s1_a.xml", orders())
    project.put("s1_b.xml", content)
    project.cli("load", status=1)
    assert only(project, "failed/")[0].endswith("reasons.jsonl")
    assert project.landed() == {}
    assert not project.objects("completed/")
    project.remove("s1_b.xml")
    project.cli("load")
    assert project.landed() == {("s1", D1): figures(orders())}


def test_an_unknown_member_is_warned_about_once_and_listed(built):
    warnings = []
    for day, command in ((D2, "load"), (D1, "run")):
        drifted = orders(day=day)
        drifted[0]["Entries"][0]["NonRevenueItem"] = True
        built.put("s1.json", drifted, day)
        warnings.append(built.cli(command).err.count("Entries.NonRevenueItem"))
    assert warnings == [1, 0]
    assert built.sql("select path, first_date, occurrences from audit.schema_drift") == [
        ("Entries.NonRevenueItem", D1, 2)
    ]
    kept = "select count(*) from landing.brink_getorders where payload.Entries[0].NonRevenueItem = 'true'"
    assert built.one(kept) == 2
