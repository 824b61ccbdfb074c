"""The real loader and the real dbt-redshift adapter, through the stand-in."""

import gzip
import re
import threading
from decimal import Decimal

import pytest

from brink_elt.samples import to_json
from standin.translate import Unsupported, translate
from support.cases import awkward_day
from support.project import D1, D2, D3, Project, figures, orders
from support.scenario import Scenario

pytestmark = pytest.mark.redshift

DIRECT = {"landing": "direct", "land_card_data": True}


def sent(project, pattern):
    return [sql for sql in project.standin.statements if re.match(pattern, sql, re.DOTALL)]


@pytest.mark.parametrize("mode", [{}, DIRECT], ids=["prepared", "direct"])
def test_redshift_builds_what_duckdb_builds(redshift, tmp_path, mode):
    redshift.environment["BRINK_ELT_REDSHIFT_READERS"] = "finance, analyst"
    scenario = Scenario(redshift, Project(tmp_path / "local"), mode)
    scenario.first_load()
    assert len(sent(redshift, "copy")) == (3 if mode else 1)
    assert sent(redshift, r'grant select on "dev"."presentation"."daily_sales" to .*finance')
    payload_reads = [
        r for r in redshift.proxy.requests if r.method == "GET" and "/objects/" in r.path
    ]
    assert bool([r for r in payload_reads if "?" not in r.path]) != bool(mode)

    redshift.standin.statements.clear()
    scenario.nothing_new()
    assert redshift.standin.statements == sent(redshift, r"\s*(select|set|with) ")

    scenario.replaced_days_and_an_emptied_table()
    scenario.parquet_equals_staging()
    for selection, lines in ((("--tenant", "s2"), 3), (("--from", D3), 1)):
        target = tmp_path / "sales.csv"
        redshift.cli("export", "--model", "daily_sales", "--to-url", target, *selection)
        assert len(target.read_text().splitlines()) == lines
        assert "net_sales" in target.read_text()


@pytest.mark.parametrize("mode", [{}, DIRECT], ids=["prepared", "direct"])
def test_a_failed_copy_is_explained_and_lands_nothing(redshift, mode):
    redshift.configure(**mode)
    redshift.put("s1.json", orders())

    def spoil(sql):
        if sql.startswith("copy"):
            for key in redshift.objects():
                if key.endswith(".ndjson.gz"):
                    redshift.overwrite(key, gzip.compress(b'\n{"Name": "ZZGUEST" oops'))

    redshift.standin.before = spoil
    if mode:
        redshift.put("s1.json", b'\n{"Name": "ZZGUEST" oops')
    failed = redshift.cli("load", status=1)
    assert re.search(r"COPY refused s3://\S+ at line 2: Invalid JSON", failed.err)
    assert "ZZGUEST" not in failed.text
    assert redshift.landed() == {}
    assert not redshift.objects("tmp/")

    redshift.standin.before = lambda sql: None
    redshift.put("s1.json", orders())
    redshift.cli("load")
    assert redshift.landed() == {("s1", D1): figures(orders())}


def test_a_missing_part_fails_the_copy(redshift):
    def lose_a_part(sql):
        for key in redshift.objects("tmp/") if sql.startswith("copy") else ():
            if key.endswith(".gz"):
                redshift.overwrite(key, None)

    redshift.standin.before = lose_a_part
    redshift.put("s1.json", orders())
    assert "Mandatory url" in redshift.cli("load", status=1).err
    assert redshift.landed() == {}


def test_the_build_fails_without_the_case_settings(redshift):
    redshift.put("s1.json", orders())
    redshift.cli("load")
    redshift.standin.before = lambda sql: "select 1" if sql.startswith("set enable_case") else None
    assert "breaks tie_to_ledger" in redshift.cli("run", status=1).err
    assert not redshift.objects("load/")


@pytest.fixture(params=["redshift", "project"])
def direct(request):
    project = request.getfixturevalue(request.param)
    project.configure(export=False, **DIRECT)
    return project


