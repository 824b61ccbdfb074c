"""From any state `status` names a command that ends it, and exit status 0 always means the same."""

import shlex
from datetime import date

import pytest

from support.edits import midday, without
from support.project import D1, D2, figures, orders

DAY = ("--tenant", "s1", "--business-date", D1)
GOOD = orders()


def standing(project):
    [day] = project.cli("status", "--json", *DAY).json["days"]
    return day


def follow_advice(project):
    command = shlex.split(standing(project)["next_command"])[1:]
    words = ["load", *command[1:]] if command[0] == "run" else [*command, "--no-build"]
    project.cli(*words, status=None)
    return command[0]


@pytest.mark.parametrize("has_expired", [False, True], ids=["present", "expired"])
@pytest.mark.parametrize(
    ("first", "resend", "command", "rows"),
    [
        (GOOD, b"", "restore", GOOD),
        (GOOD, b"{", "restore", GOOD),
        (GOOD, without(GOOD, "NetSales"), "restore", GOOD),
        (GOOD, midday(GOOD), "accept", midday(GOOD)),
        (GOOD, GOOD + without(orders("s2", D2), "BusinessDate"), "restore", GOOD),
        (None, b"", "withdraw", None),
        (None, b"{", "withdraw", None),
        (None, without(orders("s2", D2), "BusinessDate"), "withdraw", None),
    ],
    ids=[
        "hollow",
        "broken",
        "no net",
        "stale",
        "mixed",
        "first hollow",
        "first broken",
        "first copy",
    ],
)
def test_trouble_outlasts_its_file_and_the_next_command_ends_it(
    project, first, resend, command, rows, has_expired
):
    project.put("s2.json", orders("s2", D2), D2)
    if first:
        project.put("s1.json", first)
    project.cli("load")
    project.put("s1.json", resend)
    project.cli("load", status=1)
    if has_expired:
        project.remove("s1.json")
    project.cli("load", status=1)

    assert follow_advice(project) == command
    project.cli("load")
    assert project.landed().get(("s1", D1)) == (rows and figures(rows))


@pytest.mark.parametrize("cure", ["a higher limit", "the earlier file", "a renamed stray"])
def test_a_day_withdrawn_with_its_refusal_loads_once_that_is_cured(project, cure):
    stray = "fleet/Acme/s1.json"
    project.put("s1.json", GOOD[:3])
    project.cli("load")
    project.put("s1.json", GOOD)
    if cure == "a renamed stray":
        project.put_key(stray, b"[]")
    else:
        project.configure({"max_object_bytes": 30_000})
    project.cli("load", status=1)
    project.cli("withdraw", *DAY, "--reason", "Later", "--no-build")
    project.cli("load", status=int(cure == "a renamed stray"))
    assert project.landed() == {}

    if cure == "the earlier file":
        project.put("s1.json", GOOD[:3])
    else:
        project.configure({"exclude": [stray]})
    project.cli("load")
    assert project.landed() == {
        ("s1", D1): figures(GOOD[:3] if cure == "the earlier file" else GOOD)
    }


@pytest.mark.parametrize(("is_treated", "command"), [(False, "restore"), (True, "run")])
def test_a_withdrawn_day_can_come_back(project, is_treated, command):
    project.put("s1.json", GOOD)
    project.cli("load")
    project.cli("withdraw", *DAY, "--reason", "A mistake", "--no-build")
    if is_treated:
        project.cli("retain", "--older-than-days", 1, "--apply", "--no-build")
    project.cli("load", "--full")
    assert follow_advice(project) == command
    assert project.landed() == {("s1", D1): figures(GOOD)}


def test_a_treated_day_can_be_taken_again_and_a_held_one_accepted(project):
    project.put("s1.json", GOOD)
    project.cli("load")
    project.cli("retain", "--older-than-days", 1, "--apply", "--no-build")
    assert project.cli("load", "--full", "--json").json["snapshots"]
    project.put("s1.json", midday(GOOD))
    project.cli("load", status=1)
    assert b"SAMPLE" not in b"".join(project.objects("raw/").values())
    assert follow_advice(project) == "accept"
    assert project.landed() == {("s1", D1): figures(midday(GOOD))}


