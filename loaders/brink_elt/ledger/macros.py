"""The SQL that is kept as Jinja macros: this folder's own, and what it shares with dbt."""

import re
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ..project import ROOT
from ..warehouse import Warehouse


@cache
def macros() -> Any:
    """As in dbt, one macro calls another through `brink`."""
    import jinja2

    files = [*(ROOT / "macros" / "landing").glob("*.sql"), *Path(__file__).parent.glob("*.sql")]
    brink = SimpleNamespace()
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    text = "".join(file.read_text("utf-8") for file in files)
    vars(brink).update(vars(environment.from_string(text, {"brink": brink}).module))
    return brink


def run(warehouse: Warehouse, script: str) -> None:
    """Each statement ends its line with a semicolon. One inside a value is never at a line's end."""
    for statement in re.split(r";$", script, flags=re.MULTILINE):
        if statement.strip():
            warehouse.query(statement)
