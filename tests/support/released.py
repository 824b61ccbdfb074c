"""The release that wrote format 1, taken from this repository's history and run as it was."""

import io
import os
import subprocess
import sys
import tarfile

from .project import REPOSITORY

FORMAT_1 = "8576040"


def check_out(folder):
    archive = subprocess.run(
        ["git", "archive", FORMAT_1], cwd=REPOSITORY, capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def run_released(checkout, project, *arguments, status=0):
    environment = project.environment
    paths = filter(None, (str(checkout / "loaders"), environment.get("PYTHONPATH")))
    project.environment = environment | {"PYTHONPATH": os.pathsep.join(paths)}
    try:
        process = project.start(*arguments, program=(sys.executable, "-m", "brink_elt"))
    finally:
        project.environment = environment
    return project.finish(process, status)
