"""`status` and `run`, as a tired person reads them about a fleet."""

import re
import shlex
from datetime import timedelta

from brink_elt.locks import lock
from support.edits import midday
from support.project import D1, orders

STORES = [f"s{number:02}" for number in range(60)]
DAYS = [D1 + timedelta(days=number) for number in range(20)]
LAST = DAYS[-1]


def test_a_good_morning_is_short_and_each_printed_command_ends_its_problem(project):
    project.configure(export=False)
    for store in STORES:
        for day in DAYS[:-1]:
            project.put(f"{store}.json", orders(store, day, 1), day)
    project.put("s00.json", orders("s00", DAYS[-2]), DAYS[-2])
    project.put("s01.json", orders("s01", DAYS[-2]), DAYS[-2])
    assert "MISSING" not in project.cli("run").err
    good = project.cli("status", "--check").out.splitlines()
    assert re.fullmatch(rf"{DAYS[-2]} .*: 60 of 60 stores complete\.", good[0])
    assert len(good) <= 6 and max(map(len, good)) <= 80

    for store in STORES[:-2]:
        project.put(f"{store}.json", orders(store, LAST, 1), LAST)
    project.put("s00.json", midday(orders("s00", DAYS[-2])), DAYS[-2])
    project.put("s01.json", orders("s01", DAYS[-2])[:5], DAYS[-2])
    project.put("s02.json", b"{", DAYS[3])
    project.put("s03.json", b"", LAST)
    project.put("s04.json", orders("s05", DAYS[0], 1), DAYS[0])
    night = project.cli("load", "--json", status=1)
    assert f"MISSING {LAST}: nothing has come from s58, s59." in night.err
    assert night.json["missing_tenants"] == ["s58", "s59"]

    shown = project.cli("status").out
    lines = shown.splitlines()
    assert lines[0].endswith("0 of 60 stores complete.") and len(lines) <= 50
    assert re.findall(r"^([A-Z]+): ", shown, re.MULTILINE) == [
        *("FAILED", "HELD", "HELD", "HELD", "MISSING", "WAITING")
    ]
    for problem in re.findall(r"^(?:FAILED|HELD).*?\n\n", shown, re.MULTILINE | re.DOTALL):
        assert problem.index("Ask for the day's file again") < problem.index("brink-elt")
        assert "brink-elt run" not in problem
    assert shown.count("brink-elt accept --tenant s00") == 1

    commands = [shlex.split(line)[1:] for line in lines if line.startswith("    brink-elt")]
    assert [words[0] for words in commands].count("run") == 1
    for words in commands:
        project.cli(*words, *["--no-build"] * (words[0] != "run"))
    assert re.findall(r"^([A-Z]+): ", project.cli("status").out, re.MULTILINE) == ["MISSING"]
    for store in STORES[-2:]:
        project.put(f"{store}.json", orders(store, LAST, 1), LAST)
    project.cli("run")
    project.cli("status", "--check")


def test_status_says_at_once_that_a_run_is_in_progress(project):
    project.put("s1.json", orders())
    project.configure(lock_wait_seconds=1)
    project.cli("load")
    since = r"in progress, since \d{4}-\d\d-\d\d \d\d:\d\d"
    with lock(project.root / "brink.duckdb.lock", 0):
        plain = project.cli("status")
        assert re.search(since, plain.out) and "Waiting" not in plain.text
        assert re.search(f"{since}.* Waiting", project.cli("status", "--check", status=1).err)
    assert "0 of 1 store" in project.cli("status").out
