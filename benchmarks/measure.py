"""Generated inputs, and the wall time and peak memory of a command with all its children."""

import os
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

import psutil

from brink_elt.samples import generate_day, to_json, to_xml
from shapes import uneven_day
from support.project import BIN, REPOSITORY, Project, fleet_key

BENCH = REPOSITORY / ".bench"
RIVALS = BENCH / "rivals" / "bin"
FIRST_DAY = date(2024, 1, 1)
SHAPES = {"plain": generate_day, "uneven": uneven_day}


class Cost(NamedTuple):
    seconds: float
    megabytes: int
    out: str

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,} MB"


def day(number):
    return FIRST_DAY + timedelta(days=number)


def dataset(stores, days, orders, format="json", shape="plain"):
    """A Fleet source with one file for each store and day. It is generated once and kept."""
    root = BENCH / "data" / f"{stores}x{days}x{orders}-{format}{'-uneven' * (shape != 'plain')}"
    if not (root / "complete").exists():
        write = partial(_write_day, root, stores, orders, format, shape)
        with ProcessPoolExecutor() as pool:
            list(pool.map(write, map(day, range(days))))
        (root / "complete").touch()
    return root


def _write_day(root, stores, orders, format, shape, when):
    for store in (f"s{number:03}" for number in range(stores)):
        path = root / fleet_key(f"{store}.{format}", when)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            (to_xml if format == "xml" else to_json)(SHAPES[shape](store, when, orders))
        )


def warm(source):
    """Read every file, so that no run finds more of them cached than another."""
    for path in source.rglob("*.*"):
        path.read_bytes()
    return source


def fresh(name):
    folder = BENCH / "runs" / name
    shutil.rmtree(BENCH / "runs", ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def project_for(source, format="json", folder=None):
    project = Project(folder or fresh("brink"))
    project.source_url = str(source)
    project.configure({"format": format}, export=False)
    return project


def brink(project, *arguments):
    return measure([BIN / "brink-elt", *arguments], project.root, project.environment)


def measure(command, folder, environment=None):
    """Memory is the sum of the resident sets, sampled ten times a second."""
    os.sync()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command],
            cwd=folder,
            env=os.environ | (environment or {}),
            stdout=out,
            stderr=err,
        )
        peak = 0
        while process.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        assert process.returncode == 0, err.read()[-3000:]
        return Cost(seconds, peak // 10**6, out.read())
