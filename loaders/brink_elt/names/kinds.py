"""What can have a name, and how a name is written down."""

import re

ITEM, EMPLOYEE = "item", "employee"
KINDS = (
    ITEM,
    "tender",
    "destination",
    "discount",
    "promotion",
    "tax",
    "surcharge",
    "void_reason",
    "day_part",
    EMPLOYEE,
)
API, FILE = "api", "file"
NAME_BYTES = 1024


def tidy(text: str) -> str:
    """One line with single spaces, and no character that a warehouse or a terminal would trip on."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", re.sub("[\u200b\ufeff]", "", text)).strip()
