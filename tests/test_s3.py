"""What only a real S3 server can show: the requests that a snapshot makes, and their failures."""

import re
import signal
import threading
import time
from datetime import date, timedelta

import pytest

from brink_elt.samples import to_json
from support.project import D1, D2, D3, figures, fleet_key, orders
from support.s3 import MINIO

pytestmark = pytest.mark.s3

SMALL = orders(count=2)


def copies(bucket):
    return [request for request in bucket.proxy.requests if request.is_copy]


def test_a_snapshot_downloads_no_payload_and_never_writes_to_the_source(bucket):
    bucket.s3.put_bucket_versioning(
        Bucket=bucket.source_bucket, VersioningConfiguration={"Status": "Enabled"}
    )
    bucket.put_key("fleet/Acme/year=2025/", b"")
    puts = [bucket.put("s1.json", orders(day=day), day) for day in (D1, D2)]
    bucket.configure(copy_concurrency=1)
    assert bucket.cli("snapshot", "--json").json["ignored_objects"] == 1

    requests = [
        request for request in bucket.proxy.requests if "/brink/ledger/" not in request.path
    ]
    assert all("list-type=2" in request.path for request in requests if request.method != "PUT")
    at_source = [r for r in requests if r.path.startswith(f"/{bucket.source_bucket}")]
    assert [(r.method, "prefix=fleet/Acme/&" in f"{r.path}&") for r in at_source] == [("GET", True)]
    assert [r.headers["x-amz-copy-source-if-match"] for r in copies(bucket)] == [
        p["ETag"] for p in puts
    ]
    assert requests[-1].path.endswith("/manifest-index.json")
    versions = bucket.sql("select version_id from landing.brink_files order by business_date")
    assert {v for (v,) in versions} <= {None, *(put["VersionId"] for put in puts)}

    bucket.cli("load")
    reads = [r for r in bucket.proxy.requests if r.method == "GET" and "/objects/" in r.path]
    assert ["if-match" in read.headers for read in reads] == [True, True]


def test_the_listing_is_paged_and_narrowed_by_date(bucket):
    for number in range(1001):
        bucket.put(f"note{number}.txt", b"x", D2)
    for day in (D1, D2, D3):
        bucket.put("s1.json", orders(day=day, count=1), day)

    def pages(*arguments):
        bucket.proxy.requests.clear()
        result = bucket.cli("snapshot", "--dry-run", "--json", *arguments).json
        return (
            sum(bucket.source_bucket in request.path for request in bucket.proxy.requests),
            result["snapshots"][0]["files"],
            result["ignored_objects"],
        )

    assert pages() == (2, 3, 1001)
    assert pages("--business-date", D3) == (1, 1, 0)
    assert pages("--from", D3)[1:] == pages("--to", D1)[1:] == (1, 0)


@pytest.mark.parametrize(
    "dates",
    [
        ("--from", D1, "--to", D3),
        ("--from", D1),
        ("--to", D3),
        ("--from", "1999-12-31", "--to", D3),
    ],
)
def test_a_store_that_lists_in_any_order_and_has_no_start_after_loses_no_day(bucket, dates):
    def reverse(_, body):
        entries = re.findall(rb"<Contents>.*?</Contents>", body)
        return body.replace(b"".join(entries), b"".join(reversed(entries)))

    days = [
        date(2024, 2, 29),
        D1 - timedelta(days=1),
        D1,
        D2,
        D3,
        D3 + timedelta(days=1),
        date(2026, 1, 1),
    ]
    for day in days:
        bucket.put("s1.json", orders(day=day, count=1), day)
    bucket.proxy.before = lambda request: "start-after" in request.path and (501, "NotImplemented")
    bucket.proxy.after = reverse
    bucket.cli("load", *dates)
    bounds = {"--from": "0", "--to": "9"} | dict(
        zip(dates[::2], map(str, dates[1::2]), strict=True)
    )
    assert sorted(bucket.landed()) == [
        ("s1", d) for d in days if bounds["--from"] <= str(d) <= bounds["--to"]
    ]


def test_a_requester_pays_source_is_told_so_and_the_workspace_is_not(bucket):
    def wants_payer(request):
        return bucket.source_bucket in request.path + request.headers.get("x-amz-copy-source", "")

    bucket.put("s1.json", SMALL)
    bucket.proxy.before = lambda r: (
        wants_payer(r) != ("x-amz-request-payer" in r.headers) and (403, "AccessDenied")
    )
    bucket.cli("load", status=1)
    for settings in ({}, {"workspace": "local", "company_id": "other"}):
        bucket.configure({"requester_pays": True}, **settings)
        assert bucket.cli("snapshot", "--json").json["snapshots"]


@pytest.mark.parametrize(
    ("refusal", "status"), [((403, "AccessDenied"), 0), ((412, "PreconditionFailed"), 1)]
)
def test_a_copy_that_an_endpoint_will_not_carry_becomes_a_pinned_read(bucket, refusal, status):
    etag = bucket.put("s1.json", SMALL)["ETag"]
    bucket.proxy.before = lambda request: request.is_copy and refusal
    bucket.cli("load", status=status)
    reads = [
        r for r in bucket.proxy.requests if r.path.startswith(f"/{bucket.source_bucket}/fleet")
    ]
    assert [read.headers["if-match"] for read in reads] == [etag] * (1 - status)
    assert len(bucket.landed()) == 1 - status


