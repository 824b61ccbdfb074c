"""A project whose source is the stand-in for Brink's API."""

import gzip
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from .brink_server import BrinkServer
from .project import figures

# A zone in which it is about noon, so that no business date ends during a test.
_NOW = datetime.now(UTC)
ZONE = f"Etc/GMT{_NOW.hour - 12:+}"
TODAY = _NOW.date()


def ago(days):
    return TODAY - timedelta(days=days)


class Api(BrinkServer):
    def __init__(self, project, tenants):
        super().__init__(tenants)
        self.project = project
        project.environment |= self.environment
        self.configure()

    def configure(self, *others, source=None, tenants=None, **settings):
        stores = {
            name: {"location_token_env": self.variable(name)} for name in self.location_tokens
        }
        tables = {f"tenants.{n}": own | (tenants or {}).get(n, {}) for n, own in stores.items()}
        own = {"tenant_pattern": None} | self.source | (source or {})
        self.project.configure(own, *others, tables=tables, **{"time_zone": ZONE} | settings)

    def asked(self, tenant="s1"):
        """How many days ago each date was that this store has been asked for, since the last look."""
        calls = [c for c in self.calls if c.operation == "GetOrders" and c.tenant == tenant]
        self.calls[:] = [call for call in self.calls if call not in calls]
        return [(TODAY - call.day).days for call in calls]

    def expected(self, days_ago, tenants=None):
        keys = [(name, ago(n)) for name in tenants or self.location_tokens for n in days_ago]
        return {key: figures(self.orders(*key)) for key in keys}

    def on(self, operation, reply, tenant="s1", days_ago=None):
        """Send this reply to the matching calls."""
        self.before = lambda call: (
            (call.operation, call.tenant) == (operation, tenant)
            and (days_ago is None or call.day == ago(days_ago))
            and reply
        )

    def behave(self):
        self.before = lambda call: None


@contextmanager
def serving(project, *tenants):
    with Api(project, tenants) as server:
        yield server
    assert server.violations == []


def everything_written(project):
    """Every file in the project, unpacked. DuckDB compresses its own, so its rows are added."""
    files = [p for p in project.root.rglob("*") if p.is_file() and p.suffix != ".csv"]
    found = [
        gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files
    ]
    tables = project.sql("select table_name from duckdb_tables() where schema_name = 'landing'")
    rows = [project.sql(f"select cast(t as varchar) from landing.{t} as t") for (t,) in tables]
    return b"\n".join(found).decode(errors="replace") + str(rows)
