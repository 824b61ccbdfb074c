"""Seeded sample stores for the demo, the tests and the benchmarks. All values are made up."""

from .files import to_json, to_xml, write_fleet
from .names import write_names
from .orders import generate_day

__all__ = ["generate_day", "to_json", "to_xml", "write_fleet", "write_names"]
