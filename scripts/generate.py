"""Write what follows from the field catalog: the contracts' member columns, and DuckDB's struct.

`make generate` runs this. With --check it changes nothing, and fails if a file is out of date.
"""

import csv
import json
import re
import sys
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[1]
Member = dict[str, str]

_COLUMNS = re.compile(r"(?<=`make generate`:\n).*(?=^ +# End of the generated)", re.S | re.M)
_TYPES = {"decimal": "decimal(18,6)", "instant": "timestamp"}
_PARSED_TYPES: dict[str, Any] = {
    "date": "timestamp",
    "decimal": _TYPES["decimal"],
    "instant": {"DateTime": "timestamp", "OffsetMinutes": "integer"},
    "text": "varchar",
}
_SHAPE = """\
{{# The members of each kind of row, with their types on DuckDB. `make generate` writes this file. #}}
{{% macro row_shapes() %}}
    {{% do return({{
{rows}
    }}) %}}
{{% endmacro %}}
"""


def row_shapes(members: dict[str, list[Member]]) -> str:
    """A member that holds rows has their kind, in a list if it is one. Secrets are never parsed."""

    def shape(member: Member) -> Any:
        if member["child"]:
            return [member["child"]] if member["kind"] == "list" else member["child"]
        return _PARSED_TYPES.get(member["kind"], member["kind"])

    lines = []
    for row, own in members.items():
        parsed = (member for member in own if member["sensitivity"] != "secret")
        pairs = (f'            "{one["member"]}": {json.dumps(shape(one))},' for one in parsed)
        lines += [f'        "{row}": {{', *pairs, "        },"]
    return _SHAPE.format(rows="\n".join(lines))


def columns(member: Member) -> list[dict[str, Any]]:
    name, kind = member["column_name"], member["kind"]
    data_type = f"varchar({member['max_bytes']})" if kind == "text" else _TYPES.get(kind, kind)
    found: list[dict[str, Any]] = [
        {"name": name, "data_type": data_type, "description": member["description"]}
    ]
    if member["sensitivity"]:
        found[0]["config"] = {"tags": [member["sensitivity"].removesuffix("_number")]}
    if member["member"] == "$type":
        found[0]["constraints"] = [{"type": "not_null", "warn_unsupported": False}]
    if kind == "instant":
        offset = f"The offset that Brink sent with `{name}`. It may be 0 whatever the store's zone."
        found += [{"name": f"{name}_offset_minutes", "data_type": "integer", "description": offset}]
    return found


def contract(text: str, members: dict[str, list[Member]]) -> str:
    """The row's own id comes first. An object with no table gives its members to its parent's."""
    [row] = re.findall(r"^ +row: (\w+)$", text, re.M)
    own = sorted(members[row], key=lambda member: member["member"] != "Id")
    own += members["card_transaction"] if row == "order_payment" else []
    wanted = [c for m in own if m["column_name"] not in ("", "order_id") for c in columns(m)]
    lines = yaml.safe_dump(wanted, sort_keys=False, width=200).splitlines()
    return _COLUMNS.sub(lambda _: "".join(f"      {line}\n" for line in lines), text)


def main(check: bool) -> int:
    members: dict[str, list[Member]] = {}
    with (ROOT / "seeds" / "brink_field_catalog.csv").open(encoding="utf-8", newline="") as file:
        for member in csv.DictReader(file):
            members.setdefault(member["parent"], []).append(member)
    wanted = {ROOT / "macros" / "payload" / "row_shapes.sql": row_shapes(members)}
    for path in (ROOT / "dbt_project" / "staging").glob("brink_sales2_*.yml"):
        wanted[path] = contract(path.read_text("utf-8"), members)
    stale = [path for path, text in wanted.items() if path.read_text("utf-8") != text]
    for path in stale:
        print(
            path.relative_to(ROOT), "is out of date. Run `make generate`." if check else "written"
        )
        if not check:
            path.write_text(wanted[path], "utf-8")
    return int(check and bool(stale))


if __name__ == "__main__":
    sys.exit(main("--check" in sys.argv))
