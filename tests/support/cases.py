"""Orders with the values that break loaders, for every warehouse to agree on."""

from decimal import Decimal

from .project import D1, orders


def awkward_day(tenant="s1", day=D1):
    found = orders(tenant, day, 14)
    order = found[10]
    order.update(
        Id=2**63 - 1,
        Total=Decimal("123456789012.123456"),
        Rounding=Decimal("-0.0000005"),
        Subtotal=Decimal("1.0000004999999999999999999"),
        DisplayTax=Decimal("2.3333335000000000000000000001"),
        Name="007",
        TaxExemptId="",
        OrderAdditionalDetails=" a \"q\" \\n 'x' %s {{ y }} $1; -- 🌮  é|\t\r\n: 1.50 "
        + "€" * 21_000,
        ClosedTime={"DateTime": "2024-10-06T23:59:59.9999999Z", "OffsetMinutes": -300},
        FirstSendTime={"DateTime": "0001-01-01T00:00:00Z", "OffsetMinutes": 0},
        PickupTime="2025-11-01T12:30:00.1234567",
    )
    order["Entries"][0]["Description"] = "n" * 257
    order["Entries"][0]["Note"] = "true"
    payment = found[0]["Payments"][0]
    payment["CardNumber"] = "4111-1111-1111-1234"
    payment["AdditionalData"].append({"Name": "VaultToken", "Value": "SAMPLETOKEN-in-a-pair"})
    found.append({"Id": 7, "IsClosed": False})
    return found
