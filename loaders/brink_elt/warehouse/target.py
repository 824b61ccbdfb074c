"""Which warehouse to use, from the variables that the shipped dbt profile reads too."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import SettingsError

_REDSHIFT = "BRINK_ELT_REDSHIFT_"
_PASSWORD = "DBT_ENV_SECRET_REDSHIFT_PASSWORD"
_ROLE = r"arn:aws[a-z-]*:iam::\d{12}:role/[\w+=.@/-]+"


@dataclass(frozen=True)
class DuckDBTarget:
    path: Path

    @property
    def is_absent(self) -> bool:
        """Connecting would create the file. `Path.exists` also denies one that is out of reach."""
        try:
            self.path.stat()
        except FileNotFoundError, NotADirectoryError:
            return True
        return False

    @property
    def memory(self) -> str:
        """DuckDB spills past this. Its own default, most of the machine, is more than it needs."""
        return os.environ.get("BRINK_ELT_DUCKDB_MEMORY") or f"{max(os.cpu_count() or 2, 2) * 500}MB"

    def dbt_environment(self) -> dict[str, str]:
        return {
            "BRINK_ELT_TARGET": "duckdb",
            "BRINK_ELT_DUCKDB_PATH": str(self.path),
            "BRINK_ELT_DUCKDB_MEMORY": self.memory,
            "BRINK_ELT_REDSHIFT_READERS": "",
        }


@dataclass(frozen=True)
class RedshiftTarget:
    host: str
    port: int
    database: str
    method: str
    user: str | None
    cluster_id: str | None
    workgroup: str | None
    region: str | None
    copy_role: str
    bucket_region: str | None
    kms_key: str | None
    password: str | None = field(repr=False)
    is_absent = False

    @property
    def is_serverless(self) -> bool:
        return self.workgroup is not None or "serverless" in self.host

    def dbt_environment(self) -> dict[str, str]:
        return {"BRINK_ELT_TARGET": "redshift"}


Target = DuckDBTarget | RedshiftTarget


def target_from_environment() -> Target:
    name = os.environ.get("BRINK_ELT_TARGET") or "duckdb"
    if name == "duckdb":
        return DuckDBTarget(
            Path(os.environ.get("BRINK_ELT_DUCKDB_PATH") or "brink.duckdb").resolve()
        )
    if name != "redshift":
        raise SettingsError(f"BRINK_ELT_TARGET is {name!r}; set it to duckdb or redshift.")
    method = _optional("METHOD", "database|iam|iam_role") or "database"
    target = RedshiftTarget(
        host=_required("HOST"),
        port=int(_optional("PORT", r"[0-9]{1,5}") or 5439),
        database=_required("DATABASE"),
        method=method,
        user=None if method == "iam_role" else _required("USER"),
        cluster_id=_optional("CLUSTER_ID"),
        workgroup=_optional("WORKGROUP"),
        region=_optional("REGION"),
        copy_role=_optional("COPY_ROLE", f"default|{_ROLE}(,{_ROLE})*") or "default",
        bucket_region=_optional("BUCKET_REGION", "[a-z0-9-]+"),
        kms_key=_optional("KMS_KEY", r"[\w:/-]+"),
        password=os.environ.get(_PASSWORD) or None,
    )
    if method == "database" and target.password is None:
        raise SettingsError(f"Set {_PASSWORD}, or {_REDSHIFT}METHOD to iam or iam_role.")
    if method != "database" and not (target.cluster_id or target.is_serverless):
        raise SettingsError(f"IAM sign-in needs {_REDSHIFT}CLUSTER_ID or {_REDSHIFT}WORKGROUP.")
    if method == "iam" and target.is_serverless:
        raise SettingsError(
            f"Serverless chooses the database user itself. Set {_REDSHIFT}METHOD to iam_role."
        )
    return target


def _optional(name: str, pattern: str = ".+") -> str | None:
    value = os.environ.get(_REDSHIFT + name) or None
    if value is not None and not re.fullmatch(pattern, value):
        raise SettingsError(f"{_REDSHIFT}{name} must match {pattern}.")
    return value


def _required(name: str) -> str:
    value = _optional(name)
    if value is None:
        raise SettingsError(f"The redshift target needs {_REDSHIFT}{name}.")
    return value
