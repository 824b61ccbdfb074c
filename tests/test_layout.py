"""The loader keeps its shape: who may import whom, and where the ledger is touched."""

import ast
import re

import pytest

from support.project import REPOSITORY

PACKAGE = REPOSITORY / "loaders" / "brink_elt"
MODULES = {str(path.relative_to(PACKAGE)): path.read_text() for path in PACKAGE.rglob("*.py")}

SHARED = {"errors", "locks", "parallel", "progress", "project", "result", "selection", "settings"}
BOTTOM = SHARED | {"reader", "storage", "warehouse", "samples"}
STEP = BOTTOM | {"ledger", "session"}
STEPS = {"sources", "snapshot", "land", "names", "build", "export"}
MAY_IMPORT = {
    **dict.fromkeys(SHARED, SHARED),
    **dict.fromkeys(BOTTOM - SHARED, BOTTOM),
    **dict.fromkeys(("ledger", "sources"), BOTTOM),
    **dict.fromkeys(("session", "land", "build", "export"), STEP),
    **dict.fromkeys(("snapshot", "names"), STEP | {"sources"}),
    "pipeline": STEP | STEPS | {"operations"},
    "operations": STEP | STEPS | {"pipeline"},
    "api": STEP | STEPS | {"pipeline", "operations"},
    "cli": SHARED | {"api", "samples"},
    "__main__": {"cli"},
    "__init__": set(),
}


def imported(name, text):
    """The loader's own folders and top-level modules that this module imports."""
    package = ["brink_elt", *name.split("/")[:-1]]
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None)
            start = package[: len(package) - level + 1] if level else []
            for alias in node.names:
                path = ".".join(filter(None, (*start, module, alias.name))).split(".")
                if path[0] == "brink_elt" and path[1:]:
                    yield path[1]


def test_each_part_imports_only_what_lies_below_it():
    breaches = {
        (name, other)
        for name, text in MODULES.items()
        for part in [re.split("[/.]", name)[0]]
        for other in imported(name, text)
        if other != part and other not in MAY_IMPORT[part]
    }
    assert breaches == set()


@pytest.mark.parametrize(
    ("pattern", "home"),
    [
        (r"ledger\.(table\(|ours\b|warehouse\.query\()|\bbrink_(days|batches|files)\b", "ledger/"),
        (
            r"(?<![.\w])Day\([^)]|_replace\([^()]*\b(state|refusal|decision)=",
            "ledger/(life|records).py",
        ),
    ],
    ids=["SQL on the ledger", "a day's state"],
)
def test_it_is_written_in_one_place(pattern, home):
    found = {name for name, text in MODULES.items() if re.search(pattern, text)}
    assert found
    assert {name for name in found if not re.match(f"{home}|cli/options.py", name)} == set()
