"""The field catalog, and the spellings that reach each of its names."""

import csv
import re
from dataclasses import dataclass
from functools import cache, lru_cache

from ..project import ROOT

SUBTYPE = "$type"
NIL = "@nil"
TEXT = "#text"
IGNORED = "@"

_SUBTYPE_KEY = re.compile(r"\$type|__type|@(.*[:}])?type|(i|xsi):type", re.IGNORECASE)
_NIL_KEY = re.compile(r"(@|@?.*[:}])nil", re.IGNORECASE)
_IGNORED_KEY = re.compile(r"@?xmlns(:.*)?|@.*[:}].*|#comment|\$id|\?xml")


@dataclass(frozen=True)
class Member:
    """One row of the catalog."""

    name: str
    kind: str
    nillable: bool
    child: str
    element: str
    max_bytes: int
    sensitivity: str
    subtype: str
    path: str
    # True for a text that is searched for card data: any but an id or a code, which must stay exact.
    is_searched: bool


@cache
def members() -> dict[str, tuple[Member, ...]]:
    """The members of each kind of row, in wire order."""
    found: dict[str, list[Member]] = {}
    for line in _seed("brink_field_catalog"):
        found.setdefault(line["parent"], []).append(
            Member(
                name=line["member"],
                kind=line["kind"],
                nillable=line["nillable"] == "true",
                child=line["child"],
                element=line["element"],
                max_bytes=int(line["max_bytes"] or 0),
                sensitivity=line["sensitivity"],
                subtype=line["subtype"],
                path=line["path"],
                is_searched=line["kind"] == "text"
                and line["sensitivity"] not in ("secret", "card_number")
                and not line["member"].endswith(("Id", "IdEncoded", "Identifier", "Code")),
            )
        )
    return {parent: tuple(rows) for parent, rows in found.items()}


def searched_paths(row: str = "order") -> dict[str, list[str]]:
    """The steps to each text that is searched for card data, with * for the items of a list."""
    found = {member.path: [member.name] for member in members()[row] if member.is_searched}
    for member in members()[row]:
        if member.child and member.child != row:
            steps = [member.name, *["*"] * (member.kind == "list")]
            found |= {path: steps + rest for path, rest in searched_paths(member.child).items()}
    return found


@cache
def result_codes() -> dict[int, str]:
    return {int(line["result_code"]): line["meaning"] for line in _seed("brink_result_codes")}


@lru_cache(maxsize=4096)
def fold(key: str) -> str:
    """Reduce a key to what all its spellings share: no prefix, case or separators.

    A serializer's own annotations fold to SUBTYPE, NIL, TEXT or IGNORED.
    """
    if _SUBTYPE_KEY.fullmatch(key):
        return SUBTYPE
    if _NIL_KEY.fullmatch(key):
        return NIL
    if _IGNORED_KEY.fullmatch(key):
        return IGNORED
    return re.sub(r"[@_\- ]", "", local_name(key)).lower()


def local_name(key: str) -> str:
    """A key without its XML prefix or namespace."""
    return key.rpartition(":")[2].rpartition("}")[2]


def _seed(name: str) -> list[dict[str, str]]:
    with (ROOT / "seeds" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
