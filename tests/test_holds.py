"""The five holds and absent money: what is stopped, and what must load with no question."""

import shlex
from datetime import date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from brink_elt.warehouse.duck import DuckDB
from support import spellings
from support.edits import base_class_lines, later, midday, moved, without
from support.project import D1, D2, D3, figures, net_sales, orders

DIRECT = {"landing": "direct", "land_card_data": True}
DAY = ("--tenant", "s1", "--business-date", D1)
GOOD = orders(count=16)
WEEK = timedelta(days=7)


@pytest.fixture(
    params=[
        pytest.param(("project", {}), id="duckdb"),
        pytest.param(("project", DIRECT), id="duckdb-direct"),
        pytest.param(("redshift", {}), id="redshift", marks=pytest.mark.redshift),
        pytest.param(("redshift", DIRECT), id="redshift-direct", marks=pytest.mark.redshift),
    ]
)
def everywhere(request):
    fixture, mode = request.param
    project = request.getfixturevalue(fixture)
    project.configure(export=False, **mode)
    return project


def troubles(project, *arguments):
    found = project.cli("load", "--json", *arguments, status=1).json["failures"]
    return {(f["tenant_id"], date.fromisoformat(f["business_date"])): f for f in found}


def reasons(project, *arguments):
    return {key: f["reason"] or f["status"] for key, f in troubles(project, *arguments).items()}


def test_each_doubtful_resend_keeps_its_rows_and_says_what_is_at_stake(everywhere):
    def reopened(found):
        return [found[0] | {"IsClosed": False, "ClosedTime": None}, *found[1:]]

    def gift_cards(found):
        return spellings.rewrite(found, value=lambda v: "OrderGiftCard" if v == "OrderItem" else v)

    cases = {
        "filtered": (lambda found: found[:-2], "loses_orders"),
        "empty": (lambda found: [], "loses_orders"),
        "midday": (midday, "goes_backwards"),
        "reopened": (reopened, "goes_backwards"),
        "zeroed": (lambda found: [o | {"NetSales": 0} for o in found], "does_not_add_up"),
        "cents": (lambda found: [o | {"NetSales": o["NetSales"] * 100} for o in found], "does_not_add_up"),
        "lineless": (lambda found: without(found, "Entries"), "does_not_add_up"),
        "baseclass": (base_class_lines, "does_not_add_up"),
        "giftcards": (gift_cards, "does_not_add_up"),
        "nonet": (lambda found: without(found, "NetSales"), "failed"),
        "noflag": (lambda found: without(found, "IsClosed"), "failed"),
    }  # fmt: skip
    good = {tenant: orders(tenant, count=16) for tenant in cases}
    for tenant, found in good.items():
        everywhere.put(f"{tenant}.json", found)
    everywhere.cli("load")
    for tenant, (spoil, _) in cases.items():
        everywhere.put(f"{tenant}.json", spoil(good[tenant]))

    found = {tenant: failure for (tenant, _), failure in troubles(everywhere).items()}
    assert {t: f["reason"] or f["status"] for t, f in found.items()} == {
        tenant: reason for tenant, (_, reason) in cases.items()
    }
    assert everywhere.landed() == {(tenant, D1): figures(good[tenant]) for tenant in cases}
    for tenant, at_stake in (("filtered", good["filtered"][-2:]), ("midday", good["midday"][-4:])):
        assert f"{at_stake[0]['Id']}, {at_stake[1]['Id']}" in found[tenant]["message"]
        assert f"net sales of {net_sales(at_stake)}" in found[tenant]["message"]
    assert f"{net_sales(good['lineless'])}" in found["lineless"]["message"]
    assert "NetSales" in found["nonet"]["message"] and "IsClosed" in found["noflag"]["message"]
    assert not any(failure["is_new"] for failure in troubles(everywhere).values())

    still = reasons(everywhere, "--accept-removals")
    assert {tenant for tenant, _ in still} == cases.keys() - {"filtered", "empty"}
    everywhere.cli("accept", "--from", D1, "--reason", "It's right", "--no-build", status=1)
    assert reasons(everywhere) == {("nonet", D1): "failed", ("noflag", D1): "failed"}
    assert everywhere.landed()["midday", D1] == figures(midday(good["midday"]))


