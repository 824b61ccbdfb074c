"""`rename` moves a store's history to its new id."""

import shutil

from support.project import D1, D2, D3, figures, orders

RENAME = ("rename", "--tenant", "s1", "--to", "main-st")


def as_renamed(by_day):
    return {(tenant.replace("s1", "main-st"), day): one for (tenant, day), one in by_day.items()}


def test_every_table_and_file_follows_with_the_source_gone(built):
    before = built.daily_sales()
    shutil.rmtree(built.root / "source")
    assert built.cli(*RENAME, "--json").json["ok"]
    assert built.daily_sales() == as_renamed(before)
    tenants = built.sql(
        "select distinct tenant_id from staging.brink_sales2_order_taxes order by 1"
    )
    assert tenants == [("main-st",), ("s2",)]
    assert {key.split("/")[2] for key in built.objects("load/")} == {
        "tenant_id=main-st",
        "tenant_id=s2",
    }
    assert len(built.objects("load/")) == 4 * 19
    built.cli("status", "--check")
    assert built.cli(*RENAME).out == "Nothing new.\n"


def test_restores_withdrawals_and_holds_move_too(anywhere):
    def send(tenant):
        for day, count in ((D1, 6), (D2, 12), (D3, 2)):
            anywhere.put(f"{tenant}.json", orders(day=day, count=count), day)

    anywhere.put("s1.json", orders(count=3))
    anywhere.put("s1.json", orders(day=D3), D3)
    first = anywhere.cli("load", "--json").json["snapshots"][0]["batch_id"]
    send("s1")
    anywhere.cli("load", status=1)
    store = ("--tenant", "s1", "--no-build", "--business-date")
    anywhere.cli("restore", *store, D1, "--extract-batch-id", first)
    anywhere.cli("withdraw", *store, D2, "--reason", "Training")
    before = anywhere.landed()

    anywhere.cli(*RENAME, "--no-build", status=1)
    send("main-st")
    [held] = anywhere.cli("load", "--json", status=1).json["failures"]
    assert (held["tenant_id"], held["reason"]) == ("main-st", "loses_orders")
    assert anywhere.landed() == as_renamed(before)
    anywhere.cli("accept", "--tenant", "main-st", "--reason", "Right", "--no-build")
    assert anywhere.landed()["main-st", D3] == figures(orders(day=D3, count=2))


def test_renamed_files_are_held_until_the_store_is_renamed(project):
    for day in (D1, D2):
        project.put("s1.json", orders(day=day), day)
    project.cli("load")
    sent = {D1: orders(), D2: orders(day=D2, count=14), D3: orders(day=D3)}
    for day, found in sent.items():
        project.put("main-st.json", found, day)
    for day in (D1, D2):
        project.remove("s1.json", day)
    assert "brink-elt rename --tenant s1 --to main-st" in project.cli("load", status=1).err
    project.cli(*RENAME, "--no-build")
    assert project.landed() == {("main-st", day): figures(found) for day, found in sent.items()}
    assert project.cli("load").text == "Nothing new.\n"

    project.cli("rename", "--tenant", "main-st", "--to", "s1", "--no-build")
    assert project.landed() == {("s1", day): figures(found) for day, found in sent.items()}


def test_a_rename_that_would_lose_rows_changes_nothing(project):
    for tenant in ("s1", "s2"):
        project.put(f"{tenant}.json", orders(tenant))
    project.cli("load")
    before = project.landed()
    assert "both have" in project.cli("rename", "--tenant", "s1", "--to", "s2", status=1).err
    project.cli("rename", "--tenant", "typo", "--to", "s3", status=1)
    for wrong in ("s1", "../x"):
        project.cli("rename", "--tenant", "s1", "--to", wrong, status=2)
    project.overwrite(next(key for key in project.objects("raw/") if "/objects/" in key), b"[]")
    assert "no longer matches" in project.cli(*RENAME, status=1).err
    assert project.landed() == before
