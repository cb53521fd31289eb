"""How many cores and how much memory this process may use. A container shows all of its host's."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_OWN = Path("/proc/self")
# A limit and its use, in versions 2 and 1 of Linux's control groups. Above `high`, a process crawls.
_MEMORY_FILES = (
    ("memory.max", "memory.current"),
    ("memory.high", "memory.current"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes"),
)


def cores(process: Path = _OWN) -> int:
    """Return the cores that the process may run on, or the whole ones in its quota if those are fewer."""
    limits = [os.cpu_count() or 1]
    if sys.platform != "darwin":
        with suppress(psutil.Error, OSError):
            limits = [len(psutil.Process().cpu_affinity() or ()) or limits[0]]
    for group in _groups(process, "cpu"):
        match _numbers(group, "cpu.max") or _numbers(group, "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period] if period:
                limits.append(quota // period)
    return max(min(limits), 1)


def free_memory(process: Path = _OWN) -> int:
    """Return the bytes that the process can still get, from the machine and within its limits."""
    limits = [psutil.virtual_memory().available]
    for group in _groups(process, "memory"):
        # Cached files count as used, but give way.
        stats = dict(re.findall(r"^(\w+) (\d+)$", _text(group / "memory.stat"), re.MULTILINE))
        cached = sum(
            int(stats.get(f"total_{name}", stats.get(name, 0))) for name in ("active_file", "inactive_file")
        )
        for limit_file, use_file in _MEMORY_FILES:
            used = max(sum(_numbers(group, use_file)) - cached, 0)
            limits += [limit - used for limit in _numbers(group, limit_file)]
    return max(min(limits), 0)


def _groups(process: Path, controller: str) -> Iterator[Path]:
    """Yield the folders of the process's control group and of those around it, whose limits all hold."""
    mounts = re.findall(
        r"^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) \S+ (\S+)$", _text(process / "mountinfo"), re.MULTILINE
    )
    for controllers, own in re.findall(r"^\d+:([^:]*):(.*)$", _text(process / "cgroup"), re.MULTILINE):
        for root, mount_point, kind, options in mounts:
            is_first_version = kind == "cgroup" and controller in {*controllers.split(",")} & {
                *options.split(",")
            }
            if is_first_version or (kind == "cgroup2" and not controllers):
                # A container may have only its own part of the tree mounted.
                path, top = PurePosixPath(own), _unescaped(root)
                inside = path.relative_to(top) if path.is_relative_to(top) else PurePosixPath()
                yield from (Path(_unescaped(mount_point), each) for each in (inside, *inside.parents))


def _unescaped(path: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), path)


def _numbers(group: Path, *files: str) -> list[int]:
    """Return the numbers in the files. There are none where one says `max` or -1, for no limit."""
    words = [word for name in files for word in _text(group / name).split()]
    return list(map(int, words)) if all(map(str.isdecimal, words)) else []


def _text(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""
