"""Generate a store's day of wire-shaped orders whose totals add up."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from itertools import count
from random import Random
from typing import Any

Row = dict[str, Any]

ZERO = Decimal("0.00")
CENT = Decimal("0.01")
TAX_RATES = {640220900: Decimal("0.0625"), 640220901: Decimal("0.02")}
MENU = [
    (640000001, "Cheeseburger", Decimal("8.49")),
    (640000002, "Chicken Sandwich", Decimal("7.99")),
    (640000003, "Jalapeño Melt", Decimal("9.25")),
    (640000004, "Taco 🌮", Decimal("3.75")),
    (640000005, "Cobb Salad", Decimal("10.50")),
    (640000006, "Fries & Dip", Decimal("3.70")),
    (640000007, 'Footlong 12"', Decimal("11.00")),
    (640000008, "Lemonade", Decimal("2.89")),
    (640000009, "Vanilla Shake", Decimal("4.95")),
]
COMBO = (640000050, "Burger Combo", Decimal("12.99"))
EXTRAS = [
    (640000101, ZERO),
    (640000102, ZERO),
    (640000103, Decimal("0.50")),
    (640000104, CENT * 125),
]
# The first orders of a day are one of each, so that even a short day reaches all 18 tables.
FEATURES = {
    "discount": 0.08,
    "promotion": 0.06,
    "void": 0.06,
    "surcharge": 0.09,
    "combo": 0.15,
    "gift_card": 0.02,
    "deposit": 0.01,
    "refund": 0.02,
    "open": 0.01,
    "deep": 0.002,
}


def generate_day(tenant_id: str, day: date, orders: int, seed: int = 0) -> list[Row]:
    """Order ids lie above 2^53 and depend on the day alone, so that stores share them."""
    random = Random(f"{seed}/{tenant_id}/{day}")
    forced = list(FEATURES)
    return [
        _Ticket(
            random,
            day,
            {forced[number]}
            if number < len(forced)
            else {name for name, chance in FEATURES.items() if random.random() < chance},
        ).order(number)
        for number in range(orders)
    ]


class _Ticket:
    """One order as it is rung up."""

    def __init__(self, random: Random, day: date, features: set[str]) -> None:
        self.random = random
        self.day = day
        self.features = {"refund"} if "refund" in features else features
        self.sign = -1 if "refund" in features else 1
        self.ids = count(1)
        self.employee = random.randint(1, 40)
        # 10:00 to 23:00 in the central United States, so that the UTC date is often the next one.
        self.opened = datetime.combine(day, time(15)) + timedelta(seconds=random.random() * 46_800)

    def order(self, number: int) -> Row:
        random, features = self.random, self.features
        items = [self._item(*random.choice(MENU)) for _ in range(random.randint(1, 5))]
        if "combo" in features:
            items.append(combo := self._item(*COMBO))
            items += [self._item(*MENU[i][:2], ZERO, combo["Id"]) for i in (0, 5, 7)]
        if "deep" in features:
            items[0]["Modifiers"] = [self._modifier(levels=8)]
        discounts = [self._discount(items[0])] if "discount" in features else []
        promotions = [self._promotion(items[0])] if "promotion" in features else []
        surcharges = [self._surcharge()] if "surcharge" in features else []
        lines = [line for item in items for line in _with_modifiers(item)]
        for line in reversed(lines):
            self._total(line)
        gross = sum(
            (x["ItemGrossSales"] for x in lines), sum(s["Amount"] for s in surcharges) + ZERO
        )
        net = gross - sum(reduction["Amount"] for reduction in discounts + promotions)
        taxes = _order_taxes([tax for line in lines + surcharges for tax in line["Taxes"]])
        tax = sum((row["Amount"] for row in taxes), ZERO)
        total = net + tax
        if "void" in features:
            items.append(self._voided())
        if "gift_card" in features:
            items.append(card := self._entry("OrderGiftCard", 640000900, "Gift Card", CENT * 2500))
            total += card["Price"]
        deposits = [self._deposit(min(total, CENT * 2000))] if "deposit" in features else []
        due = total - sum(deposit["Amount"] for deposit in deposits)
        is_closed = "open" not in features
        modified = self._instant(random.uniform(60, 900))
        order_id = 2**53 + 1 + self.day.toordinal() * 1_000_000 + number * 2
        return {
            "BusinessDate": f"{self.day}T00:00:00",
            "ClosedTime": dict(modified) if is_closed else None,
            "Count": 1,
            "CustomerId": self._sometimes(f"00000000-0000-4000-8000-{random.getrandbits(48):012x}"),
            "CustomerMaskedAccountNumber": self._sometimes(f"******{random.randrange(10_000):04}"),
            "Deposits": deposits,
            "DestinationId": random.choice((674907, 674908, 674909)),
            "Discounts": discounts,
            "DisplaySubtotal": net,
            "DisplayTax": tax,
            "EmployeeId": self.employee,
            "Entries": items,
            "FirstSendTime": self._instant(45),
            "GrossSales": gross,
            "GuestCount": (guests := random.randint(1, 4)),
            "GuestCountFractional": Decimal(guests),
            "Id": order_id,
            "IdEncoded": f"{order_id:X}",
            "IdNoLocation": order_id % 2**31,
            "IsClosed": is_closed,
            "IsFutureOrder": bool(deposits),
            "IsRefund": self.sign < 0,
            "IsTaxExempt": False,
            "ModifiedTime": modified,
            "Name": self._sometimes(f"Guest {number}"),
            "NetSales": net,
            "Number": 100 + number % 30_000,
            "OpenedTime": self._instant(0),
            "OrderAdditionalDetails": self._sometimes("Curbside, bay 3"),
            "Payments": [self._payment(due)] if is_closed else [],
            "PickupTime": f"{self.day}T12:30:00" if deposits else None,
            "Promotions": promotions,
            "RefundReasonId": 3 if self.sign < 0 else 0,
            "Rounding": ZERO,
            "SectionId": self._sometimes(2),
            "Subtotal": net,
            "Surcharges": surcharges,
            "Tax": tax,
            "TaxExemptId": None,
            "Taxes": taxes,
            "TerminalId": random.randint(1, 4),
            "TillNumber": 1,
            "Total": total,
        }

    def _sometimes(self, value: Any) -> Any:
        return value if self.random.random() < 0.1 else None

    def _instant(self, seconds_after_opening: float) -> Row:
        moment = self.opened + timedelta(seconds=seconds_after_opening)
        seventh_digit = self.random.randrange(10)
        return {"DateTime": f"{moment:%Y-%m-%dT%H:%M:%S.%f}{seventh_digit}Z", "OffsetMinutes": 0}

    def _entry(self, subtype: str, item_id: int, description: str, price: Decimal) -> Row:
        return {
            "$type": subtype,
            "DayPartId": 1 if 15 <= self.opened.hour < 21 else 2,
            "Description": description,
            "Id": next(self.ids),
            "ItemId": item_id,
            "Price": price,
            "Promotions": [],
        }

    def _item(self, item_id: int, name: str, price: Decimal, combo: int | None = None) -> Row:
        price = price * self.sign + ZERO
        return self._entry("OrderItem", item_id, name, price) | {
            "CompositeOrderItemId": combo,
            "Denominator": 1,
            "DestinationId": None,
            "Discounts": [],
            "DisplayPrice": price,
            "GrossSales": price,
            "IsCleared": False,
            "IsDeleted": False,
            "IsVoided": False,
            "ItemGrossSales": price,
            "ItemNetSales": price,
            "Modifiers": [
                self._modifier(levels=self.random.choice((1, 1, 1, 2)))
                for _ in range(self.random.choice((0, 0, 1, 1, 3)))
            ],
            "NetSales": price,
            "Note": self._sometimes("Sauce on the side"),
            "SplitItemId": 0,
            "Taxes": [],
            "Void": None,
        }

    def _modifier(self, levels: int) -> Row:
        item_id, price = self.random.choice(EXTRAS)
        price = price * self.sign + ZERO
        return {
            "DisplayPrice": price,
            "GrossSales": price,
            "Id": next(self.ids),
            "ItemGrossSales": price,
            "ItemId": item_id,
            "ItemNetSales": price,
            "ModifierCodeId": self.random.randint(1, 5),
            "ModifierGroupId": self.random.randint(30, 34),
            "Modifiers": [self._modifier(levels - 1)] if levels > 1 else [],
            "NetSales": price,
            "Price": price,
            "Promotions": [],
            "Taxes": [],
        }

    def _total(self, line: Row) -> None:
        """Roll a line's finished modifiers up into it, and tax it."""
        for own, rolled_up in (("ItemGrossSales", "GrossSales"), ("ItemNetSales", "NetSales")):
            line[rolled_up] = line[own] + sum(child[rolled_up] for child in line["Modifiers"])
        line["Taxes"] = self._taxes(line["ItemNetSales"])

    def _taxes(self, amount: Decimal) -> list[Row]:
        rates = list(TAX_RATES.items())[: 2 if abs(amount) > 8 else 1] if amount else []
        return [
            {"Amount": amount * rate, "Id": next(self.ids), "IsInclusive": False, "TaxId": tax_id}
            for tax_id, rate in rates
        ]

    def _voided(self) -> Row:
        return self._item(*self.random.choice(MENU)) | {
            "IsVoided": True,
            "Void": {
                "ApproverEmployeeId": 1,
                "EmployeeId": self.employee,
                "Time": self._instant(30),
                "VoidReasonId": self.random.randint(1, 4),
            },
        }

    def _discount(self, item: Row) -> Row:
        amount = Decimal("1.00")
        item["Discounts"].append({"Amount": amount, "Id": next(self.ids), "OrderDiscountId": 1})
        item["ItemNetSales"] -= amount
        return {
            "Amount": amount,
            "ApproverEmployeeId": self._sometimes(1),
            "DiscountId": 7001,
            "EmployeeId": self.employee,
            "ExternalLoyaltyAccount": self._sometimes("LOYALTY-0042"),
            "Id": 1,
            "LoyaltyRewardId": self._sometimes(12),
            "Name": "Dollar off",
            "Source": 0,
        }

    def _promotion(self, item: Row) -> Row:
        extra = self._modifier(levels=1)
        item["Modifiers"].append(extra)
        shares = [(item, Decimal("0.75")), (extra, extra["Price"])]
        for line, amount in shares:
            line["Promotions"].append(
                {"Amount": amount, "Id": next(self.ids), "OrderPromotionId": 1}
            )
            line["ItemNetSales"] -= amount
        return {
            "Amount": sum(amount for _, amount in shares),
            "ApproverEmployeeId": None,
            "EmployeeId": self.employee,
            "Id": 1,
            "Name": self.random.choice(("Free extra", None)),
            "PromotionId": 8001,
        }

    def _surcharge(self) -> Row:
        return {
            "Amount": (amount := Decimal("2.99")),
            "ApproverEmployeeId": None,
            "EmployeeId": None,
            "Id": 1,
            "IsSystemApplied": True,
            "Name": "Delivery",
            "SurchargeId": 12,
            "Taxes": self._taxes(amount),
        }

    def _deposit(self, amount: Decimal) -> Row:
        return {
            "Amount": amount,
            "BusinessDate": f"{self.day - timedelta(days=2)}T00:00:00",
            "EmployeeId": self.employee,
            "Id": 1,
            "IsApplied": True,
            "IsDeleted": False,
            "IsReversal": False,
            "OriginalOrderDepositId": None,
            "PaymentId": 9,
            "TenderId": 2,
        }

    def _payment(self, due: Decimal) -> Row:
        random = self.random
        by_card = "discount" in self.features or random.random() < 0.7
        tip = CENT * random.choice((0, 0, 100, 200)) if by_card and due > 0 else ZERO
        transaction = {
            "AuthorizationCode": f"{random.randrange(10**6):06}",
            "CardToken": f"SAMPLETOKEN{random.getrandbits(32):08X}",
            "ClientTransactionIdentifier": f"{random.getrandbits(48):012x}",
            "Result": "Approved",
        }
        taken = {"EmployeeId": self.employee, "Id": 1}
        return {
            "AdditionalData": [{"Name": "EntryMode", "Value": "Chip"}] if by_card else [],
            "Amount": due + tip,
            "BusinessDate": f"{self.day}T00:00:00",
            "CardHolderName": "SAMPLE/CARD" if by_card else None,
            "CardNumber": f"{random.randrange(10_000):04}" if by_card else None,
            "Change": ZERO if by_card or due < 0 else due.to_integral_value("ROUND_CEILING") - due,
            "CreditCardTransactionInformation": transaction if by_card else None,
            "Details": [
                {"Amount": due + tip, **taken, "TillNumber": 1, "TipAmount": tip, "Type": 0}
            ],
            **taken,
            "IsDeleted": False,
            "MerchantAccountType": 1 if by_card else None,
            "TenderId": 2 if by_card else 1,
            "TillNumber": 1,
            "TipAmount": tip,
        }


def _with_modifiers(line: Row) -> Iterator[Row]:
    yield line
    for modifier in line["Modifiers"]:
        yield from _with_modifiers(modifier)


def _order_taxes(line_taxes: list[Row]) -> list[Row]:
    totals: dict[int, Decimal] = {}
    for tax in line_taxes:
        totals[tax["TaxId"]] = totals.get(tax["TaxId"], ZERO) + tax["Amount"]
    return [
        {"Amount": amount.quantize(CENT, ROUND_HALF_UP), "Id": number, "TaxId": tax_id}
        for number, (tax_id, amount) in enumerate(totals.items(), 1)
    ]
