"""Where the dbt project's files are, in a wheel or in a checkout."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parent
_BUNDLED = _PACKAGE / "_dbt"

ROOT = _BUNDLED if _BUNDLED.is_dir() else _PACKAGE.parents[1]
MODELS = ROOT / "dbt_project"
NIGHTLY = "dbt build --select tag:nightly"


@cache
def tables(layer: str) -> list[str]:
    """A layer's table names. The views drop the prefix that keeps their model names unique."""
    names = sorted(path.stem for path in (MODELS / layer).glob("*.sql"))
    if layer == "staging":
        return names
    return [name.removeprefix("brink_") for name in names if name != "base_brink__published"]


def seeds() -> list[str]:
    return [path.stem for path in (ROOT / "seeds").glob("*.csv")]


def fingerprint(variables: str) -> str:
    """A hash of all that dbt reads: the project's files, and these vars."""
    digest = hashlib.sha256(variables.encode())
    folders = (MODELS, ROOT / "macros", ROOT / "seeds", ROOT / "tests" / "dbt")
    for path in sorted([ROOT / "dbt_project.yml", *(p for f in folders for p in f.rglob("*.*"))]):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:32]


@cache
def columns(table: str) -> list[dict[str, Any]]:
    """A staging table's columns, as its contract declares them."""
    import yaml

    text = (MODELS / "staging" / f"{table}.yml").read_bytes()
    return list(
        yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))["models"][0]["columns"]
    )
