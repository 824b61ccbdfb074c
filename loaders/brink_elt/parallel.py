"""Run calls side by side with a bounded number in flight, and yield their results in order."""

import gc
import math
import multiprocessing
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from functools import partial

from .errors import BrinkError

# Below this, starting processes costs more than it saves.
_WORTH_PROCESSES = 32 * 2**20
_TASK_BYTES = 2 * 2**20
_TASK_ITEMS = 100
_BYTES_IN_FLIGHT_FOR_EACH_WORKER = 24 * 2**20


def in_threads[T, R](
    work: Callable[[T], R], items: Iterable[T], threads: int, ahead: int = 0
) -> Iterator[R]:
    """The first error, or Ctrl-C, cancels the calls that have not begun. `ahead` more may wait."""
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from _bounded(pool, work, items, lambda _: 1, threads * 2 + ahead)
    finally:
        pool.shutdown(cancel_futures=True)


def for_each[T](
    work: Callable[[T], object], items: Iterable[T], threads: int, ahead: int = 0
) -> None:
    deque(in_threads(work, items, threads, ahead), maxlen=0)


def in_processes[T, R](
    work: Callable[[T], R],
    items: Sequence[T],
    size: Callable[[T], int],
    workers: int | None,
    threads: int,
) -> Iterator[R]:
    """For work that needs a core. `threads` overlaps the reads of small items within a process."""
    import loky

    workers = workers or loky.cpu_count()
    is_small = sum(map(size, items)) < _WORTH_PROCESSES or len(items) == 1
    # A daemon, such as a Celery worker, may not have children.
    if workers == 1 or is_small or multiprocessing.current_process().daemon:
        for task in groups(items, size, _TASK_BYTES, _TASK_ITEMS):
            yield from in_threads(work, task, min(threads, len(task)))
        return
    tasks = list(groups(items, size, _TASK_BYTES, _TASK_ITEMS))
    workers = min(workers, len(tasks))
    pool = loky.ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(os.getpid(),))
    try:
        for results in _bounded(
            pool,
            partial(_run_task, work, threads),
            tasks,
            lambda task: sum(map(size, task)),
            workers * _BYTES_IN_FLIGHT_FOR_EACH_WORKER,
        ):
            yield from results
    except BrokenExecutor:
        raise BrinkError(
            "A reader process died, perhaps for lack of memory. Run again, with fewer `workers`."
        ) from None
    finally:
        pool.shutdown(kill_workers=True)


def groups[T](
    items: Iterable[T], size: Callable[[T], int], limit: int, most: float = math.inf
) -> Iterator[list[T]]:
    """Consecutive items, each group ending once it reaches `limit` in size or `most` in number."""
    group: list[T] = []
    total = 0
    for item in items:
        group.append(item)
        total += size(item)
        if total >= limit or len(group) >= most:
            yield group
            group, total = [], 0
    if group:
        yield group


def collect_seldom() -> None:
    """For a process of our own: a load makes millions of containers, and almost no cycles."""
    gc.set_threshold(100_000)


def _bounded[T, R](
    pool: Executor, work: Callable[[T], R], items: Iterable[T], size: Callable[[T], int], limit: int
) -> Iterator[R]:
    flying: deque[tuple[Future[R], int]] = deque()
    total = 0
    for item in items:
        flying.append((pool.submit(work, item), size(item)))
        total += flying[-1][1]
        while flying and (flying[0][0].done() or (total >= limit and len(flying) > 1)):
            future, weight = flying.popleft()
            total -= weight
            yield future.result()
    while flying:
        yield flying.popleft()[0].result()


def _run_task[T, R](work: Callable[[T], R], threads: int, task: list[T]) -> list[R]:
    return list(in_threads(work, task, min(threads, len(task))))


def _start_worker(parent: int) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    collect_seldom()
