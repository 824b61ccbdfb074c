"""Brink's API as a source: which dates are asked for, the call limits, and an interrupted backfill."""

import itertools
import os
import re
import signal
import threading
import time
from datetime import UTC, date, datetime

import pytest

from brink_elt import api as commands
from brink_elt.snapshot.wanted import current_date
from support.api_project import TODAY, ZONE, ago, everything_written, serving
from support.brink_server import PAY_RATE, PERSONNEL, Reply, result
from support.project import figures, net_sales, orders


@pytest.fixture
def api(project):
    with serving(project, "s1") as server:
        yield server


@pytest.fixture
def two(project):
    with serving(project, "s1", "s2") as server:
        yield server


def standing(project, days_ago):
    [day] = project.cli("status", "--json", "--business-date", ago(days_ago)).json["days"]
    return day


def test_a_new_user_with_only_tokens_gets_sales_and_names_and_no_secret_is_written(project):
    settings = project.root / "brink-elt.toml"
    with serving(project, "downtown") as api:
        settings.unlink()
        project.cli("init", "--source", "api")
        assert "the server alone" in project.cli("doctor", status=2).err
        text = settings.read_text().replace("https://<your server>", api.url)
        text = text.replace("# seconds_between_calls = 120", "seconds_between_calls = 0")
        settings.write_text(text.replace("America/Chicago", ZONE))
        said = project.cli("doctor").text
        assert [call.operation for call in api.calls] == ["GetCurrentBusinessDate"]
        said += project.cli("run").text
    assert project.daily_sales() == {key: net for key, (_, net) in api.expected((1, 2, 3)).items()}
    assert project.sql("select distinct tenant_name from presentation.daily_sales") == [
        ("Downtown",)
    ]
    assert project.one("select count(tender_name) from presentation.tender_sales")
    assert project.one("select count(distinct kind) from landing.brink_names") == 10
    written = everything_written(project) + said
    assert "Worker 1" in written
    for secret in (*api.environment.values(), *PERSONNEL.values(), PAY_RATE):
        assert secret not in written


def test_a_night_asks_for_the_lookback_and_only_a_changed_reply_is_news(anywhere):
    with serving(anywhere, "s1") as api:
        anywhere.cli("load")
        assert api.asked() == [3, 2, 1]
        before = anywhere.objects()
        assert sum("/entity=sales2_get_orders/" in k and "/objects/" in k for k in before) == 3
        assert not anywhere.objects("raw/company_id=acme/inbox/")
        assert "Nothing new" in anywhere.cli("load").out
        assert "Nothing new" in anywhere.cli("load", "--from", ago(2)).out
        assert (api.asked(), anywhere.objects()) == ([3, 2, 1, 2, 1], before)

        api.days["s1", ago(2)] = orders("s1", ago(2), 14)
        for order, old in zip(api.days["s1", ago(2)], orders("s1", ago(2)), strict=False):
            order.update(old)
        assert anywhere.cli("load", "--json").json["tenant_days"] == 1
        assert anywhere.landed() == api.expected((1, 2, 3))


def clock(monkeypatch, days_ago):
    then = datetime.combine(ago(days_ago), datetime.now(UTC).time())
    for module in ("wanted", "ask"):
        monkeypatch.setattr(f"brink_elt.snapshot.{module}.now", lambda: then)


def test_gaps_are_filled(project, api):
    api.configure(tenants={"s1": {"closed_dates": [ago(11)]}})
    project.cli("load", "--business-date", ago(12))
    project.cli("load", "--from", ago(9), "--to", ago(6))
    assert api.asked() == [12, 9, 8, 7, 6]
    missing = standing(project, 10)
    assert (missing["state"], missing["cause"]) == ("missing", "Brink has not been asked")
    project.cli("load")
    assert api.asked() == [10, 5, 4, 3, 2, 1]
    project.cli("load")
    assert api.asked() == [3, 2, 1]