def test_ordinary_days_and_corrections_load_with_no_question(everywhere):
    def in_milliseconds(item):
        is_time = isinstance(item, dict) and "DateTime" in item
        return item | {"DateTime": item["DateTime"][:23] + "Z"} if is_time else item

    def comped(order):
        lines = [line | {"ItemNetSales": 0, "Modifiers": []} for line in order["Entries"]]
        return order | {"NetSales": 0, "Entries": lines, "Surcharges": []}

    def priced_in_its_deepest_modifier(order):
        line = {"ItemNetSales": order["NetSales"]}
        for _ in range(8):
            line = {"ItemNetSales": 0, "Modifiers": [line]}
        return order | {"Entries": [line | {"$type": "OrderItem"}], "Surcharges": []}

    def voided(order):
        lines = [line | {"IsVoided": True} for line in order["Entries"]]
        return order | {"NetSales": None, "Entries": lines, "Payments": [], "Surcharges": []}

    cases = {
        "tip": lambda o: [later(o[0], Payments=[o[0]["Payments"][0] | {"TipAmount": 9}]), *o[1:]],
        "refund": lambda o: [*o, orders("elsewhere")[7] | {"Id": 1}],
        "reopened": lambda o: [later(o[0], IsClosed=False, ClosedTime=None), *o[1:]],
        "edited": lambda o: [o[0] | {"NetSales": Decimal("1.23")}, *o[1:]],
        "opengone": lambda o: [order for order in o if order["IsClosed"]],
        "coarser": lambda o: spellings.rewrite(o, value=in_milliseconds),
        "comped": lambda o: [*map(comped, o[:12]), *o[12:]],
        "pizza": lambda o: list(map(priced_in_its_deepest_modifier, o)),
        "voided": lambda o: list(map(voided, o)),
    }
    for tenant in cases:
        everywhere.put(f"{tenant}.json", orders(tenant, count=16))
        assert orders(tenant)[0]["Id"] == GOOD[0]["Id"]
    everywhere.cli("load")
    resent = {(tenant, D1): edit(orders(tenant, count=16)) for tenant, edit in cases.items()}
    for (tenant, _), found in resent.items():
        everywhere.put(f"{tenant}.json", found)
    everywhere.cli("load")
    assert everywhere.landed() == {key: figures(found) for key, found in resent.items()}


def test_an_order_is_counted_under_one_store_and_one_date(everywhere):
    undated, twins = without(orders("s2"), "BusinessDate"), orders("twin")
    everywhere.put("s1.json", GOOD)
    everywhere.put("s2.json", undated)
    everywhere.cli("load")
    everywhere.put("s1-LAPTOP7.json", GOOD)
    everywhere.put("s2.json", undated, D2)
    for tenant in ("a", "s1"):
        everywhere.put(f"{tenant}.json", orders("s1", D3), D3)
    for tenant in ("b", "c"):
        everywhere.put(f"{tenant}.json", twins)

    held = troubles(everywhere)
    copies = [("a", D3), ("b", D1), ("c", D1), ("s1-LAPTOP7", D1), ("s2", D2)]
    assert {key: f["reason"] for key, f in held.items()} == dict.fromkeys(copies, "duplicate")
    assert all(
        text in held["s1-LAPTOP7", D1]["message"] for text in ("s1 2025", str(net_sales(GOOD)))
    )
    assert set(everywhere.landed()) == {("s1", D1), ("s1", D3), ("s2", D1)}

    everywhere.cli("withdraw", "--tenant", "b", "--reason", "A copy", "--no-build")
    assert ("c", D1) not in reasons(everywhere)
    assert everywhere.landed()["c", D1] == figures(twins)


def test_a_day_far_below_the_usual_is_held_until_it_is_accepted(everywhere):
    for weeks in (1, 2, 3):
        everywhere.put("s1.json", orders(day=D1 - weeks * WEEK, count=60), D1 - weeks * WEEK)
    everywhere.cli("load")
    everywhere.put("s1.json", GOOD[:2])
    [held] = troubles(everywhere).values()
    assert held["reason"] == "too_small"
    assert str(net_sales(GOOD[:2])) in held["message"]
    everywhere.remove("s1.json", D1)
    everywhere.cli(*shlex.split(held["message"].partition("brink-elt ")[2]), "--no-build")
    assert everywhere.landed()["s1", D1] == figures(GOOD[:2])


def put_weeks(project, tenant, day, *counts):
    for weeks, count in enumerate(counts, 1):
        project.put(f"{tenant}.json", orders(tenant, day - weeks * WEEK, count), day - weeks * WEEK)


