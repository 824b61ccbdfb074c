"""Locks and grants, with the real driver and adapter on PostgreSQL."""

import re

import pytest

from postgres import server
from support import s3
from support.project import D1, D2, REPOSITORY, Project, net_sales, orders
from support.scenario import Scenario

pytestmark = [
    pytest.mark.redshift,
    pytest.mark.skipif(not server.PROGRAMS, reason="needs BRINK_TEST_POSTGRES"),
]


def grant(project, heading):
    """Run the SQL under a heading of the docs, as an administrator would."""
    page = (REPOSITORY / "docs" / "first-night.md").read_text()
    [script] = re.findall(rf"### {heading}\n(?:(?!```).)*```sql\n(.*?)```", page, re.DOTALL)
    for statement in script.split(";")[:-1]:
        project.sql(statement)


@pytest.fixture
def postgres(tmp_path, s3_endpoint):
    with server.serve() as running:
        project = s3.S3Project(tmp_path / "postgres", s3_endpoint)
        project.server, project.sql = running, running.sql
        project.environment |= running.environment("brink")
        yield project
        project.proxy.shutdown()


@pytest.fixture
def second_night(postgres):
    """One night is published, and the next has landed: a new day, and a correction.

    An administrator has made the schemas, and the user may not create any.
    """
    postgres.sql("create user brink")
    postgres.sql(f"grant temp on database {server.DATABASE} to brink")
    for schema in ("landing", "brink_base", "staging", "presentation", "audit"):
        postgres.sql(f"create schema {schema} authorization brink")
    postgres.configure(export=False)
    postgres.put("s1.json", orders())
    postgres.cli("run")
    postgres.put("s1.json", orders(count=14))
    postgres.put("s1.json", orders(day=D2), D2)
    postgres.cli("load")
    return postgres


AFTER_THE_SECOND = {("s1", D1): net_sales(orders(count=14)), ("s1", D2): net_sales(orders(day=D2))}


def test_two_nights_build_what_duckdb_builds(postgres, tmp_path):
    grant(postgres, "One user")
    scenario = Scenario(postgres, Project(tmp_path / "local"), {})
    scenario.first_load()
    scenario.nothing_new()
    scenario.replaced_days_and_an_emptied_table()
    scenario.parquet_equals_staging()


def test_two_builds_at_once_neither_deadlock_nor_double(second_night):
    settings = second_night.root / "brink-elt.toml"
    settings.with_name("other.toml").write_text(f'state_dir = "other"\n{settings.read_text()}')
    with second_night.server.session() as ending_build:
        ending_build("begin")
        ending_build("lock brink_base.brink_progress_lock")
        builds = [second_night.start("run"), second_night.start("run", "--config", "other.toml")]
        second_night.server.await_waiting(2)
        # A build that waits here must have kept no lock from its reads.
        ending_build("lock landing.brink_lock, landing.brink_state")
        ending_build("commit")
    for build in builds:
        assert "Building again" not in second_night.finish(build).err
    assert second_night.daily_sales() == AFTER_THE_SECOND
    assert second_night.one("select count(*) from staging.brink_sales2_orders") == 14 + 12
    second_night.cli("status", "--check")


def test_readers_go_ahead_during_a_build_and_a_commit(second_night):
    with second_night.server.session() as sql:
        # The build stops in the middle of a model, with its lock held.
        sql("begin")
        sql("lock staging.brink_sales2_order_taxes in share mode")
        sql("lock landing.brink_lock")
        build = second_night.start("run")
        second_night.server.await_waiting(1)
        assert second_night.sql(
            "select granted from pg_locks where granted and mode = 'AccessExclusiveLock' "
            "and relation = cast('brink_base.brink_progress_lock' as regclass)"
        )
        assert second_night.daily_sales() == {("s1", D1): net_sales(orders())}
        assert second_night.sql("select * from audit.reconciliation") == []
        days = second_night.cli("status", "--json").json["days"]
        assert [day["state"] for day in days] == ["waiting", "waiting"]
        sql("commit")
    second_night.finish(build)
    assert second_night.daily_sales() == AFTER_THE_SECOND


def test_the_documented_grants_serve_two_users_night_after_night(postgres, tmp_path):
    def as_user(user):
        postgres.environment |= postgres.server.environment(user)

    def night(*options):
        as_user("dbt")
        postgres.dbt("build", "--select", "tag:nightly", *options)
        as_user("brink")
        assert postgres.cli("export", "--json").json["exported_days"] == 1
        postgres.cli("export", "--model", "daily_sales", "--to-url", tmp_path / "sales.csv")

    grant(postgres, "Two users")
    postgres.sql("create user finance")
    postgres.environment["BRINK_ELT_REDSHIFT_READERS"] = "finance"
    postgres.put("s1.json", orders())
    assert 'dbt = "elsewhere"' in postgres.cli("doctor", status=1).out
    postgres.configure(dbt="elsewhere")
    checks = {c["name"]: c for c in postgres.cli("doctor", "--json", status=None).json["checks"]}
    assert checks["schema rights"]["ok"] and checks["COPY role"]["ok"]
    assert "as brink" in checks["warehouse"]["message"]

    postgres.cli("load")
    grant(postgres, "After the first load")
    night()
    grant(postgres, "Readers")
    postgres.put("s1.json", orders(day=D2), D2)
    postgres.cli("load")
    night("--full-refresh")
    assert len((tmp_path / "sales.csv").read_text().splitlines()) == 3
    assert postgres.server.sql("select count(*) from presentation.daily_sales", "finance") == [(2,)]
    with pytest.raises(Exception, match="permission denied"):
        postgres.server.sql("select * from landing.brink_getorders", "finance")