@pytest.mark.parametrize(
    ("has_expired", "commands"), [(False, ["run"]), (True, ["run", "withdraw"])]
)
def test_a_damaged_snapshot_is_taken_again_or_given_up(project, has_expired, commands):
    project.put("s1.json", GOOD)
    project.cli("snapshot")
    project.overwrite(next(key for key in project.objects() if "/objects/" in key), None)
    project.cli("load", status=1)
    if has_expired:
        project.remove("s1.json")
    assert [follow_advice(project) for _ in commands] == commands
    project.cli("load", *DAY)
    assert len(project.landed()) == (not has_expired)


@pytest.mark.s3
@pytest.mark.parametrize(
    "mode", [{}, {"landing": "direct", "land_card_data": True}], ids=["prepared", "direct"]
)
@pytest.mark.parametrize("method", ["PUT", "GET"])
def test_a_passing_fault_fails_no_day(bucket, mode, method):
    def is_object(request):
        return request.method == method and "/objects/" in request.path.partition("?")[0]

    def assert_waits():
        failures = bucket.cli("load", "--json", status=1).json.get("failures", [])
        assert {failure["status"] for failure in failures} <= {"error"}
        assert standing(bucket)["state"] == "waiting"

    bucket.environment["AWS_MAX_ATTEMPTS"] = "1"
    bucket.configure(**mode)
    bucket.put("s1.json", GOOD)
    for answer in ((400, "ExpiredToken"), (400, "KMS.ThrottlingException"), (403, "AccessDenied")):
        bucket.proxy.before = lambda request, answer=answer: is_object(request) and answer
        assert_waits()
    bucket.proxy.before = lambda request: None
    if method == "GET":
        bucket.proxy.after = lambda request, body: body[:-99] if is_object(request) else body
        assert_waits()
        bucket.proxy.after = lambda request, body: body
    bucket.cli("load")
    assert bucket.landed() == {("s1", D1): figures(GOOD)}
    assert not bucket.objects("failed/")


def test_status_stays_small_whatever_the_dates(project):
    project.put("s1.json", GOOD)
    project.put("s2.json", [], date(9999, 12, 31))
    project.cli("load", status=1)
    days = project.cli("status", "--json").json["days"]
    assert [(day["tenant_id"], day["state"]) for day in days] == [
        ("s1", "waiting"),
        ("s2", "failed"),
    ]
    widest = project.cli("status", "--json", "--from", "0001-01-01", "--to", "9999-12-31").json
    assert len(widest["days"]) == 10_001


@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("AWS_ENDPOINT_URL", "127.0.0.1:9", 2),
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:port", 2),
        ("AWS_MAX_ATTEMPTS", "many", 2),
        ("AWS_MAX_ATTEMPTS", "", 0),
    ],
)
def test_a_wrong_aws_variable_is_one_message(bucket, name, value, status):
    bucket.put("s1.json", GOOD)
    bucket.environment[name] = value
    outcome = bucket.finish(bucket.start("load"), status)
    assert (name in outcome.err) == bool(status)


def test_no_command_succeeds_while_a_day_that_it_selected_is_failed_or_held(built, tmp_path):
    built.put("s1.json", midday(GOOD))
    built.put("s2.json", b"")
    built.cli("load", status=1)
    for command in (
        ("run",),
        ("run", "--dry-run"),
        ("snapshot",),
        ("export",),
        ("export", "--model", "daily_sales", "--to-url", tmp_path),
        ("normalize",),
    ):
        for tenant in ("s1", "s2"):
            built.cli(*command, "--tenant", tenant, "--business-date", D1, status=1)
        built.cli(*command, "--business-date", D2)
        built.cli(*command, "--tenant", "downtwon", "--from", D2, status=1)
    assert "downtwon" in built.cli("status", "--check", "--tenant", "downtwon", status=1).out


@pytest.mark.parametrize("step", ["snapshot", "load"])
def test_no_export_succeeds_while_a_selected_day_waits(built, tmp_path, step):
    built.put("s1.json", orders(count=13))
    built.cli(step)
    for command in (("export",), ("export", "--model", "orders", "--to-url", tmp_path)):
        built.cli(*command, status=1)
        built.cli(*command, "--tenant", "s2")


def test_export_fails_when_dbt_builds_in_other_schemas_than_the_settings_name(project):
    project.put("s1.json", GOOD)
    project.cli("load")
    project.dbt("build", "--vars", "{brink_staging_schema: pos}", "--select", "tag:nightly")
    assert "schemas.staging" in project.cli("export", status=1).err
