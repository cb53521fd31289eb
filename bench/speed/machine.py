"""What the figures were measured on."""

import platform
import re
from contextlib import suppress
from pathlib import Path

import psutil


def hardware() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{_processor()}, {psutil.cpu_count()} cores, {memory:.0f} GiB, {platform.system()} "
        f"{platform.release()}, Python {platform.python_version()}"
    )


def load() -> float:
    """The percentage of all cores that is in use while the benchmark itself does nothing."""
    return psutil.cpu_percent(interval=0.5)


def _processor() -> str:
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8")):
            return found[1]
    return platform.processor() or platform.machine()
