"""The ledger and the workspace are one pair: each notices the other's loss, and `recover` mends it."""

import json
import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest

from support.edits import midday, moved
from support.personal import marked, places
from support.project import D1, D2, D3, Project, figures, orders

DAY = ("--tenant", "s1", "--business-date", D1)
WRITERS = [
    ("run",),
    ("load",),
    ("snapshot",),
    ("export",),
    ("export", "--model", "daily_sales", "--to-url", "s3://nowhere/sales.csv"),
    ("normalize", *DAY),
    ("accept", *DAY, "--reason", "x"),
    ("withdraw", *DAY, "--reason", "x"),
    ("restore", *DAY, "--extract-batch-id", "1"),
    ("rename", "--tenant", "s1", "--to", "s9"),
    ("retain", "--older-than-days", 1, "--apply"),
]


def assert_refused(project, cause):
    stored = project.objects()
    for command in WRITERS:
        refusal = project.cli(*command, status=2).err
        assert cause in refusal and "brink-elt recover" in refusal
    assert cause in project.cli("status", "--check", status=1).out
    assert cause in project.cli("doctor", status=1).out
    assert project.objects() == stored


def live_a_little(project):
    """Every kind of decision, a hold, two kinds of failure, a moved order and a waiting snapshot."""
    names = ("s1", "accepted", "gone", "old", "held", "broken", "hollow")
    for tenant in names:
        project.put(f"{tenant}.json", orders(tenant))
    first = {s["tenant_id"]: s["batch_id"] for s in project.cli("load", "--json").json["snapshots"]}
    project.put("s1.json", orders(count=14))
    project.put("s1.json", [moved(orders()[0], D2)], D2)
    for tenant in ("accepted", "held"):
        project.put(f"{tenant}.json", midday(orders(tenant)))
    project.put("broken.json", b"{")
    project.put("hollow.json", b"")
    project.cli("load", status=1)
    project.cli("restore", *DAY, "--extract-batch-id", first["s1"], "--no-build")
    project.cli("accept", "--tenant", "accepted", "--reason", "Right", "--no-build")
    project.cli("withdraw", "--tenant", "gone", "--reason", "Training", "--no-build")
    project.cli("rename", "--tenant", "old", "--to", "new", "--no-build")


def everything(project):
    staging = {table: project.rows("staging", table) for table in project.staging()}
    audit = [project.rows("audit", view) for view in ("coverage", "restatements", "moved_orders")]
    status = project.cli("status", "--json").json
    return staging, project.daily_sales(), audit, status, project.objects("load/").keys()


@pytest.mark.parametrize("where", ["project", pytest.param("redshift", marks=pytest.mark.redshift)])
def test_a_lost_warehouse_comes_back_as_it_was_with_no_source(request, where):
    project = request.getfixturevalue(where)
    live_a_little(project)
    project.cli("run", status=1)
    before, raw = everything(project), project.objects("raw/")
    project.lose_warehouse()
    assert "the ledger is empty" in project.cli("run", status=2).err

    settings = project.root / "brink-elt.toml"
    settings.write_text(settings.read_text().partition("[[sources]]")[0])
    recovered = project.cli("recover", "--json", status=1)
    assert "Landing tenant-days" in recovered.err
    assert [f["tenant_id"] for f in recovered.json["failures"]] == ["broken", "held", "hollow"]
    project.configure()
    assert (everything(project), project.objects("raw/")) == (before, raw)
    assert project.cli("run", "--json", status=1).json["days"] == []
    project.cli("accept", "--tenant", "held", "--reason", "Right", "--no-build")


@pytest.mark.parametrize("mistake", ["deleted", "another folder", "another schema"])
def test_a_second_ledger_is_refused_and_after_recover_the_first_one_is(built, tmp_path, mistake):
    first = shutil.copy(built.database, tmp_path / "brink.duckdb")
    if mistake == "deleted":
        built.lose_warehouse()
    elif mistake == "another folder":
        built.environment["BRINK_ELT_DUCKDB_PATH"] = str(tmp_path / "elsewhere" / "brink.duckdb")
    else:
        built.configure(tables={"schemas": {"landing": "other"}})
    assert_refused(built, "the ledger is empty")
    assert built.cli("recover", "--no-build", "--json").json["tenant_days"] == 4

    built.configure()
    built.environment["BRINK_ELT_DUCKDB_PATH"] = str(first)
    assert_refused(built, "another ledger")


def test_a_restored_backup_is_refused_and_brought_level(built, tmp_path):
    backup = shutil.copy(built.database, tmp_path)
    built.put("s1.json", orders(count=14))
    built.put("s3.json", orders("s3", D3), D3)
    built.cli("load")
    built.cli(
        "withdraw", "--tenant", "s2", "--business-date", D2, "--reason", "Training", "--no-build"
    )
    built.cli("run")
    before = everything(built)

    shutil.copy(backup, built.database)
    assert_refused(built, "the ledger is behind")
    assert built.cli("recover", "--json").json["tenant_days"] == 2
    assert everything(built) == before