@pytest.mark.parametrize(
    ("by_hand", "expected"),
    [(None, [9, 8, 7, 6, 5, 4, 3, 2, 1]), (7, [9, 8, 3, 2, 1]), (1, [9, 8, 7, 6, 5, 4, 3, 2, 1])],
)
def test_nights_without_a_run_are_made_up_for(project, api, monkeypatch, by_hand, expected):
    for days_ago in (8, 7):
        clock(monkeypatch, days_ago)
        project.cli("load")
    assert api.asked() == [11, 10, 9, 10, 9, 8]
    clock(monkeypatch, 0)
    if by_hand:
        project.cli("load", "--from", ago(by_hand))
        project.lose_warehouse()
        project.cli("recover", "--no-build")
    api.calls.clear()
    project.cli("load")
    assert api.asked() == expected
    project.cli("load")
    assert api.asked() == [3, 2, 1]


def test_no_date_is_asked_for_outside_a_stores_life(project, api):
    api.configure(tenants={"s1": {"opened": ago(9), "closed": ago(8)}})
    assert "not asked for" in project.cli("load", "--from", ago(20), "--to", ago(-5)).err
    assert api.asked() == [9, 8]
    api.calls.clear()
    project.cli("load")
    assert "3,660 dates" in project.cli("load", "--from", "1900-01-01", status=2).err
    assert api.calls == []


@pytest.mark.parametrize(("hour", "day"), [(9, 1), (10, 2)])
def test_a_date_ends_at_four_in_the_stores_own_zone(project, api, hour, day):
    api.configure(tenants={"s1": {"time_zone": "America/Chicago"}})
    settings = commands.load_settings(project.root / "brink-elt.toml")
    assert current_date(settings, "s1", datetime(2026, 1, 2, hour)) == date(2026, 1, day)


def test_a_date_that_had_not_ended_waits_until_it_is_asked_for_again(project, api, monkeypatch):
    project.cli("load", "--business-date", TODAY)
    project.lose_warehouse()
    project.cli("recover", "--no-build")
    project.cli("load")
    assert api.asked() == [0, 3, 2, 1]
    assert "before this date had ended" in standing(project, 0)["message"]

    clock(monkeypatch, -2)
    api.configure(source={"lookback_days": 1})
    project.cli("load")
    assert api.asked() == [-1, 0]
    assert standing(project, 0)["message"] is None
    project.cli("load")
    assert api.asked() == [-1]


def test_a_correction_that_could_not_be_fetched_is_asked_for_until_it_is(project, api):
    project.cli("load", "--from", ago(6))
    api.on("GetOrders", result("GetOrders", 2), days_ago=6)
    project.cli("load", "--business-date", ago(6), status=1)
    day = standing(project, 6)
    assert (day["state"], day["next_command"]) == ("waiting", "brink-elt run")
    assert "ResultCode 2" in day["message"]
    api.calls.clear()
    project.cli("load", status=1)
    api.behave()
    project.cli("load")
    project.cli("load")
    assert api.asked() == [3, 2, 1, 6, 3, 2, 1, 6, 3, 2, 1]


def test_a_held_day_is_asked_for_again_and_a_withdrawn_one_stays_out(project, api):
    project.cli("load", "--from", ago(5))
    api.days["s1", ago(5)] = []
    assert "loses_orders" in project.cli("load", "--business-date", ago(5), status=1).err
    project.cli("withdraw", "--business-date", ago(1), "--reason", "test", "--no-build")
    api.days.clear()
    project.cli("load")
    assert project.landed() == api.expected((2, 3, 4, 5))


def test_a_day_that_a_file_source_owns_is_left_to_it(project, api):
    project.put("s1.json", orders("s1", ago(2), 15), ago(2))
    project.configure()
    project.cli("load")
    api.configure({})
    assert "another source" in project.cli("load").err
    assert api.asked() == [3, 1]
    assert project.landed()["s1", ago(2)] == figures(orders("s1", ago(2), 15))


