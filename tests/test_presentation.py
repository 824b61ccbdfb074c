"""The figures that finance reads, on a day small enough to add up by hand."""

import csv
from datetime import date
from decimal import Decimal as D

import pytest

from support.project import D1, D2, Project, orders


def line(item_id, price, **more):
    sales = dict.fromkeys(("Price", "ItemGrossSales", "ItemNetSales", "NetSales"), D(price))
    return (
        {"$type": "OrderItem", "Id": item_id, "ItemId": item_id, "Description": "Item"}
        | sales
        | more
    )


def order(number, opened, gross, net, entries, payments=None, **more):
    return {
        "Id": number,
        "BusinessDate": "2025-11-01",
        "OpenedTime": f"2025-11-{opened}:00Z",
        "IsClosed": True,
        "Count": 1,
        "GrossSales": D(gross),
        "NetSales": D(net),
        "Tax": 0,
        "Total": D(net),
        "Entries": entries,
        "Payments": [{"TenderId": 1, "Amount": D(net)}] if payments is None else payments,
    } | more


DAY = [
    order(
        1,
        "01T17:00",
        "14",
        "11",
        [
            line(
                10,
                "10",
                ItemNetSales=D(7),
                Description='=HYPERLINK("x")\x1b[2J\x9b',
                Discounts=[{"Amount": 2}],
                Promotions=[{"Amount": 1}],
                Taxes=[{"Amount": D("0.904")}],
                Modifiers=[{"ItemGrossSales": 1, "ItemNetSales": 1, "GrossSales": 99}],
            ),
            line(11, "5", IsVoided=True, Taxes=[{"Amount": 1}]),
            line(11, "5", IsDeleted=True),
            line(11, "5", IsCleared=True),
        ],
        [
            {"TenderId": 2, "Amount": D("13.90"), "TipAmount": 2, "BusinessDate": "2025-11-02"},
            {"TenderId": 2, "Amount": 50, "TipAmount": 9, "IsDeleted": True},
        ],
        Discounts=[{"Amount": 2}],
        Promotions=[{"Amount": 1}],
        Surcharges=[{"Amount": 3}],
        Taxes=[{"Amount": D("0.90")}],
        Tax=D("0.90"),
        Total=D("11.90"),
    ),
    # The clocks go back at 07:00 UTC, so these two are both at half past one.
    order(2, "02T06:30", "-4", "-4", [line(12, "-4")], IsRefund=True),
    order(
        3, "02T07:30", "0", "0", [line(11, "5", IsVoided=True)], Count=0, Discounts=[{"Amount": 5}]
    ),
    order(4, "02T08:30", "0", "0", [{"$type": "OrderGiftCard", "Price": 25}], Total=D(25)),
    order(5, "02T08:40", "8", "8", [line(13, "8")], [], IsClosed=False),
    # A combo whose parent and component both carry the price.
    order(6, "02T08:50", "6", "6", [line(14, "6"), line(15, "6", CompositeOrderItemId=14)]),
]


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("sales"))
    project.configure(tables={"tenants.s1": {"time_zone": "America/Chicago"}}, export=False)
    project.put("s1.json", DAY)
    project.put("s1.json", [], D2)
    project.put("zeroed.json", [order(7, "01T17:00", "9", "0", [line(16, "9")])])
    project.put("zoneless.json", orders(count=400))
    project.warnings = project.cli("run").err
    return project


def test_daily_sales(sales):
    assert sales.sql("""
        select transactions, gross_sales, discounts, promotions, net_sales, tax, surcharges, tips,
            refunds, gift_cards_sold, open_orders, open_net_sales
        from presentation.daily_sales where tenant_id = 's1' order by business_date
    """) == [(4, 16, 2, 1, 13, D("0.90"), 3, 2, -4, 25, 1, 8), (0,) * 12]


def test_hours_are_on_the_stores_clock_or_null(sales):
    hours = "select local_date, local_hour, transactions, net_sales from presentation.hourly_sales"
    assert sales.sql(f"{hours} where tenant_id = 's1' order by 1, 2") == [
        (D1, 12, 1, 11),
        (D2, 1, 1, -4),
        (D2, 2, 2, 6),
    ]
    [(day, hour, _, net)] = sales.sql(f"{hours} where tenant_id = 'zoneless'")
    assert (day, hour, net) == (None, None, sales.daily_sales()["zoneless", D1])


def test_item_sales_count_live_lines_of_closed_orders(sales):
    assert sales.sql("""
        select item_id, quantity, gross_sales, net_sales from presentation.item_sales
        where tenant_id = 's1' order by 1
    """) == [(10, 1, 11, 8), (12, -1, -4, -4), (14, 1, 6, 6), (15, 1, 6, 6)]


def test_tender_sales_carry_both_dates(sales):
    assert sales.sql("""
        select business_date, payment_business_date, payments, amount, tips
        from presentation.tender_sales where tenant_id = 's1' and tender_id = 2
    """) == [(D1, date(2025, 11, 2), 1, D("13.90"), 2)]


def test_no_view_has_guest_or_card_data(sales):
    views = sales.sql(
        "select table_name from information_schema.tables where table_schema = 'presentation'"
    )
    assert len(views) == 11
    for (view,) in views:
        shown = str(sales.sql(f"from presentation.{view}"))
        assert not [
            text for text in ("Guest ", "SAMPLE", "Sauce on", "LOYALTY", "****") if text in shown
        ]


def test_only_the_doubly_priced_combo_and_the_zeroed_order_fail_to_reconcile(sales):
    variances = "select tenant_id, order_id, check_name, difference from audit.reconciliation"
    assert sorted(sales.sql(variances)) == [
        ("s1", 6, "gross_sales", -6),
        ("zeroed", 7, "net_sales", -9),
    ]
    assert "audit.reconciliation" in sales.warnings


def test_csv_text_cannot_become_a_formula_or_drive_a_terminal(sales, tmp_path):
    sales.cli(
        "export", "--model", "item_sales", "--to-url", tmp_path, "--format", "csv", "--tenant", "s1"
    )
    with (tmp_path / "item_sales.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert rows[0]["description"] == '\'=HYPERLINK("x")\ufffd[2J\ufffd'
    assert rows[1]["net_sales"] == "-4.000000"
