"""Work that dies, hangs or dawdles. It has a module of its own, so that a worker process can import it."""

import os
import time


def misbehave(item):
    if item == "die":
        os._exit(9)
    time.sleep({"hang": 60, "dawdle": 0.3}.get(item, 0))
    return item.upper()
