"""The same scenarios on a real cluster and bucket, and the questions that only they can answer.

    BRINK_TEST_LIVE_URL=s3://bucket/scratch pytest -m live -rA

It uses the BRINK_ELT_REDSHIFT_* variables and your AWS credentials. Each test makes schemas and a
prefix of its own, and drops them afterwards.
"""

import os
import secrets
from contextlib import closing
from unittest import mock

import pytest

from brink_elt.errors import BrinkError
from brink_elt.storage import open_store
from brink_elt.warehouse import connect, target_from_environment
from support.environment import REAL_ENVIRONMENT
from support.project import D1, Project, figures, orders
from support.scenario import Scenario

pytestmark = pytest.mark.live

LAYERS = ("landing", "base", "staging", "presentation", "audit")


class LiveProject(Project):
    def __init__(self, root, url, warehouse):
        super().__init__(root)
        name = f"brink_live_{secrets.token_hex(4)}"
        self.store, self.warehouse = open_store(f"{url.rstrip('/')}/{name}"), warehouse
        self.source_url, self.workspace_url = self.store.uri("source"), self.store.uri("workspace")
        self.schemas = {layer: f"{name}_{layer}" for layer in LAYERS}
        self.environment = {"BRINK_ELT_TARGET": "redshift"}
        self.configure()

    def put_key(self, key, data):
        self.store.write(f"source/{key}", data)

    def objects(self, prefix=""):
        keys = [listed.key for listed in self.store.list(f"workspace/{prefix}")]
        return {key.removeprefix("workspace/"): self.store.read(key) for key in keys}

    def sql(self, query):
        return self.warehouse.query(query)

    def copy(self, data, table="probe", columns=""):
        """COPY these bytes with 'noshred' into a temp table of `document super`."""
        self.store.write("probe.json", data)
        extra = ", label integer default 7" if columns else ""
        self.sql(f"drop table if exists {table}")
        self.sql(f"create temp table {table} (document super{extra})")
        self.sql(
            f"copy {table} {columns} from '{self.store.uri('probe.json')}' "
            f"{self.warehouse.access()} format json 'noshred'"
        )


@pytest.fixture
def live(request, tmp_path):
    url = REAL_ENVIRONMENT.get("BRINK_TEST_LIVE_URL")
    if not url or request.config.option.markexpr != "live":
        pytest.skip("needs BRINK_TEST_LIVE_URL, credentials and `-m live`")
    quiet = {"BRINK_ELT_TARGET": "redshift", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
    with (
        mock.patch.dict(os.environ, REAL_ENVIRONMENT | quiet, clear=True),
        closing(connect(target_from_environment())) as warehouse,
    ):
        project = LiveProject(tmp_path / "live", url, warehouse)
        yield project
        project.store.delete_under("")
        for schema in project.schemas.values():
            project.sql(f"drop schema if exists {schema} cascade")


@pytest.mark.parametrize("mode", [{}, {"landing": "direct", "land_card_data": True}])
def test_the_scenario(live, tmp_path, mode):
    local = Project(tmp_path / "local")
    local.environment["BRINK_ELT_TARGET"] = "duckdb"
    scenario = Scenario(live, local, mode)
    scenario.first_load()
    scenario.nothing_new()
    scenario.replaced_days_and_an_emptied_table()
    scenario.parquet_equals_staging()
    live.cli("doctor")


def test_a_failed_copy_is_explained(live):
    live.configure(landing="direct", land_card_data=True)
    live.put("s1.json", b'{"Name": "ZZGUEST" oops')
    failed = live.cli("load", status=1)
    assert "COPY refused" in failed.err
    assert "ZZGUEST" not in failed.text


def test_a_persisted_xml_snapshot_becomes_parquet_in_s3(live, tmp_path):
    scenario = Scenario(live, Project(tmp_path / "local"), {})
    live.configure({"format": "xml"})
    live.put("s1.xml", orders())
    live.cli("snapshot")
    live.store.delete_under("source/")
    live.cli("normalize", "--tenant", "s1", "--business-date", D1)
    scenario.parquet_equals_staging(days=1)
    assert live.rows("presentation", "daily_sales", "net_sales") == [(figures(orders())[1],)]


VALUES = b'{"Id":9007199254740993,"e":1e2,"s":"123","d":"1.50","b":"true","o":{"a":1},"l":[]}'


def test_what_the_models_rely_on(live):
    live.copy(VALUES)
    assert live.sql("""
        select json_serialize(p.document."Id"), is_bigint(p.document."o"."a"),
            coalesce(json_typeof(p.document."missing"), 'null'),
            cast(json_serialize(p.document."e") as decimal(38, 20)),
            cast(p.document."d" as decimal(32, 20)) * 2
        from probe as p
    """) == [("9007199254740993", True, "null", 100, 3)]


@pytest.mark.parametrize(
    ("data", "columns", "statements"),
    [
        pytest.param(VALUES, "(document)", ["select label from probe"], id="noshred with columns"),
        pytest.param(b"[1,2]", "", ["select json_typeof(document) from probe"], id="root array"),
        pytest.param(b'\xef\xbb\xbf{"a":1}', "", ["select count(*) from probe"], id="BOM"),
        pytest.param(b'{"a":1,"a":2}', "", ["select p.document.a from probe p"], id="repeated key"),
        pytest.param(
            b'{"a":[%b0]}' % (b'"%b",' % (b"x" * 50_000) * 100),
            "",
            ["select json_size(document) from probe"],
            id="5 MB object",
        ),
        pytest.param(VALUES, "", ["select x from probe p, p.document.o as x"], id="unnest object"),
        pytest.param(
            VALUES,
            "",
            ["select i from probe p left join p.document.l as x at i on true"],
            id="left join with AT",
        ),
        pytest.param(
            VALUES,
            "",
            [
                "set enable_case_sensitive_identifier to false",
                'select p.document."Id" from probe p',
            ],
            id="quoted key with one setting",
        ),
        *(
            pytest.param(VALUES, "", [f"select {cast} from probe p"], id=cast)
            for cast in (
                "p.document.s::bigint",
                "p.document.b::boolean",
                "p.document.e::varchar",
                'p.document."Id"::integer',
                "is_float(p.document.e)",
                "json_typeof(p.document.missing)",
            )
        ),
    ],
)
def test_an_open_point(live, record_property, data, columns, statements):
    """The product relies on none of these. The test is that Redshift answers; read it with -rA."""
    try:
        live.copy(data, columns=columns)
        answer = [live.sql(statement) for statement in statements][-1]
    except BrinkError as refusal:
        answer = str(refusal)
        assert answer.startswith("Redshift: ")
        assert not any(cause in answer for cause in ("S3ServiceException", "not authorized"))
    record_property("answer", answer)
    print(answer)
