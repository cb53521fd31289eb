"""A script that outlives the runner by a moment, to kill its workers and delete its folder.

It hears of workers as lines `+pid` and `-pid`. Its input ends when the runner does, even by SIGKILL.
A worker can't be trusted to notice that itself: a long computation in C lets no Python thread run.
"""

import os
import signal
import sys
import time
from contextlib import suppress


def kill_worker(pid: int) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)  # a worker leads a process group, which holds its job too


def main() -> None:
    workers = set()
    for line in sys.stdin:
        if line.startswith("+"):
            workers.add(int(line[1:]))
        else:
            workers.discard(int(line[1:]))
    for pid in workers:
        kill_worker(pid)

    import shutil

    # Windows keeps a killed process's files locked for a moment.
    for _ in range(20):
        shutil.rmtree(sys.argv[1], ignore_errors=True)
        if not os.path.exists(sys.argv[1]):  # noqa: PTH110
            break
        time.sleep(0.1)


if __name__ == "__main__":
    main()
