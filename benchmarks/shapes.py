"""A second shape of input, so that no figure rests on the sample generator's own habits."""

from decimal import Decimal
from random import Random

from brink_elt.samples import generate_day


def uneven_day(tenant, day, count):
    """19-digit ids, deep modifiers, no null or empty members, another order of keys, unknown members."""
    random = Random(f"{tenant}/{day}")

    def chain(levels):
        free = dict.fromkeys(("Price", "ItemGrossSales", "ItemNetSales"), Decimal("0.0000"))
        below = {"Modifiers": [chain(levels - 1)]} if levels > 1 else {}
        return {"Id": 900 + levels, "ItemId": random.randrange(2**31), **free, **below}

    def lean(value):
        if isinstance(value, list):
            return list(map(lean, value))
        if not isinstance(value, dict):
            return value
        return {name: lean(one) for name, one in reversed(value.items()) if one not in (None, [])}

    orders = generate_day(tenant, day, count, seed=1)
    for order in orders:
        order["Id"] += random.randrange(1, 900) * 10**16
        if random.random() < 0.3:
            order["Entries"][0]["Modifiers"].append(chain(random.randint(3, 8)))
        if random.random() < 0.2:
            order["Entries"][0]["SeatNumber"] = random.randint(1, 6)
    return lean(orders)