def test_direct_landing_fails_only_the_days_that_are_not_replies(direct):
    bad = {
        "error": (b'{"Message":"ZZTEXT","ResultCode":4,"Orders":null}', "ResultCode 4"),
        "array": (b'[{"Id":1}]', "not in wire shape"),
        "camel": (b'{"resultCode":0,"orders":[{"id":1}]}', "not in wire shape"),
        "other": (b'{"ResultCode":0,"orders":[{"Id":1}]}', "not in wire shape"),
        "wrapped": (b'{"ResultCode":0,"Orders":{"Order":[{"Id":1}]}}', "not in wire shape"),
        "noid": (b'{"ResultCode":0,"Orders":[{"Id":1.5}]}', "no whole-number Id"),
        "twice": (to_json(orders()[:1] * 2), "more than once"),
        "blank": (b" \n", "not in wire shape"),
        "cut": (to_json(orders())[:-30], "JSON"),
    }
    for tenant, (data, _) in bad.items():
        direct.put(f"{tenant}.json", data)
    direct.put("good.json", to_json(orders()[:4]) + b"\n" + to_json(orders()[4:]))
    direct.put("quiet.json", b'{"Message":null,"ResultCode":0,"Orders":null}')
    outcome = direct.cli("load", "--json", status=1)
    messages = {failure["tenant_id"]: failure["message"] for failure in outcome.json["failures"]}
    assert {name: cause in messages[name] for name, (_, cause) in bad.items()} == dict.fromkeys(
        bad, True
    )
    assert "ZZTEXT" not in outcome.text
    assert direct.landed() == {("good", D1): figures(orders()), ("quiet", D1): (0, 0)}
    ids = direct.sql("select order_id from landing.brink_getorders order by order_ordinal")
    assert [found for (found,) in ids] == [order["Id"] for order in orders()]


@pytest.mark.parametrize(
    "damage",
    [{"Total": "N/A"}, {"Taxes": [{"TaxId": Decimal("1.5")}]}, {"Entries": {"Id": 1}}],
    ids=["decimal", "integer", "list"],
)
def test_a_direct_value_that_does_not_cast_fails_the_build(direct, damage):
    direct.put("s1.json", [orders()[0] | damage])
    direct.cli("load")
    assert direct.cli("run", "--json", status=1).json["dbt"] == "failed"


def test_direct_landing_on_duckdb_builds_what_prepared_builds(tmp_path):
    built = []
    for name, mode in (("direct", DIRECT), ("prepared", {})):
        project = Project(tmp_path / name)
        project.configure(export=False, **mode)
        project.put("s1.json", awkward_day())
        project.cli("run")
        built.append(project.staging())
    assert built[0] == built[1]
    assert "SAMPLETOKEN" not in str(built[0])


def test_a_snapshot_that_changes_during_a_direct_copy_does_not_land(redshift):
    def swap(sql):
        for key in redshift.objects("raw/") if sql.startswith("copy") else ():
            if "/objects/" in key:
                redshift.overwrite(key, to_json(orders(seed=1)))

    redshift.configure(**DIRECT)
    redshift.standin.before = swap
    redshift.put("s1.json", orders())
    assert "no longer matches its ETags" in redshift.cli("load", status=1).err
    assert redshift.landed() == {}


def test_error_1023_repeats_the_whole_transaction(redshift):
    conflicts = ["1023", "1023"]

    def conflict(sql):
        if conflicts and sql.startswith('insert into "landing".brink_getorders'):
            raise Unsupported(conflicts.pop())

    redshift.standin.before = conflict
    redshift.put("s1.json", orders())
    redshift.cli("load")
    assert not conflicts
    assert redshift.one("select count(*) from landing.brink_batches") == 2
    assert redshift.landed() == {("s1", D1): figures(orders())}


def test_a_lost_connection_leaves_a_marker_that_the_next_run_clears(redshift):
    def hang_up(sql):
        if sql.startswith('insert into "landing".brink_getorders'):
            raise EOFError

    redshift.standin.before = hang_up
    redshift.put("s1.json", orders())
    assert "connection to Redshift was lost" in redshift.cli("load", status=1).err
    assert len(redshift.objects("reprocessed/company_id=acme/tenant_id=s1/dt=2025-11-01/")) == 1
    redshift.standin.before = lambda sql: None
    redshift.cli("load")
    assert redshift.landed() == {("s1", D1): figures(orders())}
    assert not redshift.objects("reprocessed/")


def test_statements_do_not_grow_with_files_and_text_stays_text(redshift):
    redshift.put("s0_o'brien \\ %s.json", orders(count=1))
    redshift.cli("load")
    assert redshift.one("select source_key from landing.brink_files").endswith("o'brien \\ %s.json")
    counts = []
    for day, stores in ((D2, 2), (D3, 12)):
        for store in range(stores):
            redshift.put(f"t{day.day}{store}.json", orders(f"t{store}", day, 1), day)
        redshift.standin.statements.clear()
        redshift.cli("load")
        counts.append(len(redshift.standin.statements))
    assert counts[0] == counts[1]


