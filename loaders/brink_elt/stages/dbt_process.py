"""dbt's command line, in a process that ends when the loader does and so never outlives its lock."""

import gc
import os
import threading


def _leave_when_the_pipe_closes() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_leave_when_the_pipe_closes, daemon=True).start()
    # dbt builds a large, lasting heap, which the default thresholds scan again and again.
    gc.set_threshold(200_000, 50)

    from dbt.cli.main import cli

    cli()
