"""Sharing work among processes."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Answer = TypeVar("Answer")


def mapped(work: Callable[..., Answer], *items: Iterable[Any], jobs: int, chunk: int = 1) -> Iterator[Answer]:
    """Yield what `map` would, using `jobs` processes. One job runs in this process."""
    if jobs == 1:
        yield from map(work, *items)
        return
    # Not fork: the progress bar has a thread, and so may the model.
    with ProcessPoolExecutor(jobs, mp_context=multiprocessing.get_context("spawn")) as pool:
        try:
            yield from pool.map(work, *items, chunksize=chunk)
        finally:
            pool.shutdown(cancel_futures=True)