def test_loaders_share_a_backfill_without_doubling_it(redshift):
    days = {(f"s{n}", day): orders(f"s{n}", day, 3) for n in range(3) for day in (D1, D2)}
    for (tenant, day), found in days.items():
        redshift.put(f"{tenant}.json", found, day)
    shares = [("--tenant", "s0"), ("--from", D2), (), ()]
    for process in [redshift.start("load", *share) for share in shares]:
        redshift.finish(process)
    assert redshift.landed() == {key: figures(found) for key, found in days.items()}
    assert redshift.one("select count(*) from landing.brink_getorders") == 18


def test_an_older_snapshot_that_finishes_later_does_not_win(redshift):
    redshift.put("s1.json", orders(count=3))
    reached, resume = threading.Event(), threading.Event()

    def stall(request):
        if request.path.endswith("manifest-index.json") and not reached.is_set():
            reached.set()
            resume.wait(120)

    redshift.proxy.before = stall
    slow = redshift.start("load", "--accept-removals")
    assert reached.wait(120)
    redshift.put("s1.json", orders(count=5))
    redshift.cli("load")
    resume.set()
    redshift.finish(slow)
    assert redshift.landed() == {("s1", D1): figures(orders(count=5))}


def test_a_load_in_the_middle_of_a_build_waits_for_the_next_one(redshift):
    redshift.configure(export=False)
    redshift.put("s1.json", orders())
    loads = []

    def land_a_correction(sql):
        if not loads and re.match(r"create +table\s+\S+brink_sales2_order_taxes", sql):
            redshift.put("s1.json", orders(count=15))
            loads.append(redshift.cli("load"))

    redshift.standin.before = land_a_correction
    redshift.cli("run")
    assert loads
    assert redshift.daily_sales() == {("s1", D1): figures(orders())[1]}
    redshift.cli("run")
    assert redshift.daily_sales() == {("s1", D1): figures(orders(count=15))[1]}


def test_a_night_keeps_to_its_budget_and_bounds_its_reads(redshift):
    for day in (D1, D2):
        for tenant in ("s1", "s2"):
            redshift.put(f"{tenant}.json", orders(tenant, day, 3), day)
    redshift.cli("run")
    redshift.put("s1.json", orders("s1", D2, 4), D2)
    for tenant in ("s1", "s2"):
        redshift.put(f"{tenant}.json", orders(tenant, D3, 3), D3)
    standin = redshift.standin
    for seen in (standin.statements, standin.sign_ins, standin.under_lock):
        seen.clear()
    assert redshift.cli("run", "--json").json["exported_days"] == 3

    counts = (len(standin.statements), len(standin.sign_ins), len(standin.under_lock))
    print("statements, connections and statements under the lock:", counts)
    assert counts[0] <= 650 and counts[1] <= 80 and 0 < counts[2] <= 200
    assert not sent(redshift, ".*pg_get_late_binding_view_cols")
    # Every read or delete of a table that grows with history has a literal bound on its sort key.
    dates = rf"business_date (between|>= cast\()\W+{D2}"
    for tables, bound in (
        (r"brink_sales2_\w+|base_brink__\w+_facts", dates),
        (r"brink_getorders|base_brink__order(?!_facts)\w+", r"load_seq (>|=|>=) [1-9]"),
    ):
        reads = [
            (table, after)
            for sql in standin.statements
            for table, after in re.findall(rf'from \S+\."?({tables})\b(?=(.{{0,300}}))', sql, re.S)
        ]
        assert len(reads) > 30
        assert [read for read in reads if not re.search(bound, read[1])] == []


def test_a_passing_error_of_redshifts_does_not_fail_the_night(redshift):
    errors = ["could not open relation with OID 4711"]

    def fail_once(sql):
        if errors and re.match(r"create +table\s+\S+brink_sales2_order_taxes", sql):
            raise Unsupported(errors.pop())

    redshift.standin.before = fail_once
    redshift.environment["BRINK_ELT_REDSHIFT_KMS_KEY"] = "1234abcd-12ab"
    redshift.put("s1.json", orders())
    assert "Building again" in redshift.cli("run").err
    assert redshift.daily_sales() == {("s1", D1): figures(orders())[1]}
    assert len(sent(redshift, "unload .* kms_key_id '1234abcd-12ab' encrypted$")) == 18


