"""The snapshot contract, on a folder and on S3 alike."""

import json
import os
import re

import pytest

from brink_elt.samples import to_json
from brink_elt.storage.folder import FolderStore
from support.project import D1, D2, D3, figures, fleet_key, orders

SMALL, OTHER = orders(count=2), orders("other", count=2)


def snapshot_id(project, *arguments):
    [taken] = project.cli("snapshot", "--json", *arguments).json["snapshots"]
    return taken["batch_id"]


def test_a_snapshot_has_its_objects_manifests_inventory_and_index(anywhere):
    names = ["s1_a+b.json", "s1_a b.json", "s1_50%25.JSON", "s1_é漢.json"]
    for number, name in enumerate(names):
        anywhere.put(name, orders(count=4)[number : number + 1])
    anywhere.put("s1.json", orders(day=D3), D3)
    anywhere.put("notes.txt", b"ignored")
    anywhere.put("s1.json", b"another folder", folder="Acme2")
    result = anywhere.cli("snapshot", "--json").json
    [taken] = result["snapshots"]
    assert result["ignored_objects"] == 1

    root = (
        "raw/company_id=acme/tenant_id=s1/entity=fleet_s3_import/"
        f"batch_id={taken['batch_id']}/source_id=Acme/"
    )
    stored = {key.removeprefix(root): data for key, data in anywhere.objects().items()}
    assert all(re.fullmatch(r"[A-Za-z0-9._=/-]+", key) for key in stored)
    index, inventory = (
        json.loads(stored[name]) for name in ("manifest-index.json", "inventory.json")
    )
    objects = inventory["objects"]
    assert [one["source_key"] for one in objects] == [
        *sorted(map(fleet_key, names)),
        fleet_key("s1.json", D3),
    ]
    assert all(one["source_etag"] and one["snapshot_etag"] for one in objects)
    assert stored[objects[-1]["snapshot_key"].removeprefix(root)] == to_json(orders(day=D3))
    assert (index["object_count"], index["first_date"], index["last_date"]) == (5, str(D1), str(D3))
    assert index["total_bytes"] == sum(
        len(v) for k, v in stored.items() if k.startswith("objects/")
    )
    assert index["inventory_uri"].endswith(f"{root}inventory.json")
    assert list(index["manifests"]) == [str(D1), str(D3)]
    assert json.loads(stored["manifests/dt=2025-11-03.manifest.json"]) == {
        "entries": [{"url": objects[-1]["snapshot_uri"], "mandatory": True}]
    }
    assert anywhere.one("select index_uri from landing.brink_batches") == taken["index_uri"]
    anywhere.cli("load")
    assert anywhere.landed()["s1", D1] == figures(orders(count=4))


def test_an_xml_snapshot_has_no_manifests(project):
    project.configure({"format": "xml"})
    project.put("s1.XML", SMALL)
    project.cli("snapshot")
    assert ["/entity=sales2_get_orders/" in key for key in project.objects("raw/")] == [True] * 3


@pytest.mark.parametrize(
    ("key", "data", "cause"),
    [
        ("fleet/Acme/year=2025/month=11/day=1/bad.json", b"[]", "malformed path"),
        ("fleet/Acme/year=2025/month=02/day=30/bad.json", b"[]", "not a real date"),
        ("fleet/Acme/year=2025/month=11/day=02/old/bad.json", b"[]", "malformed path"),
    ],
    ids=["short day", "unreal date", "deeper"],
)
def test_a_file_with_no_date_fails_its_store_before_any_copy(anywhere, key, data, cause):
    anywhere.put("bad.json", SMALL)
    anywhere.put("good.json", OTHER)
    anywhere.put_key(key, data)
    failed = anywhere.cli("load", status=1).err
    assert all(part in failed for part in (key, cause, "`exclude`", "(new)"))
    assert not anywhere.objects("raw/company_id=acme/tenant_id=bad/")
    assert anywhere.landed() == {("good", D1): figures(OTHER)}
    assert anywhere.sql("select status from landing.brink_batches where tenant_id = 'bad'") == [
        ("failed",)
    ]
    assert "(new)" not in anywhere.cli("load", status=1).err
    assert cause in anywhere.cli("status", "--check", status=1).out

    anywhere.configure({"exclude": [key.removeprefix("fleet/Acme/")]})
    anywhere.cli("load")
    assert set(anywhere.landed()) == {("good", D1), ("bad", D1)}
    assert anywhere.one("select count(*) from landing.brink_problems") == 0


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "zero bytes"), (b"[]".ljust(5000), "4,999 bytes")],
    ids=["empty", "large"],
)
def test_a_refused_file_fails_its_own_day_alone_and_before_any_copy(anywhere, data, cause):
    anywhere.configure({"max_object_bytes": 4999})
    anywhere.put("s1.json", b"[]")
    anywhere.put("s1_a.json", b"[]", D2)
    anywhere.put("s1_b.json", data, D2)
    failed = anywhere.cli("load", status=1).err
    assert f"FAILED (new) s1 {D2}" in failed and cause in failed
    assert set(anywhere.landed()) == {("s1", D1)}
    assert not [key for key in anywhere.objects("raw/") if f"dt={D2}" in key]
    assert "FAILED (old)" in anywhere.cli("load", status=1).err

    anywhere.configure({"exclude": ["*_a.json", "*_b.json"]})
    anywhere.cli("load")
    anywhere.cli("status", "--json")