def test_a_repaired_snapshot_keeps_the_etag_of_its_new_copy(bucket):
    def as_under_kms(request, body):
        return (
            re.sub(rb"[0-9a-f]{32}(?=(&#34;|&quot;|.)</ETag>)", b"0" * 32, body)
            if request.is_copy
            else body
        )

    bucket.put("s1.json", SMALL)
    bucket.proxy.after = as_under_kms
    batch_id = bucket.cli("snapshot", "--json").json["snapshots"][0]["batch_id"]
    assert bucket.one("select snapshot_etag from landing.brink_files") == "0" * 32
    bucket.proxy.after = lambda request, body: body
    for key in bucket.objects("raw/"):
        bucket.overwrite(key, None)
    for _ in range(2):
        bucket.cli("snapshot", "--batch-id", batch_id)
    bucket.cli("load")
    assert bucket.landed() == {("s1", D1): figures(SMALL)}


@pytest.mark.skipif(not MINIO, reason="moto ignores a copy's precondition")
def test_a_source_that_changes_after_the_listing_fails_the_snapshot(bucket):
    bucket.put("s1.json", SMALL)
    bucket.proxy.before = lambda request: request.is_copy and not bucket.put("s1.json", orders())
    assert "has changed since it was listed" in bucket.cli("load", status=1).err
    assert not bucket.objects("raw/")
    bucket.proxy.before = lambda request: None
    bucket.cli("load")
    assert bucket.landed() == {("s1", D1): figures(orders())}


def test_one_failed_copy_stops_the_rest_of_its_tenant_alone(bucket):
    for number in range(30):
        bucket.put(f"bad_{number:02}.json", SMALL)
    bucket.put("good.json", SMALL)
    bucket.configure(copy_concurrency=4)
    bucket.proxy.before = lambda r: "bad_01" in r.path and (403, "AccessDenied")
    assert "AccessDenied" in bucket.cli("load", status=1).err
    assert len(copies(bucket)) < 10
    assert set(bucket.landed()) == {("good", D1)}
    assert not bucket.objects("raw/company_id=acme/tenant_id=bad/")


def test_copies_overlap_up_to_the_setting(bucket):
    running, most = [], []

    def count(request):
        if request.is_copy:
            running.append(request)
            most.append(len(running))
            time.sleep(0.1)
            running.remove(request)

    for number in range(12):
        bucket.put(f"s1_{number}.json", SMALL)
    bucket.configure(copy_concurrency=3)
    bucket.proxy.before = count
    bucket.cli("snapshot")
    assert 1 < max(most) <= 3


def test_ctrl_c_fails_the_snapshot_and_stops_the_copies(bucket):
    for number in range(40):
        bucket.put(f"s1_{number:02}.json", SMALL)
    bucket.configure(copy_concurrency=2)
    copying = threading.Event()
    bucket.proxy.before = lambda request: request.is_copy and (copying.set() or time.sleep(0.5))
    process = bucket.start("snapshot")
    assert copying.wait(60)
    process.send_signal(signal.SIGINT)
    assert "Interrupted" in bucket.finish(process, status=130).err
    assert len(copies(bucket)) < 20
    assert bucket.sql("select status from landing.brink_batches") == [("failed",)]
    assert not [key for key in bucket.objects() if key.endswith("index.json")]


def test_throttling_is_retried(bucket):
    refusals = [(503, "SlowDown")] * 2
    bucket.put("s1.json", SMALL)
    bucket.proxy.before = lambda request: request.is_copy and refusals and refusals.pop()
    bucket.cli("load")
    assert len(copies(bucket)) == 3


@pytest.mark.parametrize("method", ["PUT", "GET"])
def test_a_connection_fault_is_marked_and_retried_unasked(bucket, method):
    bucket.environment["AWS_MAX_ATTEMPTS"] = "1"
    bucket.put("s1.json", SMALL)
    bucket.proxy.before = lambda r: (
        r.method == method and "/objects/" in r.path and (500, "Internal")
    )
    bucket.cli("load", status=1)
    assert len(bucket.objects("reprocessed/company_id=acme/tenant_id=s1/dt=2025-11-01/")) == 1
    assert not bucket.objects("failed/")
    bucket.proxy.before = lambda request: None
    bucket.cli("load")
    assert bucket.landed() == {("s1", D1): figures(SMALL)}
    assert not bucket.objects("reprocessed/")


def test_an_archived_object_fails_only_a_snapshot_that_needs_it(bucket):
    bucket.put("s1.json", SMALL)
    bucket.cli("load")
    bucket.proxy.after = lambda _, body: body.replace(b">STANDARD<", b">DEEP_ARCHIVE<", 1)
    bucket.put("s1.json", orders(day=D2), D2)
    bucket.cli("load")
    assert "is archived (DEEP_ARCHIVE)" in bucket.cli("load", "--full", status=1).err
    assert [f"dt={D1}" in request.path for request in copies(bucket)] == [True, False, False]


def test_a_duplicate_key_fails_its_tenant(bucket):
    bucket.put("s1.json", SMALL)
    bucket.proxy.after = lambda _, body: re.sub(rb"<Contents>.*</Contents>", rb"\g<0>\g<0>", body)
    assert "duplicate key" in bucket.cli("load", status=1).err
    assert not copies(bucket)


@pytest.mark.parametrize("local", ["source", "workspace"])
def test_one_end_may_be_a_folder(bucket, local):
    path = bucket.root / "source" / fleet_key("s1.json")
    path.parent.mkdir(parents=True)
    path.write_bytes(to_json(SMALL))
    bucket.put("s1.json", SMALL)
    setattr(bucket, f"{local}_url", local)
    bucket.configure()
    bucket.cli("load")
    assert bucket.landed() == {("s1", D1): figures(SMALL)}
    assert bucket.cli("load").out == "Nothing new.\n"


def test_a_missing_bucket_is_one_message(bucket):
    bucket.configure({"url": "s3://no-such-bucket"})
    assert "NoSuchBucket" in bucket.cli("load", status=1).err
