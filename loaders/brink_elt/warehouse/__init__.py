"""The warehouses behind one interface."""

from .base import CLEANED, Incoming, Manifest, Scratch, Warehouse
from .target import DuckDBTarget, RedshiftTarget, Target, target_from_environment

__all__ = [
    "CLEANED",
    "DuckDBTarget",
    "Incoming",
    "Manifest",
    "RedshiftTarget",
    "Scratch",
    "Target",
    "Warehouse",
    "connect",
    "target_from_environment",
]


def connect(target: Target) -> Warehouse:
    """The connection opens on first use."""
    if isinstance(target, RedshiftTarget):
        from .redshift import Redshift

        return Redshift(target)
    from .duck import DuckDB

    return DuckDB(target)