def test_the_size_limit_is_the_sources_to_set(project):
    project.configure({"max_object_bytes": 4 * 2**20 - 1})
    project.put("s1.json", b"[]".ljust(4 * 2**20))
    project.put("s2.json", b"[]".ljust(4 * 2**20 - 1))
    assert "max_object_bytes" in project.cli("load", status=1).err
    assert set(project.landed()) == {("s2", D1)}
    project.configure({"max_object_bytes": 4 * 2**20})
    project.cli("load")
    assert len(project.landed()) == 2


def test_a_file_that_names_no_tenant_fails_the_run_and_the_others_load(anywhere):
    anywhere.put("_nameless.json", SMALL)
    anywhere.put("o'brien.json", SMALL)
    anywhere.put("s1.json", SMALL)
    assert anywhere.cli("load", status=1).err.count("names no tenant") == 2
    assert set(anywhere.landed()) == {("s1", D1)}


def test_a_file_name_cannot_drive_the_terminal(project):
    project.put("\x1b[31m\nok.json", SMALL)
    assert "\\x1b[31m\\nok.json" in project.cli("load", status=1).err


def test_a_source_with_nothing_fails_unless_dates_narrow_it(anywhere):
    anywhere.put("s1.json", SMALL, folder="acme")
    assert "no eligible" in anywhere.cli("load", status=1).err
    assert anywhere.cli("load", "--from", D1).out == "Nothing new.\n"
    anywhere.put("s1.json", SMALL)
    assert "typo" in anywhere.cli("load", "--tenant", "typo", status=1).err


def test_a_source_folder_that_is_not_there_is_never_nothing_new(project):
    assert "does not exist" in project.cli("load", "--from", D1, status=1).err
    project.cli("status", "--check", status=1)


def test_only_new_work_is_taken_and_a_day_is_taken_whole(anywhere):
    def taken(*arguments):
        result = anywhere.cli("snapshot", "--json", *arguments).json
        return [(one["tenant_id"], one["files"], one["dates"]) for one in result["snapshots"]]

    for day in (D1, D2, D3):
        anywhere.put("s1.json", orders(day=day, count=1), day)
    anywhere.put("s2.json", SMALL)
    assert taken("--dry-run") == [("s1", 3, 3), ("s2", 1, 1)]
    assert not anywhere.objects()
    assert not anywhere.database.exists()
    assert taken("--from", D2, "--to", D2) == [("s1", 1, 1)]
    assert taken("--tenant", "s1") == [("s1", 2, 2)]
    assert taken() == [("s2", 1, 1)]
    anywhere.put("s2.json", SMALL)
    assert taken() == []
    anywhere.put("s1_late.json", OTHER)
    assert taken() == [("s1", 2, 1)]
    assert taken("--full") == [("s1", 4, 3), ("s2", 1, 1)]


def test_a_change_is_seen_whatever_the_files_size_and_time(project):
    path = project.put("s1.json", b'[{"Id":1,"IsClosed":true,"NetSales":1}]')
    project.cli("load")
    was = path.stat()
    path.write_bytes(b'[{"Id":1,"IsClosed":true,"NetSales":2}]')
    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
    late = project.put("s2.json", SMALL)
    os.utime(late, (0, 0))
    project.cli("load")
    assert project.landed() == {("s1", D1): (1, 2), ("s2", D1): figures(SMALL)}