def test_small_days_that_are_no_surprise(project):
    zone = "Pacific/Pago_Pago"
    today = datetime.now(ZoneInfo(zone)).date()
    tables = {"tenants.holiday": {"closed_dates": [D1]}, "tenants.today": {"time_zone": zone}}
    project.configure(tables=tables)
    history = {
        "sundays": (0, 0, 0, 0),
        "once": (60,),
        "quiet": (19, 19, 19),
        "festival": (300, 10, 10, 10),
        "longago": (0, 0, 0, 60, 60, 60),
        "holiday": (60, 60),
    }
    for tenant, counts in history.items():
        put_weeks(project, tenant, D1, *counts)
    put_weeks(project, "today", today, 60, 60)
    put_weeks(project, "weekday", D2, 60, 60)
    put_weeks(project, "backfill", D1, 1, 60, 60, 60)
    project.cli("load")
    for tenant in (*history, "weekday"):
        project.put(f"{tenant}.json", [])
    project.put("today.json", orders("today", today, 1), today)
    project.cli("load")


def test_a_day_that_was_loaded_empty_has_no_rows_yet(project):
    put_weeks(project, "s1", D1, 60, 60)
    project.put("s1.json", [])
    project.cli("load")
    project.cli("load", "--full")
    project.put("s1.json", GOOD[:2])
    assert reasons(project) == {("s1", D1): "too_small"}


def test_closed_dates_end_a_hold_and_are_not_missing(project):
    put_weeks(project, "s1", D1, 60, 60)
    project.cli("load")
    project.put("s1.json", [])
    assert reasons(project) == {("s1", D1): "too_small"}
    project.configure(closed_dates=[D1, D2], tables={"tenants.s1": {"closed_dates": [D3]}})
    project.put("s2.json", orders("s2", D3), D3)
    project.cli("run")
    expected = [("s1", D1, "empty"), ("s2", D3, "loaded")]
    coverage = "select tenant_id, business_date, status from audit.coverage where business_date >="
    assert project.sql(f"{coverage} '{D1}' order by 1") == expected
    project.cli("status", "--check", "--tenant", "s1", "--from", D1)


@pytest.mark.parametrize("stripped", [(), ("OpenedTime",), ("OpenedTime", "ModifiedTime")])
def test_a_copy_under_another_company_is_held_with_or_without_its_times(project, stripped):
    project.put("s1.json", without(GOOD, *stripped))
    project.put("s2.json", without(orders("s2", count=16), *stripped))
    project.cli("load")
    (project.root / "source").rename(project.root / "moved")
    project.configure({"url": "moved"}, company_id="other")
    held = troubles(project)
    assert [failure["reason"] for failure in held.values()] == ["duplicate"] * 2
    assert "company acme" in held["s1", D1]["message"]
    assert project.one("select count(*) from landing.brink_getorders") == 32


def test_a_duplicate_is_neither_accepted_nor_restored_nor_normalized(project):
    for tenant in ("s1", "s2"):
        project.put(f"{tenant}.json", GOOD)
    snapshot_id = project.cli("load", "--json", status=1).json["snapshots"][0]["batch_id"]
    restore = ("restore", *DAY, "--extract-batch-id", snapshot_id, "--no-build")
    for command in (("accept", *DAY, "--reason", "Mine", "--no-build"), restore):
        assert "withdraw" in project.cli(*command, status=1).err
    project.cli("normalize", *DAY, "--no-build", status=1)
    project.cli("load", *DAY, status=1)
    assert project.landed() == {}

    project.cli("withdraw", *DAY, "--reason", "A copy", "--no-build")
    project.cli("load")
    assert "duplicate" in project.cli(*restore, status=1).err
    assert project.landed() == {("s2", D1): figures(GOOD)}


@pytest.mark.parametrize("first", [{}, DIRECT], ids=["prepared", "direct"])
def test_pieces_do_not_decide_which_copy_wins(project, monkeypatch, first):
    monkeypatch.setattr(DuckDB, "piece_bytes", 1)
    project.configure(first, {"folder": "Other"})
    project.put("known.json", orders("known", D2), D2)
    project.put("other.json", [], folder="Other")
    project.cli("load")
    project.put("known.json", orders("known"))
    project.put("copy.json", orders("known"), folder="Other")
    project.put("a.json", GOOD)
    project.put("b.json", GOOD, folder="Other")
    outcome = project.cli("load", "--json", status=1).json
    assert {f["tenant_id"] for f in outcome["failures"]} == {"a", "b", "copy"}
    assert [day["tenant_id"] for day in outcome["days"]] == ["known"]
    assert {tenant for tenant, _ in project.landed()} == {"known", "other"}
    assert len(reasons(project)) == 3


