"""Sharing a long job among processes, in a way that works on Windows and macOS too."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
# Called with what is being done, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]

_BATCH = 200
_work: Callable[[Any], Any]


def no_progress(activity: str, done: int, total: int) -> None:
    """For callers who do not want to hear of progress."""


def in_batches(
    make_worker: Callable[[], Callable[[Item], Result]],
    items: Sequence[Item],
    processes: int,
    items_per_process: int,
    tick: Callable[[int, int], None],
) -> Iterator[Result]:
    """Each item's result, in order. `make_worker` must pickle: each process calls it once.

    Starting a process costs about as much as `items_per_process` items, so fewer are done here.
    """
    size = min(_BATCH, items_per_process)
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    processes = min(processes, len(items) // items_per_process)
    done = 0
    for results in (
        _shared(make_worker, batches, processes) if processes > 1 else _here(make_worker, batches)
    ):
        done += len(results)
        tick(done, len(items))
        yield from results


def _here(
    make_worker: Callable[[], Callable[[Item], Result]], batches: list[Sequence[Item]]
) -> Iterator[list[Result]]:
    work = make_worker()
    return (list(map(work, batch)) for batch in batches)


def _shared(
    make_worker: Callable[[], Callable[[Item], Result]],
    batches: list[Sequence[Item]],
    processes: int,
) -> Iterator[list[Result]]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(processes, get_context("spawn"), _start, (make_worker,))
    try:
        yield from pool.map(_run, batches)
    finally:
        pool.shutdown(cancel_futures=True)


def _start(make_worker: Callable[[], Callable[[Any], Any]]) -> None:
    import os
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def leave_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    global _work
    # Ctrl-C is the parent's to handle; and a worker must not go on writing after it is killed.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=leave_with_parent, daemon=True).start()
    _work = make_worker()


def _run(batch: Sequence[Any]) -> list[Any]:
    return list(map(_work, batch))
