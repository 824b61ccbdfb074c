"""A stand-in for Redshift: it parses each statement as Redshift SQL and runs it on DuckDB.

It knows only what the product sends, and imitates the traps in Redshift's documentation.
"""

from .server import StandIn

__all__ = ["StandIn"]