def test_recover_brings_back_nothing_that_retain_removed(project, tmp_path_factory):
    recent = date.today() - timedelta(days=1)
    project.put("s1.json", marked(D1))
    project.put("s1.json", marked(recent, "ZZRECENT"), recent)
    project.cli("run")
    backup = shutil.copytree(project.root, tmp_path_factory.mktemp("backup") / "project")
    project.cli("retain", "--older-than-days", 30, "--apply")
    sales, records = project.daily_sales(), project.objects("summary/").keys()

    for lose in (
        lambda: shutil.copy(backup / "brink.duckdb", project.database),
        project.lose_warehouse,
    ):
        lose()
        project.cli("recover")
        assert (places(project, "ZZPERSON"), project.daily_sales()) == (set(), sales)
        assert project.objects("summary/").keys() == records
    project.put("late.json", marked(D1, tenant="late"))
    project.cli("load")
    assert places(project, "ZZPERSON") == set()


def test_a_lost_workspace_is_refused_and_costs_the_warehouse_no_rows(built):
    sales = built.daily_sales()
    shutil.rmtree(built.root / "workspace")
    built.remove("s2.json", D2)
    assert_refused(built, "not the one that the ledger wrote")
    assert "lacks 4 snapshot files" in built.cli("recover").err
    assert (built.daily_sales(), len(built.objects("load/"))) == (sales, 4 * 19)
    assert built.cli("run", "--json").json["tenant_days"] == 3
    assert (built.daily_sales(), len(built.objects("load/"))) == (sales, 4 * 19)


def test_an_old_copy_of_the_workspace_is_refused_and_brought_level(built, tmp_path):
    backup = shutil.copytree(built.root / "workspace", tmp_path / "workspace")
    built.cli("withdraw", *DAY, "--reason", "Training", "--no-build")
    shutil.rmtree(built.root / "workspace")
    shutil.copytree(backup, built.root / "workspace")
    assert_refused(built, "the workspace is behind")
    built.cli("recover")
    assert (len(built.daily_sales()), len(built.objects("load/"))) == (3, 3 * 19)


def test_recover_in_the_wrong_place_changes_nothing(project):
    assert "nothing to recover" in project.cli("recover", status=1).err
    assert not project.objects()


def test_a_crash_between_the_two_writes_is_no_mismatch(project):
    project.put("s1.json", orders())
    for pattern in ("_put ledger/.*journal", "_put .*pair.json", "set recorded_seq"):
        for nth in (1, 2):
            project.put("s1.json", orders(count=13 + len(project.objects("raw/"))))
            project.kill(pattern, nth, "load")
    project.cli("load")
    landed = project.landed()
    project.lose_warehouse()
    project.cli("recover", "--no-build")
    assert project.landed() == landed != {}


def test_recover_can_be_killed_and_run_again(project):
    live_a_little(project)
    landed = project.landed()
    project.lose_warehouse()
    for pattern, nth in [
        ("insert .*brink_days", 1),
        ("_put ledger/.*journal", 1),
        ("_put .*pair.json", 1),
        ("insert into .*brink_getorders", 2),
    ]:
        project.kill(pattern, nth, "recover")
        assert "brink-elt recover" in project.cli("load", status=2).err
    project.cli("recover", "--no-build", status=1)
    assert project.landed() == landed


def test_a_rename_that_is_killed_is_finished_by_any_run(project):
    project.put("s1.json", orders())
    project.cli("load")
    for pattern in ("_put .*tenant_id=s9/.*index", "insert into .*brink_getorders"):
        project.kill(pattern, 1, "rename", "--tenant", "s1", "--to", "s9")
    project.cli("load")
    assert project.landed() == {("s9", D1): figures(orders())}


def test_a_damaged_snapshot_fails_its_own_day_and_a_run_takes_it_again(built):
    landed = built.landed()
    built.overwrite(next(key for key in built.objects("raw/") if "/objects/" in key), b"[]")
    built.lose_warehouse()
    [failure] = built.cli("recover", "--no-build", "--json", status=1).json["failures"]
    assert (failure["status"], len(built.landed())) == ("failed", 3)
    built.cli("load")
    assert built.landed() == landed


def test_a_damaged_journal_names_the_way_out(built):
    landed = built.landed()
    built.overwrite(min(built.objects("ledger/")), b"not gzip")
    built.lose_warehouse()
    assert "Or delete" in built.cli("recover", status=1).err
    shutil.rmtree(built.root / "workspace" / "ledger")
    built.cli("recover", "--no-build")
    assert built.landed() == landed


