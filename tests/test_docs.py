"""Every query and command block of the manual runs, on the warehouse that the demo leaves.

A comment on the line above a block says when it runs elsewhere, or cannot run here.
"""

import os
import re
import shutil
import subprocess

import duckdb
import pytest
import yaml

from support.project import BIN, REPOSITORY, Project, orders

pytestmark = pytest.mark.docs

PAGES = {p.name: p for p in (REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md")))}
# The demo has nothing wrong with it, and was loaded today.
MAY_FIND_NOTHING = r"audit\.(restated|reconciliation|schema_drift)|_etl_ingested_at"


def blocks(page, *languages, note=""):
    found = re.findall(r"(?:<!-- (.*?) -->\n)?```(\w+)\n((?s:.*?))```", PAGES[page].read_text())
    return [(kind, text) for said, kind, text in found if kind in languages and said == note]


def runnable(page):
    """test_postgres.py runs the grants."""
    return [b for b in blocks(page, "sql", "sh") if not b[1].startswith(("create user", "grant"))]


@pytest.fixture(scope="module")
def _demo_once(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("docs"))
    project.finish(project.start("demo"))
    return project.root / "brink-demo", shutil.copytree(
        project.root / "brink-demo", project.root / "saved"
    )


@pytest.fixture
def demo(_demo_once, monkeypatch):
    folder, saved = _demo_once
    shutil.rmtree(folder)
    monkeypatch.chdir(shutil.copytree(saved, folder))
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    [(snapshot,)] = sql(
        "select max(batch_id) from landing.brink_files where tenant_id = 'downtown'"
    )
    monkeypatch.setenv("SNAPSHOT", snapshot)
    return folder


def sql(text):
    with duckdb.connect("brink.duckdb") as connection:
        return connection.execute(text).fetchall()


def shell(text):
    done = subprocess.run(["bash", "-ec", text], capture_output=True, text=True, check=False)
    assert done.returncode == 0, text + done.stdout[-3000:] + done.stderr[-3000:]


def become_the_pages_dbt_project(folder):
    _, (_, project), (_, settings) = blocks("dbt-package.md", "yaml", "toml")
    output = {"type": "duckdb", "path": "brink.duckdb", "threads": 2}
    outputs = {name: output | {"schema": name} for name in ("prod", "ci")}
    top, schemas = settings.split("\n\n")
    for name, text in {
        "packages.yml": yaml.dump({"packages": [{"local": str(REPOSITORY)}]}),
        "profiles.yml": yaml.dump({"shop": {"target": "prod", "outputs": outputs}}),
        "dbt_project.yml": f"name: shop\nprofile: shop\n{project}",
        "brink-elt.toml": f"{top}\n{(folder / 'brink-elt.toml').read_text()}{schemas}",
    }.items():
        (folder / name).write_text(text)
    shell("dbt deps && dbt parse && cp -r target prod-state && mkdir models")
    (folder / "models" / "days.sql").write_text("select * from {{ ref('brink_daily_sales') }}")


@pytest.mark.parametrize("page", list(filter(runnable, PAGES)))
def test_the_blocks_of_a_page_run_in_order(demo, page):
    if page == "dbt-package.md":
        become_the_pages_dbt_project(demo)
    for language, text in runnable(page):
        if language == "sh":
            shell(text)
        else:
            assert sql(text) or re.search(MAY_FIND_NOTHING, text), text


def test_the_readme_shows_what_its_query_gives(demo):
    [(_, query)], [(_, shown)] = blocks("README.md", "sql"), blocks("README.md", "text")
    assert [line.split() for line in shown.splitlines()[1:]] == [
        [name, region, str(count), *(f"{amount:,.2f}" for amount in money)]
        for name, region, count, *money in sql(query)
    ]


@pytest.mark.parametrize("warehouse", ["project", "redshift"])
def test_the_documented_query_reads_an_unknown_member(request, warehouse):
    project, found = request.getfixturevalue(warehouse), orders(count=2)
    found[1]["Entries"][-1]["NonRevenueItem"] = True
    project.configure(export=False)
    project.put("s1.json", found)
    project.cli("run")
    if warehouse == "project":
        rows = project.sql(blocks("unknown-members.md", "sql")[-1][1])
    else:
        [(_, script)] = blocks("unknown-members.md", "sql", note="Run on the Redshift stand-in.")
        rows = project.standin.script(script)
    lines = project.rows(
        "staging", "brink_sales2_order_entries", "_etl_row_ordinal, order_entry_key"
    )
    assert [key for key, flag in rows if flag] == [lines[-1][1]]


def test_every_link_leads_to_a_page_and_a_heading():
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
        return {"", *(re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings)}

    broken = [
        (page.name, file, anchor)
        for page in (*PAGES.values(), REPOSITORY / "CHANGELOG.md")
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text())
        for target in [page.parent / (file or page.name)]
        if not target.exists() or anchor not in anchors(target)
    ]
    assert broken == []
