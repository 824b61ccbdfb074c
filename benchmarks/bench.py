"""`make bench`: brink-elt against dlt on the same files, and each other interface on its own.

Name cases to run only those. The S3 cases need BRINK_TEST_MINIO, the path of a MinIO binary.
"""

import json
import os
import platform
import re
import shutil
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from timeit import timeit

import duckdb
import psutil

from brink_elt.project import tables
from brink_elt.reader import privacy, read_orders
from brink_elt.samples import generate_day, to_json, to_xml
from measure import RIVALS, SHAPES, brink, dataset, day, fresh, measure, project_for, warm
from support import released, s3, spellings
from support.brink_server import BrinkServer
from support.checkout import copy_checkout, edit
from support.edits import without
from support.environment import isolate
from support.project import BIN, REPOSITORY, Project, fleet_key


def say(what, *figures):
    print(f"{what:<46}", *figures, sep="  ", flush=True)


def run(source, format, orders):
    project = project_for(warm(source), format)
    cost = brink(project, "run", "--json")
    result = json.loads(cost.out)
    assert (result["orders"], result["dbt"]) == (orders, "passed")
    return project, cost


def dlt(source, format, orders, file_format="parquet"):
    folder = fresh("dlt")
    pipeline = Path(__file__).with_name("dlt_pipeline.py")
    cost = measure([RIVALS / "python", pipeline, warm(source), format, folder, file_format], folder)
    assert int(cost.out) == orders
    return cost


def against_dlt(stores, days, orders, format, shapes=SHAPES, is_large=False):
    """We run before dlt and after it, since the machine drifts, and the mean counts."""
    for shape in shapes:
        source, total = dataset(stores, days, orders, format, shape), stores * days * orders
        _, before = run(source, format, total)
        theirs = dlt(source, format, total)
        project, after = run(source, format, total)
        ours = (before.seconds + after.seconds) / 2
        name = f"{total:,} orders, {stores * days:,} {format} files, {shape}"
        say(name, f"brink-elt {before}; {after}", f"dlt {theirs}", f"{theirs.seconds / ours:.2f}x")
        if is_large:
            cost = brink(project, "export")
            say("  export", cost, f"adds {cost.seconds / ours:.0%}")
            folder = fresh("floor")
            script = [BIN / "python", Path(__file__).with_name("floor.py"), source, "floor.duckdb"]
            floor = measure(script, folder)
            assert int(floor.out) == total
            say("  the floor", floor, f"we take {ours / floor.seconds:.1f}x")


def small():
    for format in ("json", "xml"):
        against_dlt(10, 10, 500, format)


def versions():
    """A first load and a night, in turns: as now, without the newer views, and as in 0.1.0."""
    folder, source = fresh("versions"), dataset(10, 13, 500)
    fewer = copy_checkout(folder / "fewer views")
    newer = "order_lines|day_part_|destination_|tax_summ|discount_summ|employee_|unnamed|restated_"
    for path in fewer.rglob("*.*"):
        if re.match(f"brink_({newer}|summaries)|base_brink__amount", path.name):
            path.unlink()
    edit(fewer / "dbt_project/base/base_brink__published.sql", "amount_facts", "order_facts")
    checkouts = (REPOSITORY, fewer, released.check_out(folder / "0.1.0"))
    projects, firsts, nights = {}, defaultdict(list), defaultdict(list)
    for _ in range(3):
        for checkout in checkouts:
            shutil.rmtree(root := folder / f"{checkout.name} run", ignore_errors=True)
            project = projects[checkout] = Project(root)
            project.source_url = str(source)
            project.environment["PYTHONPATH"] = str(checkout / "loaders")
            project.configure(export=False)
            firsts[checkout].append(module(project, "run", "--to", day(9)).seconds)
    for number in (10, 11, 12):
        for checkout, project in projects.items():
            nights[checkout].append(module(project, "run", "--to", day(number)).seconds)
    for checkout, name in zip(checkouts, ("now", "without the newer views", "0.1.0"), strict=True):
        first, night = median(firsts[checkout]), median(nights[checkout])
        say(name, f"50,000 orders {first:.2f} s", f"a night {night:.2f} s")


def module(project, *arguments):
    return measure(
        [BIN / "python", "-m", "brink_elt", *arguments], project.root, project.environment
    )


def views(project):
    """Seconds to read every column of each view: for all dates, and for one."""
    with duckdb.connect(project.database, read_only=True) as connection:
        connection.execute("set enable_progress_bar = false")
        for layer in ("presentation", "audit"):
            for view in tables(layer):
                query = f"select max(hash(shown)) from {layer}.{view} as shown"
                queries = [query, f"{query} where business_date = '{day(7)}'"]
                times = [
                    timeit(lambda sql=sql: connection.execute(sql).fetchall(), number=1)
                    for sql in queries[: 1 if view in ("schema_drift", "unnamed") else 2]
                ]
                say(f"  {layer}.{view}", *(f"{seconds:.2f} s" for seconds in times))


