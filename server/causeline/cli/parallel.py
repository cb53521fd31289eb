"""Working through many files on all cores, in order, whatever becomes of a worker.

The standard pools can't say which item killed a worker, nor stop one that hangs.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from causeline.cli import capacity, collect_less_often, set_up_log

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_MEMORY_A_WORKER = 400 << 20
_SECONDS_TO_TIDY_UP = 5
_DIED = "The process that was checking this file died. It may have run out of memory."


class WorkerError(Exception):
    """No worker can be started, so no item is to blame."""


def usable_cores() -> int:
    """Return the number of cores that this process may use, and has the memory for."""
    # Windows can't wait for more than 63 things at once.
    return max(1, min(capacity.cores(), capacity.free_memory() // _MEMORY_A_WORKER, 60))


def in_order(
    work: Callable[[Item], Answer],
    items: Sequence[Item],
    if_lost: Callable[[Item, str], Answer],
    *,
    jobs: int | None = None,
    patience: float = 600,
    on_each: Callable[[], None] = lambda: None,
) -> Generator[Answer, None, None]:
    """Yield `work(item)` for each item. Close the generator, as `contextlib.closing` does, to stop the work.

    Workers are fresh processes, so `work`, the items and the answers must be picklable. An item that kills
    two workers, or holds one for `patience` seconds, is answered by `if_lost(item, reason)`. `on_each` is
    called as items finish, in whatever order.
    """
    waiting = deque(range(len(items)))
    answers: dict[int, Answer] = {}
    tried: set[int] = set()
    workers: list[_Worker] = []
    jobs = min(jobs or usable_cores(), len(items))

    def settle(index: int, answer: Answer) -> None:
        answers[index] = answer
        on_each()

    def poll(worker: _Worker, has_message: bool) -> None:
        index = worker.index
        if has_message:
            with suppress(EOFError, OSError):
                answer = worker.receive()
                return None if index is None else settle(index, answer)
        elif index is None or time.monotonic() < worker.since + patience:
            return None
        worker.stop()
        worker.join()
        workers.remove(worker)
        if not worker.is_ready:
            raise WorkerError("its worker processes stop as soon as they are started")
        if index is None:
            return None
        if not has_message:
            return settle(index, if_lost(items[index], f"Checking this file took over {patience:g} seconds."))
        if index in tried:
            return settle(index, if_lost(items[index], _DIED))
        # The death may not be this item's doing.
        tried.add(index)
        return waiting.appendleft(index)

    try:
        for turn in range(len(items)):
            while turn not in answers:
                while waiting and len(workers) < jobs:
                    workers.append(_Worker(work))
                ready_pipes = wait([worker.pipe for worker in workers], timeout=0.5)
                for worker in list(workers):
                    poll(worker, worker.pipe in ready_pipes or worker.has_died())
                # Before an answer is passed on, so that no worker is idle while it is shown.
                for worker in workers:
                    if waiting and worker.is_ready and worker.index is None:
                        worker.give(waiting[0], items[waiting.popleft()])
            yield answers.pop(turn)
    finally:
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.join()


class _Worker:
    def __init__(self, work: Callable[[Any], Any]) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        is_verbose = logging.getLogger("causeline").isEnabledFor(logging.DEBUG)
        self._process = context.Process(target=_serve, args=(work, theirs, is_verbose), daemon=True)
        with _workers_environment():
            self._process.start()
        theirs.close()
        self.is_ready = False
        self.index: int | None = None
        self.since = 0.0

    def give(self, index: int, item: object) -> None:
        self.index, self.since = index, time.monotonic()
        with suppress(OSError):  # A death shows when the answer is awaited.
            self.pipe.send(item)

    def has_died(self) -> bool:
        """On Windows, the pipe doesn't tell of a worker that dies before it has taken its end."""
        return not self._process.is_alive()

    def receive(self) -> Any:
        """Return the worker's next message. The first only says that it is ready."""
        if not self.pipe.poll():
            raise EOFError
        answer = self.pipe.recv()
        self.is_ready, self.index = True, None
        return answer

    def stop(self) -> None:
        self.pipe.close()
        if self.index is not None or not self.is_ready:
            self._process.terminate()

    def join(self) -> None:
        self._process.join(_SECONDS_TO_TIDY_UP)
        self._process.kill()
        self._process.join()


@contextmanager
def _workers_environment() -> Iterator[None]:
    """Make new workers ignore Ctrl-C, and not import a student's `signal.py` from the working folder."""
    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        if not os.environ.get("PYTHONSAFEPATH"):
            os.environ["PYTHONSAFEPATH"] = "1"
            undo.callback(os.environ.pop, "PYTHONSAFEPATH")
        yield


def _serve(work: Callable[[Any], Any], pipe: Connection, is_verbose: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # An orderly exit, so that the programs being run and their folders go before the worker does.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    set_up_log(is_verbose=is_verbose, is_shown=is_verbose)
    collect_less_often()
    with suppress(EOFError, ConnectionError):
        pipe.send(None)
        while True:
            pipe.send(work(pipe.recv()))
