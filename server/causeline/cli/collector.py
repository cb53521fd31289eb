"""Python's garbage collector, set for a process that builds many syntax trees."""

import gc

# By default it looks every 700 new objects, which costs a fifth of the start and of a long file's analysis.
_OBJECTS_BETWEEN_LOOKS = 50_000


def collect_less_often() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_LOOKS, 2, 2)
