"""Run the command line, then print the seconds that it spent on the holds and their tables."""

import atexit
import sys
import time

from brink_elt.cli import main
from brink_elt.ledger import holds, landing

spent = []


def time_calls(module, name):
    original = getattr(module, name)

    def timed(*arguments):
        start = time.perf_counter()
        try:
            return original(*arguments)
        finally:
            spent.append(time.perf_counter() - start)

    setattr(module, name, timed)


# `run` is the statements that index the orders and note the moved ones.
for module, name in ((landing, "summarize"), (holds, "judge"), (landing, "run")):
    time_calls(module, name)
atexit.register(lambda: print(sum(spent)))
main(sys.argv[1:])
