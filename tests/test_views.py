"""Each presentation view against figures counted from the orders in Python, with names joined on."""

import csv
from collections import Counter, defaultdict
from datetime import timedelta
from decimal import Decimal as D

import pytest

from brink_elt.samples import write_names
from support.edits import later, moved
from support.project import D1, D2, REPOSITORY, Project, net_sales, orders

WEEK, YEAR = D1 + timedelta(days=7), D1 + timedelta(days=364)
VIEWS = sorted(p.stem[6:] for p in (REPOSITORY / "dbt_project" / "presentation").glob("*.sql"))


def first_day():
    found = orders(count=120)
    found[0]["Discounts"][0]["EmployeeId"] = 77
    found[0]["Entries"][0]["DestinationId"] = 5
    found[0]["Payments"][0] |= {"EmployeeId": 79, "TipAmount": D("3.10")}
    found[2]["Entries"][-1]["Void"]["EmployeeId"] = 78
    found[3]["Entries"][0] |= {"IsVoided": True, "DayPartId": None}
    found[4]["Entries"][0] |= {"IsDeleted": True}
    # Wholly voided, with its promotion row left behind.
    lines = [line | {"IsVoided": True} for line in found[1]["Entries"]]
    found[1] |= {"Entries": lines, "NetSales": D(0), "Count": 0}
    return found


SENT = {
    ("s1", D1): first_day(),
    ("s1", D2): [*orders(day=D2), moved(first_day()[2], D2)],
    ("s1", WEEK): orders(day=WEEK),
    ("s1", YEAR): [],
    ("s2", WEEK): orders("s2", WEEK, 30),
}
COUNTED = SENT | {("s1", D1): first_day()[:2] + first_day()[3:]}
CLOSED = [(key, order) for key, found in COUNTED.items() for order in found if order["IsClosed"]]


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("views"))
    write_names(project.root / "all.csv")
    rows = (project.root / "all.csv").read_text().splitlines()
    rows = [f"{rows[0]},tenant_id", *(f"{row}," for row in rows[1:]), "item,640000001,Big One,,s2"]
    (project.root / "names.csv").write_text("\n".join(rows))
    stores = {"tenants.s1": {"name": "Main Street", "region": "North"}}
    project.configure(tables=stores, export=False, names="names.csv")
    for (tenant, day), found in SENT.items():
        project.put(f"{tenant}.json", found, day)
    project.cli("run")
    return project


def totals(rows):
    """Sum the figures of (key, figures) pairs."""
    sums = defaultdict(list)
    for key, figures in rows:
        sums[key].append(figures)
    return {key: tuple(map(sum, zip(*figures, strict=True))) for key, figures in sums.items()}


def shown(project, view, keys, figures):
    query = (
        f"select tenant_id, business_date, {', '.join([*keys, *figures])} from presentation.{view}"
    )
    rows = project.sql(query)
    found = {row[: 2 + len(keys)]: row[2 + len(keys) :] for row in rows}
    assert len(found) == len(rows), "a key is on two rows"
    return found


def with_modifiers(line, member):
    return line[member] + sum(with_modifiers(modifier, member) for modifier in line["Modifiers"])


def live_lines():
    for key, order in CLOSED:
        for place, line in enumerate(order["Entries"]):
            if line["$type"] == "OrderItem" and not (line["IsVoided"] or line["IsDeleted"]):
                sales = (with_modifiers(line, name) for name in ("ItemGrossSales", "ItemNetSales"))
                yield key, order, place, line, (-1 if order["IsRefund"] else 1, *sales)


def voided(order):
    return [line for line in order["Entries"] if line.get("IsVoided")]


def test_order_lines_and_day_parts(sales):
    figures = ["quantity", "gross_sales", "net_sales"]
    keys = ["order_id", "order_entry_ordinal", "item_id", "destination_id"]
    assert shown(sales, "order_lines", keys, figures) == {
        (*key, o["Id"], place, line["ItemId"], line["DestinationId"] or o["DestinationId"]): values
        for key, o, place, line, values in live_lines()
    }
    assert shown(sales, "day_part_sales", ["day_part_id"], figures) == totals(
        ((*key, line["DayPartId"]), values) for key, _, _, line, values in live_lines()
    )


def test_destinations_taxes_and_discounts(sales):
    assert shown(sales, "destination_sales", ["destination_id"], ["transactions", "net_sales"]) == (
        totals(((*key, o["DestinationId"]), (o["Count"], o["NetSales"])) for key, o in CLOSED)
    )
    assert shown(sales, "tax_summary", ["tax_id"], ["amount"]) == totals(
        ((*key, tax["TaxId"]), (tax["Amount"],)) for key, o in CLOSED for tax in o["Taxes"]
    )
    assert shown(sales, "discount_summary", ["kind", "discount_id"], ["uses", "amount"]) == totals(
        ((*key, kind.lower(), row[f"{kind}Id"]), (1, row["Amount"]))
        for key, order in CLOSED
        for kind in ("Discount", "Promotion")
        for row in order[f"{kind}s"]
        if order["Count"]
    )


