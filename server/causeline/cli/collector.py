"""Python's garbage collector, set for a process that builds many syntax trees."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# By default it looks every 700 new objects, which costs a fifth of the start and of a long file's analysis.
_OBJECTS_BETWEEN_LOOKS = 50_000


def collect_less_often() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_LOOKS, 2, 2)


@contextmanager
def building_to_keep() -> Iterator[None]:
    """For imports: all that they make stays, so it is not worth a look, then or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
