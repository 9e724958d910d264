"""Sharing a long job among processes, in a way that works on Windows and macOS too."""

import gc
from bisect import bisect
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

Item = TypeVar("Item")
Result = TypeVar("Result")
# Called with what is being done, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]

_BATCH = 200
# A class makes millions of small objects and hardly a cycle, so looking often is a waste.
LAZY_GC = (200_000, 50, 100)
_work: Callable[[Any], Any]


def no_progress(activity: str, done: int, total: int) -> None:
    """For callers who do not want to hear of progress."""


def in_batches(
    make_worker: Callable[[], Callable[[Item], Result]],
    items: Sequence[Item],
    processes: int,
    items_per_process: int,
    tick: Callable[[int, int], None],
) -> Generator[Result, None, None]:
    """Each item's result, in order. `make_worker` must pickle: each process calls it once.

    Starting a process costs about as much as `items_per_process` items, so fewer are done here.
    """
    size = min(_BATCH, items_per_process)
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    helpers = min(processes, len(items) // items_per_process) - 1
    with _helping(make_worker, batches, helpers) as futures:
        work, done = make_worker(), 0
        for batch in batches:
            # The helpers work from the last batch and this process from the first, until they meet.
            future = futures.pop() if futures else None
            if future is None or future.cancel():
                yield from map(work, batch)
            else:
                yield from future.result()
            done += len(batch)
            ahead = size * bisect(futures, False, key=lambda each: not each.done())
            tick(min(done + ahead, len(items)), len(items))


@contextmanager
def _helping(
    make_worker: Callable[[], Callable[[Item], Result]], batches: list[Sequence[Item]], helpers: int
) -> Iterator[list["Future[list[Result]]"]]:
    """A future for each batch, the last first; none where there are no helpers."""
    if helpers < 1:
        yield []
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(helpers, get_context("spawn"), _start, (make_worker,))
    try:
        yield [pool.submit(_run, batch) for batch in reversed(batches)]
    except BaseException:
        pool.shutdown(cancel_futures=True)  # nobody may still be writing while we clear up
        raise
    pool.shutdown(wait=False)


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
    gc.set_threshold(*LAZY_GC)
    _work = make_worker()


def _run(batch: Sequence[Any]) -> list[Any]:
    return list(map(_work, batch))
