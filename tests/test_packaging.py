"""Installed elsewhere: as a dbt package from git, and as a Python package from a wheel and from git."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
import yaml

from support.project import D1, D2, REPOSITORY, TABLES, Project, net_sales, orders

pytestmark = pytest.mark.packaging


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """The working tree as a repository of its own, so that uncommitted work is tested too."""
    copy = tmp_path_factory.mktemp("git") / "brink-elt"
    for name in call("git", "ls-files", "-co", "--exclude-standard", cwd=REPOSITORY).splitlines():
        if (REPOSITORY / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, copy / name)
    author = ("-c", "user.name=tests", "-c", "user.email=tests@localhost")
    for command in (("init", "-b", "main"), ("add", "-A"), (*author, "commit", "-m", "Copy")):
        call("git", *command, cwd=copy)
    return copy.as_uri()


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_install_runs_from_any_folder_and_writes_nothing_into_itself(git_url, tmp_path, origin):
    # The new environment borrows this one's dependencies. A .pth line does not chain to the
    # editable install, so brink_elt can only come from what is installed here.
    venv.create(tmp_path / "venv")
    [packages] = (tmp_path / "venv").glob("lib/*/site-packages")
    requirement = f"git+{git_url}"
    if origin == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, requirement)
        [requirement] = tmp_path.glob("*.whl")
    python = tmp_path / "venv" / "bin" / "python"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    def installed():
        return {path: path.stat().st_mtime_ns for path in packages.rglob("*") if path.is_file()}

    before = installed()
    project = Project(tmp_path / "elsewhere")
    program = (python.with_name("brink-elt"),)
    where = call(python, "-c", "from brink_elt.project import ROOT; print(ROOT)", cwd=project.root)
    assert where.startswith(str(packages))
    demo = project.finish(project.start("demo", program=program))
    assert re.search(r"Downtown +North .* [+-][0-9.]+%\n(.*\n)+Cobb Salad +Salads", demo.out)
    assert not project.database.exists()
    project.put("s1.json", orders())
    project.finish(project.start("run", program=program))
    assert project.daily_sales() == {("s1", D1): net_sales(orders())}
    assert installed() == before


def consumer(project, git_url, outputs, **more):
    """A dbt project that installs this one, and has macros and a model with the names of ours."""
    files = {
        "packages.yml": {"packages": [{"git": git_url, "revision": "main"}]},
        "profiles.yml": {"shop": {"target": "prod", "outputs": outputs}},
        "dbt_project.yml": {
            "name": "shop",
            "profile": "shop",
            "vars": {"brink_landing_schema": "pos_landing", "brink_accepted_variances": "accepted"},
            "models": {"brink": {"staging": {"+schema": "pos"}}},
            "seeds": {"shop": {"+column_types": {"order_id": "bigint"}}},
        }
        | more,
        "macros/own.sql": "{% macro is_pending() %}wrong{% endmacro %}{% macro lock() %}{% endmacro %}",
        "models/orders.sql": "select count(*) as n from {{ ref('brink_sales2_orders') }}",
        "models/days.sql": (
            "{{ config(materialized='table') }} select count(*) as n from {{ ref('brink_daily_sales') }}"
        ),
        "seeds/accepted.csv": (
            "company_id,tenant_id,business_date,order_id,check_name,reason\n"
            f"acme,s1,{D1},{orders()[0]['Id']},gross_sales,Agreed with the store\n"
        ),
    }
    for name, content in files.items():
        (project.root / name).parent.mkdir(exist_ok=True)
        (project.root / name).write_text(
            content if isinstance(content, str) else yaml.dump(content)
        )

    def dbt(*arguments, **options):
        return project.dbt(*arguments, project=project.root, profiles=project.root, **options)

    dbt("deps")
    return dbt


def test_a_consumer_project_builds_in_its_own_schemas(project, git_url):
    output = {"type": "duckdb", "path": str(project.database), "threads": 2}
    dbt = consumer(project, git_url, {name: output | {"schema": name} for name in ("prod", "dev")})
    assert "eprecat" not in dbt("parse").out
    assert not project.database.exists()

    project.schemas = {
        "landing": "pos_landing",
        "staging": "prod_pos",
        "presentation": "prod_presentation",
    }
    project.configure()
    uneven = orders()
    for order in uneven[:2]:
        order["Entries"][0]["ItemGrossSales"] += 1
    project.put("s1.json", uneven)
    project.cli("load")

    dbt("build", "--target", "dev")
    assert project.sql("from dev.orders") == [(12,)]
    schemas = {
        name for (name,) in project.sql("select table_schema from information_schema.tables")
    }
    assert schemas == {
        "pos_landing",
        "dev",
        "dev_pos",
        "dev_brink_base",
        "dev_presentation",
        "dev_audit",
    }
    assert project.cli("export", "--json", status=1).json["exported_days"] == 0

    dbt("build", "--exclude-resource-type", "test")
    assert project.sql("from prod.days") == [(0,)]
    dbt("build")
    assert project.sql("from prod.days") == [(1,)]
    assert project.cli("export", "--json").json["exported_days"] == 1
    assert project.sql("select order_id from prod_audit.reconciliation") == [(uneven[1]["Id"],)]
    project.cli("export", "--model", "daily_sales", "--to-url", project.root / "out")
    project.cli("status", "--check")

    # The nightly selection tests only what is waiting, so it does not see this damage.
    project.sql("update prod_pos.brink_sales2_order_taxes set _etl_row_ordinal = 0")
    project.put("s1.json", orders(day=D2), D2)
    project.cli("load")
    dbt("build", "--select", "tag:nightly+")
    assert project.sql("from prod.days") == [(2,)]
    dbt("test", "--select", "brink_sales2_order_taxes", status=1)

    assert "PASS" in dbt("source", "freshness").out
    dbt("docs", "generate")
    catalog = json.loads((project.root / "target" / "catalog.json").read_text())
    assert {f"model.brink.{table}" for table in TABLES} <= catalog["nodes"].keys()


def test_the_loader_leaves_the_build_to_a_consumer_and_its_tests(project, git_url, tmp_path):
    """Here every model is in one schema, where the consumer has an `orders` of its own."""
    output = {"type": "duckdb", "path": str(project.database), "schema": "prod", "threads": 2}
    dbt = consumer(project, git_url, {"prod": output}, vars={"brink_alias_prefix": "pos_"})
    (project.root / "macros/schema.sql").write_text(
        "{% macro generate_schema_name(name, node) %}prod{% endmacro %}"
    )
    (project.root / "tests").mkdir()
    test = project.root / "tests/no_huge_day.sql"
    test.write_text("select * from {{ ref('brink_daily_sales') }} where transactions > 30")
    project.schemas = dict.fromkeys(("base", "staging", "presentation", "audit"), "prod")
    project.configure(alias_prefix="pos_")
    project.put("s1.json", orders())
    project.cli("load")
    dbt("build")
    assert project.sql("from prod.orders") == project.sql("select count(*) from prod.pos_orders")
    project.cli("export", "--model", "orders", "--to-url", tmp_path / "out")

    project.put("s1.json", orders(day=D2, count=40), D2)
    project.cli("load")
    dbt("build", "--select", "tag:nightly+", status=1)
    dbt("build", "--select", "tag:nightly", "--exclude", "no_huge_day")
    outcome = project.cli("run", "--json", status=1)
    assert (outcome.json["dbt"], "the dbt project shop" in outcome.err) == ("not run", True)
    assert project.one("select count(*) from prod.pos_daily_sales") == 1
    days = project.cli("status", "--json").json["days"]
    assert days[-1]["next_command"] == "dbt build --select tag:nightly"

    dbt("build", "--select", "tag:nightly+", status=1)
    test.write_text(test.read_text().replace("30", "300"))
    dbt("retry")
    assert project.sql("from prod.days") == [(2,)]
    assert project.cli("run", "--json").json["exported_days"] == 1


def test_slim_ci_builds_what_changed_and_borrows_the_rest(project, git_url):
    output = {"type": "duckdb", "path": str(project.database), "threads": 2}
    dbt = consumer(project, git_url, {name: output | {"schema": name} for name in ("prod", "ci")})
    project.schemas = {"landing": "pos_landing", "staging": "prod_pos"}
    project.configure()
    project.put("s1.json", orders())
    project.cli("load")
    dbt("build")
    state = shutil.copytree(project.root / "target", project.root / "state")
    # Production has not built this load yet.
    project.put("s1.json", orders(count=14))
    project.cli("load")
    ledger = project.sql("from pos_landing.brink_state")
    staging = project.root / "dbt_packages/brink/dbt_project/staging"

    for path, selection, built_here in (
        (staging / "brink_sales2_order_taxes.sql", "+state:modified+", 1),
        (staging / "brink_sales2_order_payments.sql", "state:modified+", 2),
        (project.root / "models/days.sql", "+state:modified+", 18),
    ):
        path.write_text(f"-- changed\n{path.read_text()}")
        dbt("build", "--target", "ci", "--select", selection, "--defer", "--state", state)
        assert project.sql("from ci.days") == [(1,)]
        tables = project.sql("from information_schema.tables where table_schema = 'ci_pos'")
        assert len(tables) == built_here
        # With nothing borrowed, CI goes past production.
        shown = orders(count=14 if built_here == 18 else 12)
        assert project.one("select net_sales from ci_presentation.daily_sales") == net_sales(shown)
    assert project.sql("from pos_landing.brink_state") == ledger


def test_a_consumers_materialization_is_refused_before_anything_is_built(project, git_url):
    output = {"type": "duckdb", "path": str(project.database), "schema": "prod"}
    dbt = consumer(project, git_url, {"prod": output}, models={"+materialized": "table"})
    assert "`+materialized: table`" in dbt("build", status=2).out
    assert not project.sql("from information_schema.tables")


@pytest.mark.redshift
@pytest.mark.parametrize(
    ("retries", "flags", "cause"),
    [
        (1, {}, "retries: 0"),
        (0, {"redshift_skip_autocommit_transaction_statements": True}, "real transactions"),
    ],
)
def test_a_consumer_without_real_transactions_is_stopped(redshift, git_url, retries, flags, cause):
    output = {
        "type": "redshift",
        "host": "127.0.0.1",
        "port": 5439,
        "dbname": "dev",
        "schema": "prod",
    }
    output |= {"user": "u", "password": "p", "retries": retries}
    dbt = consumer(redshift, git_url, {"prod": output}, flags=flags)
    assert cause in dbt("build", status=2).out
    assert not redshift.sql("from information_schema.tables where table_schema like 'prod%'")
