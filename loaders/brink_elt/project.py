"""Where the dbt project's files are, in a wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_BUNDLED = _PACKAGE / "_dbt"

ROOT = _BUNDLED if _BUNDLED.is_dir() else _PACKAGE.parents[1]