def test_each_figure_is_under_the_employee_on_its_own_row(sales):
    figures = ["net_sales", "voids", "discounts", "refunds", "tips"]
    expected = defaultdict(Counter)
    for key, order in CLOSED:
        refunded = order["NetSales"] * order["IsRefund"]
        expected[*key, order["EmployeeId"]].update(net_sales=order["NetSales"], refunds=refunded)
        for line in voided(order):
            expected[*key, (line["Void"] or {}).get("EmployeeId")]["voids"] += line["Price"]
        for discount in order["Discounts"]:
            expected[*key, discount["EmployeeId"]]["discounts"] += discount["Amount"]
        for payment in order["Payments"]:
            expected[*key, payment["EmployeeId"]]["tips"] += payment["TipAmount"]
    assert {("s1", D1, 77), ("s1", D2, 78), ("s1", D1, 79), ("s1", D1, None)} <= expected.keys()
    assert shown(sales, "employee_activity", ["employee_id"], figures) == {
        key: tuple(own[figure] for figure in figures) for key, own in expected.items()
    }


def test_guests_voids_and_the_comparisons(sales):
    def expected(tenant, day):
        closed = [order for key, order in CLOSED if key == (tenant, day)]
        count = sum(order["Count"] for order in closed)
        earlier = (COUNTED.get((tenant, day - timedelta(days=days))) for days in (7, 364))
        return (
            sum(order["GuestCount"] for order in closed),
            sum(line["Price"] for order in closed for line in voided(order)),
            round(net_sales(closed) / count, 6) if count else None,
            *(None if found is None else net_sales(found) for found in earlier),
        )

    figures = ["guests", "voids", "average_check", "net_sales_last_week", "net_sales_last_year"]
    assert shown(sales, "daily_sales", [], figures) == {key: expected(*key) for key in COUNTED}
    assert expected("s1", WEEK)[3] == expected("s1", YEAR)[4] == net_sales(COUNTED["s1", D1])


def test_a_stores_own_name_wins_and_an_unknown_id_is_listed(sales):
    assert sales.sql(
        "select distinct tenant_id, tenant_name, region, item_name, category "
        "from presentation.item_sales where item_id = 640000001 order by 1"
    ) == [
        ("s1", "Main Street", "North", "Cheeseburger", "Sandwiches"),
        ("s2", None, None, "Big One", "Sandwiches"),
    ]
    assert sales.sql("select kind, id, first_date from audit.unnamed order by 1, 2") == [
        ("destination", 5, D1),
        ("employee", 77, D1),
        ("employee", 78, D2),
        ("employee", 79, D1),
    ]


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_exports_with_its_documented_columns_and_names(sales, tmp_path, view):
    sales.cli("export", "--model", view, "--to-url", tmp_path, "--format", "csv", "--tenant", "s1")
    with (tmp_path / f"{view}.csv").open() as file:
        rows = list(csv.DictReader(file))
    documented = (REPOSITORY / "dbt_project" / "presentation" / f"brink_{view}.yml").read_text()
    assert (
        list(rows[0])
        == [line.split()[-1] for line in documented.split("\n") if "- name" in line][1:]
    )
    assert {row["tenant_name"] for row in rows} == {"Main Street"}
    assert ("Cashier" in str(rows)) == (view == "employee_activity")
    for column in rows[0].keys() - {"company_id", "order_id", "terminal_id"}:
        if column.endswith("_id"):
            unnamed = {row[column] for row in rows if not row[column.replace("_id", "_name")]}
            assert unnamed <= {"", "5", "77", "78", "79"}


def test_restated_orders_are_those_that_changed(built):
    first = orders()
    tipped = [first[0]["Payments"][0] | {"TipAmount": 9}]
    second = [later(first[0], Payments=tipped), later(first[1], NetSales=first[1]["NetSales"] + 2)]
    built.put("s1.json", second + first[3:] + orders(count=13)[12:])
    built.cli("run", "--accept-removals")
    built.cli("withdraw", "--tenant", "s2", "--business-date", D2, "--reason", "Training")
    changes = "select order_id, change, net_sales_change from audit.restated_orders where tenant_id"
    added = orders(count=13)[12]
    assert built.sql(f"{changes} = 's1' order by 1") == [
        (first[0]["Id"], "changed", 0),
        (first[1]["Id"], "changed", 2),
        (first[2]["Id"], "removed", -first[2]["NetSales"]),
        (added["Id"], "added", added["NetSales"]),
    ]
    assert [change for _, change, _ in built.sql(f"{changes} = 's2'")] == ["removed"] * 12
    total = "select sum(net_sales_change) from audit."
    assert built.one(total + "restated_orders") == built.one(total + "restatements")