def test_operations_run_on_redshift(redshift):
    redshift.configure(export=False)
    first = orders()
    first[0]["Loyalty"] = 1
    redshift.put("s1.json", first)
    redshift.put("s2.json", orders("s2"))
    snapshot_id = redshift.cli("load", "--json").json["snapshots"][0]["batch_id"]
    redshift.put("s1.json", first[:3])
    redshift.put("s2.json", orders("s2"))
    assert "lacks 8 closed orders" in redshift.cli("load", status=1).err
    day = ("--tenant", "s1", "--business-date", D1)
    assert "held" in redshift.cli("status", *day).out
    redshift.cli("restore", *day, "--extract-batch-id", snapshot_id, "--no-build")
    redshift.cli("normalize", *day, "--force-reset", "--no-build")
    redshift.cli("withdraw", "--tenant", "s2", "--reason", "It's a \\ test", "--no-build")
    redshift.cli("retain", "--older-than-days", 30, "--apply")
    assert redshift.daily_sales() == {("s1", D1): figures(first)[1]}
    assert redshift.sql("select path, occurrences from audit.schema_drift") == [("Loyalty", 1)]
    assert "SAMPLE/CARD" not in str(redshift.sql("from landing.brink_getorders"))
    before = redshift.staging()
    redshift.cli("run", "--full-refresh")
    assert redshift.staging() == before
    redshift.cli("status", "--check")


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, {"user": "loader", "password": "ZZ-redshift-password", "is_serverless": False}),
        (
            {"METHOD": "iam", "CLUSTER_ID": "main", "REGION": "us-west-2"},
            {"iam": True, "db_user": "loader", "cluster_identifier": "main", "region": "us-west-2"},
        ),
        (
            {"METHOD": "iam_role", "WORKGROUP": "sales"},
            {"iam": True, "is_serverless": True, "serverless_work_group": "sales", "db_user": None},
        ),
    ],
    ids=["password", "iam", "serverless"],
)
def test_the_loader_and_dbt_sign_in_alike(redshift, variables, expected):
    role = "arn:aws:iam::123456789012:role/copy"
    variables = variables | {"COPY_ROLE": role, "BUCKET_REGION": "eu-west-1"}
    redshift.environment |= {f"BRINK_ELT_REDSHIFT_{name}": v for name, v in variables.items()}
    redshift.put("s1.json", orders())
    checks = {
        c["name"]: c["ok"] for c in redshift.cli("doctor", "--json", status=None).json["checks"]
    }
    assert checks["warehouse"] and checks["schema rights"] and checks["COPY role"]
    assert sent(redshift, f"copy .* iam_role '{role}' region 'eu-west-1'")
    assert not redshift.objects()
    assert not redshift.sql("from information_schema.schemata where schema_name = 'landing'")
    redshift.dbt("debug", "--connection")
    assert len(redshift.standin.sign_ins) >= 2
    for arguments in redshift.standin.sign_ins:
        assert {name: arguments.get(name) for name in expected} == expected


def test_iam_is_refused_on_serverless_where_it_would_ignore_the_user(redshift):
    redshift.environment |= {
        "BRINK_ELT_REDSHIFT_METHOD": "iam",
        "BRINK_ELT_REDSHIFT_WORKGROUP": "sales",
    }
    assert "iam_role" in redshift.cli("load", status=2).err


def test_a_schema_with_capitals_is_refused_before_the_build(redshift):
    refused = redshift.dbt("build", "--vars", "{brink_base_schema: Mine}", status=2).out
    assert "lower case" in refused


def test_redshift_needs_a_workspace_in_s3(redshift):
    redshift.configure(workspace="local")
    assert "s3://" in redshift.cli("load", status=2).err


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("select cast(cast('1.9999999' as varchar) as decimal(18, 6))", Decimal("1.999999")),
        ("select cast('abcdef' as varchar(3))", "abc"),
        ("select cast(cast('1.5' as varchar) as integer)", Exception),
        ("select cast('2024-10-06 23:59:59.9999999' as timestamp)", Exception),
        ("select count(*) filter (where true)", Exception),
        ("select strlen('a')", Exception),
        ("select 1 as offset", Exception),
        ("select case when false then cast('a' || 'b' as integer) end", Exception),
        ("select cast(case when false then 'a' || 'b' else '1' end as integer)", 1),
        (
            "select * from (select x from t as t, t.list as x at i) as s where false limit 0",
            Exception,
        ),
    ],
)
def test_the_stand_in_has_redshifts_traps(redshift, query, answer):
    if answer is Exception:
        with pytest.raises(Exception, match=r"Invalid|stand-in's list|syntax"):
            redshift.one(translate(query, True))
    else:
        assert redshift.one(translate(query, True)) == answer
