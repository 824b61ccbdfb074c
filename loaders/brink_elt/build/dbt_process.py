"""Parse the dbt project, wait for a line of arguments on standard input, and build with them.

The process ends when that pipe closes, so it never outlives the loader or the loader's lock.
"""

import gc
import os
import queue
import sys
import threading


def main(shared_arguments: list[str]) -> int:
    requests: queue.Queue[list[str]] = queue.Queue()

    def listen() -> None:
        while line := os.read(0, 4096):
            requests.put(line.decode().split())
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    # Parsing builds a large, lasting heap, which the collector would scan again and again.
    gc.disable()

    from dbt.cli.main import dbtRunner
    from dbt.contracts.graph.manifest import Manifest

    manifest = dbtRunner().invoke(["parse", *shared_arguments]).result
    if not isinstance(manifest, Manifest):
        return 2
    gc.freeze()
    gc.set_threshold(200_000, 50)
    gc.enable()
    return int(not dbtRunner(manifest).invoke([*requests.get(), *shared_arguments]).success)


if __name__ == "__main__":
    status = main(sys.argv[1:])
    # Python would otherwise spend half a second on taking that heap apart.
    gc.freeze()
    sys.exit(status)