def test_vanished_files_are_reported_and_remove_rows_only_when_accepted(anywhere):
    anywhere.put("s1_a.json", orders()[:8])
    anywhere.put("s1_b.json", orders()[8:9])
    anywhere.put("s1.json", orders(day=D2), D2)
    anywhere.cli("load")
    before = anywhere.landed()
    anywhere.remove("s1_b.json", D1)
    anywhere.remove("s1.json", D2)
    assert "2 loaded files have vanished" in anywhere.cli("load").err
    assert anywhere.landed() == before

    for dates in ((), ("--business-date", D2)):
        anywhere.cli("load", "--accept-removals", *dates)
        assert anywhere.landed() == before | {("s1", D1): figures(orders()[:8])}


def test_a_file_that_is_rewritten_after_the_listing_fails_the_snapshot(project, monkeypatch):
    project.put("s1.json", to_json(SMALL) + b" ")
    copy = FolderStore.copy

    def rewrite_and_copy(*arguments):
        project.put("s1.json", b" " + to_json(SMALL))
        return copy(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(FolderStore, "copy", rewrite_and_copy)
        assert "has changed since it was listed" in project.cli("load", status=1).err
    assert not project.objects("raw/")
    project.cli("load")
    assert project.landed() == {("s1", D1): figures(SMALL)}


def test_a_tampered_snapshot_is_an_error(anywhere):
    anywhere.put("s1.json", SMALL)
    anywhere.cli("snapshot")
    [key] = [key for key in anywhere.objects() if "/objects/" in key]
    anywhere.overwrite(key, to_json(orders(count=2, seed=1)))
    assert "no longer matches its ETags" in anywhere.cli("load", status=1).err
    assert anywhere.landed() == {}
    anywhere.cli("load", "--full")
    assert anywhere.landed() == {("s1", D1): figures(SMALL)}


@pytest.mark.parametrize("part", ["/objects/", "/manifests/", "inventory.json"])
def test_a_retry_validates_a_complete_snapshot_and_keeps_it(anywhere, part):
    anywhere.put("s1.json", SMALL)
    batch_id = snapshot_id(anywhere)
    stored = anywhere.objects()
    anywhere.put("s1.json", orders(count=3))
    assert snapshot_id(anywhere, "--batch-id", batch_id) == batch_id
    assert anywhere.objects() == stored

    [key] = [key for key in stored if part in key]
    anywhere.overwrite(key, stored[key][:-2] + b"  ")
    assert "has changed" in anywhere.cli("snapshot", "--batch-id", batch_id, status=1).err
    assert anywhere.objects().keys() == stored.keys()


def test_a_retry_finishes_partial_work_under_its_own_prefix_only(anywhere):
    anywhere.put("s1.json", SMALL)
    assert snapshot_id(anywhere, "--batch-id", "abc1") == "abc1"
    neighbour = anywhere.objects("raw/")
    anywhere.put("s1.json", orders(day=D2), D2)
    snapshot_id(anywhere, "--batch-id", "abc")
    whole = anywhere.objects("raw/")

    def break_it():
        for key in whole.keys() - neighbour.keys():
            if "/objects/" in key:
                anywhere.overwrite(key, b"half")
                anywhere.overwrite(f"{key}.stray", b"stray")
            elif key.endswith("index.json"):
                anywhere.overwrite(key, None)

    def forget_it():
        anywhere.sql(f"""
            update landing.brink_batches set status = 'running' where batch_id = 'abc';
            delete from landing.brink_files where batch_id = 'abc';
            delete from landing.brink_days where business_date = '{D2}'
        """)

    for mishaps in ([break_it], [break_it, forget_it], [forget_it]):
        for mishap in mishaps:
            mishap()
        assert snapshot_id(anywhere, "--batch-id", "abc") == "abc"
        assert anywhere.objects("raw/") == whole
    anywhere.cli("load")
    assert len(anywhere.landed()) == 2
    anywhere.cli("snapshot", "--batch-id", "../x", status=2)


def test_path_pattern_takes_any_layout(anywhere):
    pattern = r"(?P<tenant_id>[^/]+)/(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)\.json$"
    anywhere.configure({"folder": "My exports", "tenant_pattern": None, "path_pattern": pattern})
    anywhere.put_key("Downtown/2025-11-01.JSON", to_json(SMALL))
    anywhere.put_key("Downtown/2025-11-02.json", b"[]".ljust(5 * 2**20))
    anywhere.cli("load", "--to", D1)
    assert anywhere.landed() == {("Downtown", D1): figures(SMALL)}
    anywhere.put_key("Downtown/latest.json", b"[]")
    assert "does not match path_pattern" in anywhere.cli("load", status=1).err
    assert len(anywhere.landed()) == 2