@pytest.mark.parametrize("arrivals", ["together", "in pieces", "old date first", "new date first"])
def test_a_day_may_lose_an_order_that_has_moved(project, monkeypatch, arrivals):
    if arrivals == "in pieces":
        monkeypatch.setattr(DuckDB, "piece_bytes", 1)
    project.put("s1.json", GOOD)
    project.cli("load")
    files = [(GOOD[1:], D1), ([*orders(day=D2), moved(GOOD[0], D2)], D2)]
    for found, day in files[::-1] if arrivals == "new date first" else files:
        project.put("s1.json", found, day)
        if "first" in arrivals:
            project.cli("load", status=int(arrivals == "old date first" and day == D1))
    project.cli("load")
    assert project.landed() == {("s1", day): figures(found) for found, day in files}


def test_an_older_copy_on_another_date_excuses_no_loss(project):
    project.put("s1.json", GOOD)
    project.put("s1.json", [moved(GOOD[0], D2, minutes=-1)], D2)
    project.cli("load")
    project.put("s1.json", GOOD[1:])
    assert reasons(project) == {("s1", D1): "loses_orders"}


def test_presentation_counts_a_moved_order_once_at_its_latest_version(built):
    def shown():
        views = ("daily_sales", "hourly_sales", "item_sales", "tender_sales", "orders")
        return {view: built.rows("presentation", view) for view in views}

    # One order's later version arrives after its earlier one, and one's before.
    one, other = orders()[0], orders("s2", D2)[0]
    built.put("s1.json", [*orders(day=D2), moved(one, D2)], D2)
    built.put("s2.json", [*orders("s2"), moved(other, D1, minutes=-1)])
    built.cli("run")
    assert built.one("select count(*) from staging.brink_sales2_orders") == 50
    moves = "tenant_id, order_id, earlier_business_date, business_date"
    assert built.rows("audit", "moved_orders", moves) == [
        ("s1", one["Id"], D1, D2),
        ("s2", other["Id"], D1, D2),
    ]
    assert built.daily_sales()["s1", D1] == net_sales(orders()[1:])
    with_both = shown()

    built.put("s1.json", orders()[1:])
    built.put("s2.json", orders("s2"))
    built.cli("run")
    assert shown() == with_both
    assert built.rows("audit", "moved_orders") == []


def test_withdrawing_an_orders_later_date_counts_its_earlier_version_again(built):
    before = built.daily_sales()
    built.put("s1.json", [moved(orders()[0], D3)], D3)
    built.cli("run")
    assert sum(built.daily_sales().values()) == sum(before.values())
    built.cli("withdraw", "--tenant", "s1", "--business-date", D3, "--reason", "Wrong date")
    assert built.daily_sales() == before


def test_accept_lands_the_held_snapshot_and_lasts_until_the_files_change(project):
    lineless = without(GOOD, "Entries")
    project.put("s1.json", lineless)
    project.cli("load", status=1)
    project.cli("accept", "--reason", "Everything", status=2)
    project.put("s1.json", b"the source is not read")
    [day] = project.cli("accept", *DAY, "--reason", "No lines here", "--json").json["days"]
    assert (day["orders"], project.daily_sales()) == (16, {("s1", D1): net_sales(GOOD)})
    assert "No lines here" in project.cli("status", *DAY).out

    project.put("s1.json", lineless)
    project.cli("load", "--full")
    project.cli("normalize", *DAY, "--force-reset", "--no-build")
    project.put("s1.json", [later(lineless[0]), *lineless[1:]])
    assert reasons(project) == {("s1", D1): "does_not_add_up"}


def test_accept_needs_a_held_day(project):
    project.put("s1.json", GOOD)
    project.cli("load")
    assert "is held" in project.cli("accept", *DAY, "--reason", "Why not", status=1).err


def test_accept_removals_never_takes_out_a_day_whose_file_has_expired(project):
    project.put("s1.json", GOOD)
    project.put("s2.json", [])
    project.cli("load")
    project.put("s1.json", GOOD[:-2])
    project.cli("load", status=1)
    project.remove("s1.json")
    assert reasons(project) == {("s1", D1): "loses_orders"}
    project.cli("load", "--accept-removals", *DAY)
    assert project.landed()["s1", D1] == figures(GOOD[:-2])


@pytest.mark.parametrize(("ahead", "status"), [(2, 0), (3, 1)])
def test_a_date_more_than_two_days_ahead_fails(project, ahead, status):
    day = date.today() + timedelta(days=ahead)
    project.put("s1.json", orders(day=day), day)
    assert ("two days ahead" in project.cli("load", status=status).err) == bool(status)
    assert len(project.landed()) == 1 - status
