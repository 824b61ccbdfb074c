"""The ways in which a store's orders change from one extract to the next."""

from datetime import datetime, timedelta

from .spellings import rewrite


def later(order, minutes=5, **changes):
    """The order as it is after an edit at the till. Negative minutes give an earlier version."""
    moment = datetime.fromisoformat(order["ModifiedTime"]["DateTime"]) + timedelta(minutes=minutes)
    modified = {"DateTime": f"{moment:%Y-%m-%dT%H:%M:%S.%f}Z", "OffsetMinutes": 0}
    return order | {"ModifiedTime": modified} | changes


def moved(order, day, minutes=5):
    return later(order, minutes, BusinessDate=f"{day}T00:00:00")


def midday(found, count=4):
    """An extract from before the last orders were closed."""
    still_open = {"IsClosed": False, "ClosedTime": None, "Payments": []}
    return found[:-count] + [later(order, -1, **still_open) for order in found[-count:]]


def without(found, *members):
    return [
        {name: value for name, value in order.items() if name not in members} for order in found
    ]


def base_class_lines(found):
    """What a serializer writes if it knows only OrderEntry's own members."""
    kept = ("DayPartId", "Description", "Id", "ItemId", "Price", "Promotions")
    return [
        order | {"Entries": [{name: line[name] for name in kept} for line in order["Entries"]]}
        for order in rewrite(found)
    ]
