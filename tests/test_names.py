"""Names from the CSV and from the lookups, and how they are kept."""

import hmac
import shutil

import pytest

from brink_elt.names import spreadsheet
from support.api_project import everything_written, serving
from support.brink_server import SETTINGS, Reply, envelope, fault, result
from support.project import D1, figures, orders

CLEAN = (
    "kind,id,name,category,tenant_id\n"
    'item,1001,"Café, large",Drinks,\n'
    "void_reason,2,Rang twice,,s1\n"
    "employee,7,Ann Example,,\n"
)
ROWS = [
    ("s1", "void_reason", 2, "Rang twice", None),
    (None, "employee", 7, "Ann Example", None),
    (None, "item", 1001, "Café, large", "Drinks"),
]


def names(project, origin="file", where="true"):
    return project.sql(
        "select tenant_id, kind, id, name, category from landing.brink_names "
        f"where origin = '{origin}' and {where} order by 1 nulls last, 2, 3"
    )


def write(project, content):
    data = content if isinstance(content, bytes) else content.encode()
    (project.root / "names.csv").write_bytes(data)


@pytest.fixture
def named(project):
    project.configure(names="names.csv", tables={"tenants.s1": {"name": "Main", "region": "North"}})
    project.put("s1.json", orders())
    write(project, CLEAN)
    project.cli("load")
    return project


@pytest.fixture
def api(project):
    with serving(project, "s1", "s2") as server:
        server.configure(source={"lookback_days": 1})
        yield server


def test_the_file_is_mirrored_without_a_reload_and_a_quiet_night_writes_nothing(named):
    assert names(named) == ROWS
    assert named.sql("select tenant_name, region from landing.brink_tenants") == [("Main", "North")]
    state = named.sql("select * from landing.brink_state")
    [copy] = (named.root / "workspace" / "names").rglob("*.gz")
    written = copy.stat().st_mtime_ns
    assert "Nothing new" in named.cli("load").out
    assert copy.stat().st_mtime_ns == written

    write(named, "kind,id,name\nitem,1001,Coffee\nitem,1002,\n")
    named.cli("load")
    assert names(named) == [(None, "item", 1001, "Coffee", None)]
    named.configure()
    named.cli("load")
    assert (names(named), named.sql("select * from landing.brink_state")) == ([], state)


def test_a_spreadsheets_habits_change_nothing(named):
    saved = [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace("é;", "é,").replace("1001", "1001,0"),
        "sep=\t\n" + CLEAN.replace(",", "\t").replace("é\t", "é,"),
        'Our names, "2026" edition,,\n,,,,\n\n' + CLEAN.replace("\n", "\n,,,,\n\n"),
        CLEAN.replace("kind,id,name,category,tenant_id", ' Kind , ID,"Name",CATEGORY,Tenant ID'),
        CLEAN.replace("1001", "1001.0").replace("void_reason", "Void Reason").rstrip(),
        CLEAN.replace("\n", ",,\n").replace("Rang twice", '" Rang\u00a0\ntwice "'),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        CLEAN + CLEAN,
    ]
    for text in saved:
        write(named, text)
        assert "Warning" not in named.cli("load").err
        assert names(named) == ROWS, text


def test_a_bad_file_is_reported_keeps_its_names_and_does_not_stop_the_orders(named):
    mistakes = {
        CLEAN + "\nitem,1001,Tea,Drinks,\n": "row 6 and row 2 give item 1001 two names",
        CLEAN + "employee,7,Bea Example\n": "row 5 and row 4 give employee 7 two names",
        CLEAN + "items,5,Tea\n": "row 5 has an unknown kind. Use one of item, tender",
        CLEAN + "item,1.000,Tea\n": "row 5 has the id 1.000",
        CLEAN + "item,6.4E+11,Tea\n": "row 5 has the id 6.4E+11",
        CLEAN + "item,5,Tea,,Main St\n": "row 5 has a bad tenant_id",
        CLEAN + f"item,5,{'é' * 513}\n": "limit of 1,024 bytes",
        CLEAN + 'item,5,"Tea\nitem,6,Milk\n': "not valid CSV in row 5",
        "kind,id,name\nitem,5,Tea, hot\n": "row 2 has a cell under no heading",
        "kind,id,name,Name\n": "the column name twice",
        "item,5,Tea\n": "has no header",
        "": "has no header",
        CLEAN.encode("cp1252"): 'not UTF-8 text (line 2). Save it as "CSV UTF-8"',
        CLEAN.encode("utf-16"): "not UTF-8",
        b" " * (spreadsheet.MOST_BYTES + 1): "limit of 16 MiB",
    }
    named.put("s2.json", orders("s2"))
    for content, cause in mistakes.items():
        write(named, content)
        said = named.cli("load", status=1).err
        assert cause in said
        assert "Example" not in said
        assert (names(named), named.landed()["s2", D1]) == (ROWS, figures(orders("s2")))
    (named.root / "names.csv").unlink()
    assert "FAIL  names: " in named.cli("doctor", status=1).out


def test_a_column_or_a_store_that_means_nothing_is_pointed_out(named):
    write(named, "kind,id,name,Store,tenant_id\ntax,1,State,s1,1\n")
    said = named.cli("load").err
    assert "columns of the names file are ignored: store." in said
    assert "no day and no settings: 1." in said


def test_names_follow_a_rename_though_the_file_has_the_old_id(named):
    named.cli("rename", "--tenant", "s1", "--to", "s2", "--no-build")
    named.cli("rename", "--tenant", "s2", "--to", "s3", "--no-build")
    moved = [("s3", *ROWS[0][1:]), *ROWS[1:]]
    assert names(named) == moved
    named.cli("load")
    assert names(named) == moved