def test_recover_reads_a_day_as_it_was_first_read(project):
    project.configure({"same_day": "latest_file", "allow_other_business_dates": True})
    project.put("s1_a.json", orders("other"))
    project.put("s1_b.json", orders(day=D2))
    project.cli("load")
    project.lose_warehouse()
    project.configure()
    project.cli("recover", "--no-build")
    assert project.landed() == {("s1", D1): figures(orders(day=D2))}


def test_companies_that_share_a_warehouse_recover_one_by_one(project):
    def become(company):
        project.configure({"folder": company}, company_id=company)

    for company in ("a", "b"):
        become(company)
        project.put(f"{company}.json", orders(company), folder=company)
        project.cli("load")
    landed = project.landed()
    project.lose_warehouse()
    for company in ("a", "b"):
        become(company)
        project.cli("load", status=2)
        project.cli("recover", "--no-build")
    assert project.landed() == landed


@pytest.mark.s3
@pytest.mark.parametrize(
    "mode", [{}, {"landing": "direct", "land_card_data": True}], ids=["prepared", "direct"]
)
def test_a_workspace_moves_between_folders_and_s3(bucket, mode):
    def assert_followed(url, objects):
        pointers = [json.loads(data) for key, data in objects.items() if "_current" in key]
        uris = [one["uri"] for pointer in pointers for one in pointer["contracts"].values()]
        assert sorted(uris) == sorted(f"{url}/{key}" for key in objects if key.endswith(".parquet"))
        assert bucket.rows("landing", "brink_batch_contracts", "uri") == [
            (uri,) for uri in sorted(uris)
        ]
        bucket.cli("snapshot", "--batch-id", snapshot_id)

    def in_folder(name):
        root = bucket.root / name
        return {str(p.relative_to(root)): p.read_bytes() for p in root.rglob("*") if p.is_file()}

    bucket.configure(workspace="first", **mode)
    bucket.put("s1.json", orders())
    snapshot_id = bucket.cli("run", "--json").json["snapshots"][0]["batch_id"]

    bucket.configure(**mode)
    *most, (last, data) = sorted(
        in_folder("first").items(), key=lambda item: "/objects/" in item[0]
    )
    for item in most:
        bucket.overwrite(*item)
    assert "not whole" in bucket.cli("run", status=2).err
    bucket.overwrite(last, data)
    shutil.rmtree(bucket.root / "first")
    assert bucket.cli("run").out == "Nothing new.\n"
    assert_followed(bucket.workspace_url, bucket.objects())

    for key, data in bucket.objects().items():
        Path(bucket.root, "second", key).parent.mkdir(parents=True, exist_ok=True)
        Path(bucket.root, "second", key).write_bytes(data)
    bucket.configure(workspace="second", **mode)
    bucket.cli("load")
    assert_followed(bucket.root / "second", in_folder("second"))
    bucket.cli("normalize", *DAY, "--force-reset", "--no-build")

    (bucket.root / "second").rename(bucket.root / "third")
    bucket.configure(workspace="third", **mode)
    bucket.lose_warehouse()
    bucket.cli("recover", "--no-build")
    assert bucket.landed() == {("s1", D1): figures(orders())}


@pytest.mark.s3
@pytest.mark.parametrize("etags", ["md5", "opaque"])
def test_the_same_bytes_undo_no_decision_wherever_the_source_goes(bucket, etags):
    def upload():
        for path in (bucket.root / "source").rglob("*.json"):
            key = str(path.relative_to(bucket.root / "source"))
            if etags == "md5":
                bucket.put_key(key, path.read_bytes())
                continue
            # An upload in parts has an ETag that is no hash of the object, like one under KMS.
            place = {"Bucket": bucket.source_bucket, "Key": key}
            place["UploadId"] = bucket.s3.create_multipart_upload(**place)["UploadId"]
            part = {
                "PartNumber": 1,
                "ETag": bucket.s3.upload_part(**place, PartNumber=1, Body=path.read_bytes())[
                    "ETag"
                ],
            }
            bucket.s3.complete_multipart_upload(**place, MultipartUpload={"Parts": [part]})

    bucket.put_key = lambda key, data: Project.put_key(bucket, key, data)
    bucket.configure({"url": "source"})
    live_a_little(bucket)
    bucket.cli("withdraw", "--tenant", "hollow", "--reason", "Dismissed", "--no-build")
    del bucket.put_key
    before = bucket.cli("status", "--json").json

    upload()
    for url in (bucket.source_url, "source"):
        bucket.configure({"url": url})
        assert bucket.cli("load", "--json", status=1).json["snapshots"] == []
        assert bucket.cli("status", "--json").json == before
        bucket.proxy.requests.clear()
        bucket.cli("load", status=1)
        assert not [
            request
            for request in bucket.proxy.requests
            if "/fleet/" in request.path.partition("?")[0]
        ]
