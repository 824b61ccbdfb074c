"""A run that is killed anywhere loses and doubles nothing, and the same command finishes it."""

import random
import signal

import pytest

from support.project import D1, D2, figures, orders

DAYS = {(tenant, day): orders(tenant, day) for tenant in ("s1", "s2") for day in (D1, D2)}
BOUNDARIES = [
    ("create table if not exists .*brink_days", 1),
    ("_put .*/objects/", 2),
    ("_put .*manifest-index.json", 1),
    ("insert .*brink_files", 1),
    ("insert into .*brink_getorders", 1),
    ("insert into .*brink_getorders", 2),
    ("_put summary/", 2),
    ("export_status = 'started'", 1),
    ("_put load/.*parquet", 30),
    ("_put load/.*_current", 2),
]


def fill(project):
    for (tenant, day), found in DAYS.items():
        project.put(f"{tenant}.json", found, day)


def assert_undisturbed(project, built):
    assert project.staging() == built.staging()
    assert project.daily_sales() == built.daily_sales()
    # No tenant-day that had landed was landed again.
    assert project.one("select count(*) from landing.brink_getorders") == 48
    for area in ("load/", "summary/", "completed/"):
        assert len(project.objects(area)) == len(built.objects(area))
    assert project.cli("run").out == "Nothing new.\n"


def test_a_kill_at_each_stage_boundary_in_turn(project, built):
    fill(project)
    for pattern, nth in BOUNDARIES:
        project.kill(pattern, nth, "run")
    project.cli("run")
    assert_undisturbed(project, built)


def test_kills_at_random_points_of_the_dbt_build(project, built):
    fill(project)
    chance = random.Random(7)
    log = project.root / ".brink-elt" / "logs" / "dbt.log"
    for nodes in sorted(chance.sample(range(5, 100), 2)):
        log.unlink(missing_ok=True)
        process = project.start("run")
        while process.poll() is None and not (log.exists() and f" {nodes} of " in log.read_text()):
            with pytest.raises(Exception, match="timed out"):
                process.wait(0.02)
        process.kill()
        project.finish(process, status=-signal.SIGKILL)
    project.cli("run")
    assert_undisturbed(project, built)


@pytest.mark.parametrize("nth", random.Random(3).sample(range(1, 100), 8))
def test_a_kill_at_a_random_point_of_a_load(project, nth):
    fill(project)
    project.kill(".", nth, "load")
    project.cli("load")
    assert project.landed() == {key: figures(found) for key, found in DAYS.items()}
    assert project.one("select count(*) from landing.brink_getorders") == 48
    assert len(project.objects("completed/")) == 4


def test_a_kill_before_superseded_files_are_deleted(built):
    built.put("s1.json", orders(count=13))
    built.kill("^delete <generator", 1, "run")
    assert len(built.objects("load/")) == 4 * 19 + 18
    built.cli("run")
    assert len(built.objects("load/")) == 4 * 19
