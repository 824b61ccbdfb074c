"""Names for every id that the generator uses."""

import csv
from pathlib import Path

from .orders import COMBO, MENU, TAX_RATES

_CATEGORIES = ["Sandwiches"] * 3 + ["Tacos", "Salads", "Sides", "Sandwiches", "Drinks", "Drinks"]
_NAMES = {
    "tender": {1: "Cash", 2: "Card"},
    "destination": {674907: "Eat in", 674908: "Drive-through", 674909: "Delivery"},
    "discount": {7001: "Dollar off"},
    "promotion": {8001: "Free extra"},
    "tax": dict(zip(TAX_RATES, ("State", "City"), strict=True)),
    "surcharge": {12: "Delivery fee"},
    "void_reason": dict(enumerate(("Wrong item", "Guest left", "Out of stock", "Training"), 1)),
    "day_part": {1: "Lunch", 2: "Dinner"},
    "employee": {number: f"Cashier {number}" for number in range(1, 41)},
}


def write_names(path: Path) -> None:
    items = zip([*MENU, COMBO], [*_CATEGORIES, "Combos"], strict=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(("kind", "id", "name", "category"))
        rows.writerows(("item", *item[:2], category) for item, category in items)
        rows.writerows((kind, *pair, "") for kind, own in _NAMES.items() for pair in own.items())