def operations(project):
    views(project)
    one_day = ("--tenant", "s000", "--business-date", day(0))
    lines = ("--model", "order_lines", "--to-url", "lines.parquet")
    age = (day(0).today() - day(1)).days
    snapshot_id = project.one(
        "select snapshot_batch_id from landing.brink_days "
        f"where tenant_id = 's000' and business_date = '{day(0)}'"
    )
    for name, *arguments in (
        ("nothing new", "run"),
        ("status", "status"),
        ("doctor", "doctor"),
        ("export --model order_lines", "export", *lines, "--to", day(104)),
        ("normalize one tenant-day", "normalize", *one_day, "--force-reset"),
        ("withdraw one tenant-day", "withdraw", *one_day, "--reason", "bench"),
        ("restore one tenant-day", "restore", *one_day, "--extract-batch-id", snapshot_id),
        ("scrub", "scrub"),
        ("retain, showing", "retain", "--older-than-days", age),
        ("retain one date", "retain", "--older-than-days", age, "--apply"),
        ("rename one store", "rename", "--tenant", "s001", "--to", "other"),
        ("retain every date", "retain", "--older-than-days", 1, "--apply"),
    ):
        say(f"  {name}", brink(project, *arguments))
    project.configure({}, {"url": "source", "folder": "Held"}, export=False)
    lineless = without(generate_day("held", date.today(), 500), "Entries")
    project.put("held.json", lineless, date.today(), "Held")
    project.cli("load", "--tenant", "held", status=1)
    say("  accept one tenant-day", brink(project, "accept", "--tenant", "held", "--reason", "-"))


def scale():
    """Ten times the history: the backfill, one more day, and each operation on top of it."""
    folder, projects, nights = fresh("scale"), {}, defaultdict(list)
    for days in (10, 100):
        project = projects[days] = project_for(
            dataset(10, days + 5, 500), folder=folder / str(days)
        )
        say(f"{days * 5000:,} orders", brink(project, "run", "--to", day(days - 1)))
    for night in range(5):
        for days, project in projects.items():
            nights[days].append(brink(project, "run", "--to", day(days + night)).seconds)
    for days, project in projects.items():
        night = median(nights[days])
        say(f"one more day on {days}", f"{night:.2f} s", f"{night / median(nights[10]):.2f}x")
        operations(project)
    parse = [BIN / "dbt", "parse", "--profiles-dir", "profiles"]
    parse += ["--target-path", project.root / "target", "--log-path", project.root / "logs"]
    measure(parse, REPOSITORY)
    say("dbt parse, cached", measure(parse, REPOSITORY))
    say("--help", brink(project, "--help"))
    say("demo", brink(project, "demo"))


def guards():
    """What the holds add to a first run, and `recover` against that run."""
    programs = ([BIN / "brink-elt"], [BIN / "python", Path(__file__).with_name("without_holds.py")])
    for stores, days, orders in ((10, 50, 500), (100, 201, 5)):
        source, loads = dataset(stores, days, orders), ([], [])
        # The holds are all in `load`. It runs with and without them in turns, since the machine drifts.
        for _ in range(3):
            for program, times in zip(programs, loads, strict=True):
                project = project_for(source)
                times.append(measure([*program, "load"], project.root, project.environment).seconds)
        holds = median(loads[0]) - median(loads[1])
        project, first = run(source, "json", stores * days * orders)
        share = f"the holds {holds:.2f} s, adding {holds / (first.seconds - holds):.1%}"
        say(f"{stores * days * orders:,} orders in {stores * days:,} files", first, share)
        project.lose_warehouse()
        shutil.rmtree(project.root / ".brink-elt")
        again = brink(project, "recover")
        say("  recover", again, f"{again.seconds / first.seconds:.2f}x the first run")


def unseen(count):
    """Days that the reader has not met, since it remembers the values that it has."""
    return (generate_day("s1", day(number), 1000) for number in range(count))


def cards():
    """The reader with and without the search for card data, in turns."""
    search = privacy.without_card_data
    for format, write in (("json", to_json), ("xml", to_xml)):
        times = {search: [], str: []}
        for privacy.without_card_data, orders in zip(cycle(times), unseen(30)):
            read = partial(read_orders, write(orders), format)
            times[privacy.without_card_data].append(timeit(read, number=1))
        privacy.without_card_data = search
        added = median(times[search]) / median(times[str]) - 1
        say(f"searching {format} for card data", f"adds {added:.1%}")


def api():
    """With no pauses, and a server that shares the cores: a backfill, and a night with no news."""
    for stores, days in ((2, 3), (10, 10)):
        with BrinkServer([f"s{n}" for n in range(stores)], orders_per_day=500) as server:
            project = Project(fresh("api"))
            top = 'company_id = "acme"\nworkspace = "workspace"\nexport = false\n'
            (project.root / "brink-elt.toml").write_text(top + server.settings())
            project.environment |= server.environment
            first = brink(project, "run", "--from", date.today() - timedelta(days=days))
            say(f"API, {stores * days * 500:,} orders", first)
            say("  nothing new", brink(project, "run"))