def test_a_dry_run_calls_nothing_and_says_how_long_it_would_take(project, two):
    two.configure(source={"seconds_between_calls": None})
    before = sorted(project.root.rglob("*"))
    outcome = project.cli("run", "--dry-run", "--json", "--from", ago(91))
    assert "182 GetOrders calls for 2 stores, which takes 3 hours" in outcome.err
    assert (outcome.json["api_calls"], outcome.json["api_seconds"]) == (182, 90 * 120)
    assert (two.calls, sorted(project.root.rglob("*"))) == ([], before)


def test_calls_and_retries_keep_to_the_limits_across_stores_and_runs(project):
    with serving(project, "s1", "s2", "s3", "s4") as api:
        limits = {"seconds_between_calls": 0.7, "concurrent_calls": 2, "lookback_days": 1}
        api.configure(source=limits)
        busy = [result("GetOrders", 3)]

        def slowly(call):
            time.sleep(0.1 if call.day else 0.01)
            return call.tenant == "s1" and busy and busy.pop()

        api.before = slowly
        project.cli("load")
        project.cli("snapshot")
        project.cli("snapshot")
    assert project.landed() == api.expected([1])
    assert max(sum(o.started <= c.started < o.ended for o in api.calls) for c in api.calls) == 2
    for tenant in api.location_tokens:
        calls = [call for call in api.calls if call.tenant == tenant and call.day]
        assert len(calls) == 3 + (tenant == "s1")
        assert min(b.started - a.ended for a, b in itertools.pairwise(calls)) > 0.68


def test_retry_after_is_obeyed(project, api):
    replies = [Reply(status=429, headers=[("Retry-After", 1)])]
    api.before = lambda call: replies and replies.pop()
    project.cli("load", "--business-date", ago(1))
    assert api.calls[1].started - api.calls[0].ended >= 1


