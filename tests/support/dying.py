"""Run the command line, and SIGKILL it just before its Nth write or statement that matches.

Usage: dying.py PATTERN N COMMAND...
"""

import os
import re
import signal
import sys

from brink_elt.cli import main
from brink_elt.storage.folder import FolderStore
from brink_elt.warehouse.duck import DuckDB

pattern, remaining = sys.argv[1], int(sys.argv[2])


def watch(owner, name):
    original = getattr(owner, name)

    def watched(self, subject, *rest):
        global remaining
        if re.search(pattern, f"{name} {subject}", re.DOTALL):
            remaining -= 1
            if remaining == 0:
                os.kill(os.getpid(), signal.SIGKILL)
        return original(self, subject, *rest)

    setattr(owner, name, watched)


for method in ("_put", "delete"):
    watch(FolderStore, method)
for method in ("query", "insert"):
    watch(DuckDB, method)
# Small pieces, so that a kill can fall between two commits.
DuckDB.piece_bytes = 100_000
main(sys.argv[3:])