def test_each_store_has_its_own_names_and_an_item_its_revenue_center(project, api):
    parts = {"BrandAllocations": {"BrandAllocation": {"Id": 9, "Name": "Nested"}}}
    api.lookups["s2", "GetItems"] = [
        parts | {"Id": 1, "Name": " Fish &\nchips ", "RevenueCenterId": 2},
        {"Id": 2, "Name": "é" * 600, "RevenueCenterId": 0},
    ]
    api.lookups["s2", "GetEmployees"] = [{"Id": 1, "FirstName": "Ann", "LastName": "Example"}]
    project.cli("load")
    assert names(project, "api", "kind in ('item', 'employee')") == [
        ("s1", "employee", 1, "Worker 1", None),
        ("s1", "employee", 2, "Worker 2", None),
        ("s1", "item", 1, "Item 1", "RevenueCenter 1"),
        ("s1", "item", 2, "Item 2", "RevenueCenter 1"),
        ("s2", "employee", 1, "Ann Example", None),
        ("s2", "item", 1, "Fish & chips", "RevenueCenter 2"),
        ("s2", "item", 2, "é" * 512, None),
    ]


def test_the_reply_shape_of_the_vendors_examples_is_read_too(project, api):
    rows = "<ResultCode>0</ResultCode><Taxes><Tax><Id>5</Id><Name>City</Name></Tax></Taxes>"
    inner = f"<Settings_GetTaxesResult>{rows}</Settings_GetTaxesResult>"
    body = f'<Settings_GetTaxesResponse xmlns="{SETTINGS}">{inner}</Settings_GetTaxesResponse>'
    api.on("GetTaxes", Reply(envelope(body)))
    project.cli("load", "--tenant", "s1")
    assert names(project, "api", "kind = 'tax'") == [("s1", "tax", 5, "City", None)]


def test_a_name_stays_when_its_lookup_fails_or_no_longer_lists_it(project, api):
    project.cli("load")
    before = names(project, "api")
    failing = {
        "GetRevenueCenters": fault(api.access_token),
        "GetEmployees": result("GetEmployees", 4),
    }
    api.before = lambda call: failing.get(call.operation)
    api.lookups |= {"GetTenders": [{"Id": 1, "Name": ""}], "GetTaxes": [{"Id": 1, "Name": "New"}]}
    said = project.cli("load").err
    assert "Warning: s1; s2: GetEmployees got ResultCode 4" in said
    assert "GetRevenueCenters got a SOAP fault" in said
    assert api.access_token not in said
    changed = [(*row[:3], "New", None) if row[1:3] == ("tax", 1) else row for row in before]
    assert names(project, "api") == changed


def test_names_outlive_the_warehouse_or_the_workspace_and_follow_a_rename(project, api):
    api.configure(source={"lookback_days": 1}, names="names.csv")
    write(project, CLEAN)
    project.cli("load")
    before = names(project, "api")
    api.calls.clear()
    (project.root / "names.csv").unlink()
    shutil.rmtree(project.root / "workspace" / "names")
    project.cli("recover", "--no-build")
    project.lose_warehouse()
    project.cli("recover", "--no-build")
    assert (names(project, "api"), names(project), api.calls) == (before, ROWS, [])

    project.cli("rename", "--tenant", "s2", "--to", "s9", "--no-build")
    assert names(project, "api") == [(row[0].replace("s2", "s9"), *row[1:]) for row in before]


def test_personal_data_reaches_employee_names_that_are_already_stored(project, api):
    def employees(mode):
        api.configure(source={"lookback_days": 1}, names="names.csv", personal_data=mode)
        project.cli("load", "--tenant", "s1")
        found = names(project, "api", "kind = 'employee'") + names(project, "file", "id = 7")
        return [row[3] for row in found]

    project.environment["BRINK_ELT_HASH_KEY"] = "key"
    write(project, CLEAN)
    plain = ["Worker 1", "Worker 2", "Ann Example"]
    assert employees("keep") == plain
    api.lookups["GetEmployees"] = [{"Id": 1, "DisplayName": "Worker 1"}]
    hashed = [hmac.digest(b"key", name.encode(), "sha256").hex() for name in plain]
    assert employees("hash") == employees("hash") == hashed
    assert employees("drop") == [None] * 3
    project.lose_warehouse()
    project.cli("recover", "--no-build")
    written = everything_written(project)
    assert [name for name in (*plain, *hashed, "Item 1") if name in written] == ["Item 1"]
    assert employees("keep") == ["Worker 1", None, "Ann Example"]


def test_a_kill_between_the_copy_and_landing_heals(named):
    write(named, CLEAN.replace("Rang twice", "Mistake"))
    named.kill("insert .*brink_names", 1, "load")
    assert names(named) == ROWS
    named.cli("load")
    assert [row[3] for row in names(named, where="id = 2")] == ["Mistake"]


@pytest.mark.redshift
def test_names_land_on_redshift_and_cost_one_statement_when_there_are_none(redshift):
    redshift.put("s1.json", orders())
    redshift.cli("load")
    redshift.standin.statements.clear()
    redshift.cli("load")
    assert sum("brink_names" in sql for sql in redshift.standin.statements) == 1
    redshift.configure(names="names.csv")
    for name in ("Rang twice", "O'Neil \\ 100%"):
        write(redshift, CLEAN.replace("Rang twice", name))
        redshift.cli("load")
        assert names(redshift) == [("s1", "void_reason", 2, name, None), *ROWS[1:]]