@pytest.mark.parametrize(("how", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_backfill_that_is_stopped_during_a_call_resumes_there(project, api, how, status):
    reached = threading.Event()
    api.before = lambda call: call.day == ago(7) and (reached.set() or Reply(drip=5))
    process = project.start("load", "--from", ago(10))
    assert reached.wait(30)
    process.send_signal(how)
    assert "Making 10 GetOrders calls" in project.finish(process, status).err
    assert api.asked() == [10, 9, 8, 7]
    api.behave()
    project.cli("load", "--from", ago(10))
    assert api.asked() == [7, 6, 5, 4, 3, 2, 1]
    assert project.landed() == api.expected(range(1, 11))


@pytest.mark.parametrize("step", ["_put .*/objects/", "insert .*brink_files", "into .*getorders"])
def test_a_backfill_that_is_killed_after_its_calls_makes_none_again(project, api, step):
    backfill = ("load", "--from", ago(9), "--to", ago(7))
    api.configure(source={"lookback_days": 1})
    project.kill(step, 1, *backfill)
    project.cli(*backfill)
    assert api.asked() == [9, 8, 7]
    assert project.landed() == api.expected((7, 8, 9))


def test_a_reply_that_was_left_long_ago_is_asked_for_again_if_it_may_have_changed(project, api):
    project.kill("insert .*brink_batches", 1, "load", "--from", ago(5))
    for reply in project.root.glob("workspace/raw/*/inbox/*/*"):
        os.utime(reply, (time.time() - 7200,) * 2)
    api.days["s1", ago(1)] = orders("s1", ago(1), 20)
    project.cli("load")
    assert api.asked() == [5, 4, 3, 2, 1, 2, 1]
    assert project.landed() == api.expected(range(1, 6))


def test_a_backfill_with_an_error_is_finished_by_the_same_command(project, two):
    backfill = ("load", "--from", ago(12), "--to", ago(6))
    two.on("GetOrders", result("GetOrders", 2), days_ago=10)
    project.cli(*backfill, status=1)
    two.behave()
    two.calls.clear()
    assert "--full asks for them too" in project.cli(*backfill).err
    assert (two.asked("s1"), two.asked("s2")) == ([10], [])
    assert project.landed() == two.expected(range(6, 13))


def test_dates_that_brink_never_answers_do_not_hold_up_the_later_ones(project, api):
    api.before = lambda call: call.day and call.day < ago(5) and result("GetOrders", 2)
    project.cli("load", "--from", ago(12), status=1)
    project.cli("load", status=1)
    assert project.landed() == api.expected(range(1, 6))
    api.configure(tenants={"s1": {"opened": ago(5)}})
    project.cli("load")


def test_one_stores_bad_token_stops_that_store_alone(project, two):
    project.environment["BRINK_LOCATION_S1"] = "ZZ-not-the-right-token"
    checks = project.cli("doctor", status=1).out
    assert re.search("FAIL +store s1: .*location token.*\nok +store s2", checks)
    assert "and 2 more days: GetOrders got ResultCode 4" in project.cli("load", status=1).err
    assert len(two.asked(None)) == 1
    assert project.landed() == two.expected((1, 2, 3), ["s2"])

    project.environment["BRINK_LOCATION_S1"] = ""
    assert "BRINK_LOCATION_S1 is not set" in project.cli("load", status=1).err
    project.environment |= two.environment
    project.cli("load")
    assert project.landed() == two.expected((1, 2, 3))


def test_each_store_is_asked_at_its_own_server(project):
    with serving(project, "s2") as other, serving(project, "s1") as api:
        second = other.source | {"folder": "West", "tenant_pattern": None}
        api.location_tokens["s2"] = "unknown here"
        api.configure(second)
        assert "needs `source`" in project.cli("load", status=2).err
        api.configure(second, tenants={"s1": {"source": "Brink"}, "s2": {"source": "West"}})
        project.cli("load")
    assert [{call.tenant for call in one.calls} for one in (api, other)] == [{"s1"}, {"s2"}]
    assert project.landed()["s2", ago(1)][1] == net_sales(other.orders("s2", ago(1)))


@pytest.mark.parametrize(
    ("source", "tenant", "cause"),
    [
        ({"url": "http://api.example.invalid"}, {}, "needs https"),
        ({"url": "https://ZZsecret@api.example.invalid"}, {}, "the server alone"),
        ({"url": "https://api.example.invalid/Sales2.svc"}, {}, "the server alone"),
        ({"access_token_env": "ZZsecret+0=="}, {}, "name of an environment variable"),
        ({"access_token_env": None}, {}, "name of an environment variable"),
        ({}, {"location_token_env": "ZZsecret"}, "name of an environment variable"),
        ({}, {"location_token_env": None}, "needs location_token_env"),
        ({}, {"location_token_env": "BRINK_LOCATION_S2"}, "the same location_token_env"),
        ({}, {"name": "x" * 257}, "256 bytes"),
        ({"tenant_id": "s1"}, {}, "tenant_id is for files"),
        ({"landing": "direct"}, {}, "landing is for files"),
        ({"url": "source", "tenant_id": "s1"}, {}, "is for Brink's API"),
        ({"concurrent_calls": 0}, {}, "concurrent_calls"),
    ],
)
def test_wrong_settings_are_refused_without_showing_a_token(project, two, source, tenant, cause):
    two.configure(source=source, tenants={"s1": tenant})
    message = project.cli("status", status=2).err
    assert cause in message
    assert "ZZsecret" not in message


@pytest.mark.redshift
def test_a_nights_statements_do_not_grow_with_its_stores_or_calls(redshift):
    def statements(*arguments):
        redshift.standin.statements.clear()
        redshift.cli("load", *arguments)
        return len(redshift.standin.statements)

    with serving(redshift, "s1", "s2", "s3", "s4", "s5") as api:
        redshift.cli("load", "--tenant", "s1")
        many = ("--tenant", "s3", "--tenant", "s4", "--tenant", "s5", "--from", ago(6))
        assert statements("--tenant", "s2", "--from", ago(2)) == statements(*many)
        assert statements("--tenant", "s1") == statements(*many[:-2])
        assert not re.search(
            "(?m)^(insert|update|delete|lock)", "\n".join(redshift.standin.statements)
        )
    assert redshift.landed()["s5", ago(6)] == api.expected([6])["s5", ago(6)]
