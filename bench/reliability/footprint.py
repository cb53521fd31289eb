"""What a server and the processes that it starts take up, and what they leave behind."""

import random
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path

import psutil

_SECONDS_TO_LEAVE = 15


@dataclass(frozen=True)
class Footprint:
    """The resources in use. `megabytes`, `threads` and `handles` are the server's own."""

    megabytes: float
    processes: int
    threads: int
    handles: int
    temporary_files: int


# A process or a job's folder comes and goes, and memory is taken from the system in blocks.
_SLACK = Footprint(megabytes=8, processes=2, threads=2, handles=6, temporary_files=8)
# The server's caches take about 15 MB and 2,400 edits to fill, which is past a short soak's first quarter.
_EDITS_TO_FILL_CACHES, _MEGABYTES_OF_CACHES = 2400, 16


def early_and_late(footprints: Sequence[Footprint]) -> tuple[Footprint, Footprint]:
    """Return the peaks in the first quarter, when pools and caches fill, and in all the rest."""
    split = max(len(footprints) // 4, 1)
    return _most(footprints[:split]), _most(footprints[split:] or footprints)


def growth(footprints: Sequence[Footprint], edits: int) -> Iterator[str]:
    """Yield a sentence for each resource that grew after the first quarter of so many edits."""
    if not footprints:
        return
    early, late = early_and_late(footprints)
    filling = _MEGABYTES_OF_CACHES if edits // 4 < _EDITS_TO_FILL_CACHES else 0
    for name, slack in vars(replace(_SLACK, megabytes=_SLACK.megabytes + filling)).items():
        if (after := getattr(late, name)) > (before := getattr(early, name)) + slack:
            yield f"The server grew from {before:.0f} to {after:.0f} {name.replace('_', ' ')}."


def _most(footprints: Sequence[Footprint]) -> Footprint:
    return Footprint(*(max(getattr(each, part.name) for each in footprints) for part in fields(Footprint)))


class Family:
    """A server and every descendant seen so far: one whose parent was killed is no longer its child."""

    def __init__(self, server: psutil.Process, temporary: Path) -> None:
        self._server, self._temporary = server, temporary
        self._seen: set[psutil.Process] = set()

    def footprint(self) -> Footprint:
        server = self._server
        return Footprint(
            megabytes=server.memory_info().rss / 1e6,
            processes=1 + len(self._living()),
            threads=server.num_threads(),
            handles=server.num_fds() if psutil.POSIX else getattr(server, "num_handles")(),  # noqa: B009
            temporary_files=sum(1 for _ in self._temporary.rglob("*")),
        )

    def kill_one(self, rng: random.Random) -> str | None:
        """Kill a random descendant and return its role, or None if there was none or it had just ended."""
        with suppress(psutil.NoSuchProcess, IndexError):
            victim = rng.choice(self._living())
            role = self._role(victim)
            victim.kill()
            return role
        return None

    def leftovers(self) -> list[str]:
        """List the files and processes that outlast the ended server, and kill those processes."""
        deadline = time.monotonic() + _SECONDS_TO_LEAVE
        while (self._living() or any(self._temporary.iterdir())) and time.monotonic() < deadline:
            time.sleep(0.05)
        left = [f"Left behind: {path.name}" for path in self._temporary.iterdir()]
        for process in self._living():
            with suppress(psutil.NoSuchProcess):
                left.append(f"Left running: {' '.join(process.cmdline())}")
                process.kill()
        return left

    def _role(self, process: psutil.Process) -> str:
        if process.ppid() != self._server.pid:
            return "waiting program" if process.status() == psutil.STATUS_STOPPED else "running program"
        return "reaper" if any(word.endswith("reaper.py") for word in process.cmdline()) else "worker"

    def _living(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            self._seen.update(self._server.children(recursive=True))
        self._seen = set(filter(_is_alive, self._seen))
        return sorted(self._seen, key=lambda process: process.pid)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