def many_days():
    """The cost that follows tenant-days and not orders."""
    project = project_for(dataset(100, 201, 5))
    brink(project, "run", "--to", day(199))
    say("one more day on 20,000 tenant-days", brink(project, "run"))
    say("  nothing new", brink(project, "run"))
    say("  status", brink(project, "status"))


def reader():
    days = list(unseen(3))
    for name, (format, write) in spellings.ALL.items():
        times = [timeit(partial(read_orders, write(orders), format), number=1) for orders in days]
        say(name, f"{1000 / median(times):,.0f} orders/s a core")
    source = dataset(1, 1, 13_000, "xml")
    size = sum(path.stat().st_size for path in source.rglob("*.xml"))
    say(f"one XML file of {size / 1e6:.0f} MB, load", brink(project_for(source, "xml"), "load"))


@contextmanager
def minio():
    """Yields a project whose source and workspace are buckets, and a client."""
    folder = fresh("s3")
    with s3.serve("minio", folder / "minio") as endpoint:
        project, client = Project(folder / "project"), s3.client("s3", endpoint)
        for bucket in ("drop", "data", "synced"):
            client.create_bucket(Bucket=bucket)
        project.source_url, project.workspace_url = "s3://drop", "s3://data"
        project.environment["AWS_ENDPOINT_URL"] = endpoint
        project.configure(export=False)
        yield project, client


def upload(client, objects):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda o: client.put_object(Bucket="drop", Key=o[0], Body=o[1]), objects))


def snapshot():
    """36,500 objects: as one store's year, and with a tenant-day and so a manifest for each."""
    body = to_json(generate_day("s1", day(0), 1))
    with minio() as (project, client):
        keys = [fleet_key(f"s{n:03}.json", day(d)) for n in range(100) for d in range(365)]
        upload(client, [(key, body) for key in keys])
        command = [RIVALS / "aws", "s3", "sync", "--quiet", "s3://drop", "s3://synced"]
        [server] = (one for one in psutil.Process().children() if one.name() == "minio")

        def timed(command):
            before = sum(server.cpu_times()[:2])
            cost = measure(command, project.root, project.environment)
            return cost, f"MinIO's CPU {sum(server.cpu_times()[:2]) - before:.0f} s"

        theirs, load = timed(command)
        say("aws s3 sync, 36,500 objects", theirs, load)
        for name, source in (
            ("1 tenant", {"tenant_id": "s", "tenant_pattern": None}),
            ("100 tenants", {}),
        ):
            project.database.unlink(missing_ok=True)
            project.workspace_url = f"s3://data/{name.split()[0]}"
            project.configure(source)
            ours, load = timed([BIN / "brink-elt", "snapshot"])
            say(f"snapshot, {name}", ours, load, f"{theirs.seconds / ours.seconds:.2f}x")


def s3_path():
    for stores, days in ((2, 1), (10, 10)):
        source = dataset(stores, days, 500)
        with minio() as (project, client):
            files = source.rglob("*.json")
            upload(client, [(str(path.relative_to(source)), path.read_bytes()) for path in files])
            say(f"run on MinIO, {stores * days * 500:,} orders", brink(project, "run"))
            say("  export", brink(project, "export"))
            say("  nothing new", brink(project, "run"))
            watch(project, client)


def watch(project, client):
    """From sending an event to `watch` reporting the day as built and tested."""
    with s3.serve("moto", project.root) as endpoint:
        sqs = s3.client("sqs", endpoint)
        url = sqs.create_queue(QueueName="events")["QueueUrl"]
        project.environment["AWS_ENDPOINT_URL_SQS"] = endpoint
        process = project.start("watch", "--queue-url", url, "--window", 1)
        time.sleep(3)
        key = fleet_key("s000.json", day(50))
        upload(client, [(key, to_json(generate_day("s000", day(50), 500)))])
        event = {"Records": [{"s3": {"bucket": {"name": "drop"}, "object": {"key": key}}}]}
        start = time.perf_counter()
        sqs.send_message(QueueUrl=url, MessageBody=json.dumps(event))
        assert any("dbt passed" in line for line in process.stderr)
        say("  watch, event to tested row (1 s window)", f"{time.perf_counter() - start:.2f} s")
        process.terminate()
        process.wait()


CASES = {
    "json": lambda: against_dlt(10, 50, 500, "json", is_large=True),
    "xml": lambda: against_dlt(10, 50, 500, "xml"),
    "small": small,
    "files": lambda: against_dlt(100, 200, 5, "json"),
    "versions": versions,
    "scale": scale,
    "days": many_days,
    "guards": guards,
    "cards": cards,
    "api": api,
    "reader": reader,
    "snapshot": snapshot,
    "s3": s3_path,
}

if __name__ == "__main__":
    isolate()
    memory = psutil.virtual_memory().total / 2**30
    print(f"{os.cpu_count()} cores, {memory:.0f} GiB, Python {platform.python_version()}")
    for case in sys.argv[1:] or CASES:
        if case in ("snapshot", "s3") and not s3.MINIO:
            say(case, "skipped: BRINK_TEST_MINIO is not set")
        else:
            CASES[case]()
