"""`python -m bench speed`: times and memory, each beside its target and the other tools' figures."""

import json
import platform
import re
import tempfile
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import psutil
from rich import box
from rich.console import Console
from rich.table import Table

from bench.speed import editor, folders, growth, keystrokes, tables
from bench.speed.figure import Figure, rounded
from bench.speed.tools import Tool, causeline, installed_tools
from bench.terminal import plain

PARTS = ("edit", "typing", "start", "table", "check", "lines", "files", "project")
_BUSY_PERCENT = 20


def report_on_speed(arguments: Namespace, console: Console) -> int:
    """Measure, show and save the figures. Exits 0 even if a target is missed, as machines differ."""
    arguments.out.mkdir(parents=True, exist_ok=True)
    ours, others = causeline(), installed_tools(arguments.tools)
    hardware, versions = _hardware(), [tool.version for tool in (ours, *others)]
    console.print(plain(hardware), plain(", ".join(versions)), sep="\n")
    parts = {}
    for part in (each for each in PARTS if each in arguments.parts):
        load = psutil.cpu_percent(interval=0.5)  # Of other work, as the benchmark is idle meanwhile.
        with Console(stderr=True).status(f"Measuring: {part}"), tempfile.TemporaryDirectory() as folder:
            figures = list(_measure(part, ours, others, Path(folder).resolve(), arguments))
        console.print(_table(part, figures))
        if load > _BUSY_PERCENT:
            console.print(
                plain(f"Other work was using {load:.0f}% of the cores: don't report these.", "yellow")
            )
        parts[part] = {"load_percent": load, "figures": list(map(asdict, figures))}
    path = arguments.out / f"speed.{'+'.join(parts)}.json"
    path.write_text(
        json.dumps({"hardware": hardware, "tools": versions, "parts": parts}, indent=2) + "\n",
        encoding="utf-8",
    )
    console.print(plain(f"Wrote {path}"), soft_wrap=True)
    return 0


def _measure(
    part: str, ours: Tool, others: Sequence[Tool], folder: Path, arguments: Namespace
) -> Iterator[Figure]:
    match part:
        case "edit":
            return editor.measure_edits(ours, others, folder, arguments.edits)
        case "typing":
            return keystrokes.measure_typing(ours, others, folder, arguments.typing_seconds)
        case "project":
            return growth.measure_project(ours, folder, arguments.sizes)
        case "start":
            return editor.measure_start(ours, others, folder, arguments.edits)
        case "table":
            return tables.measure_table(ours, folder, arguments.edits, arguments.megabytes)
        case "check":
            corpus = arguments.corpus and arguments.corpus / arguments.split
            return folders.measure_check(ours, others, folder, corpus, arguments.limit)
        case "lines":
            return growth.measure_lines(ours, folder, arguments.sizes)
    return growth.measure_files(ours, folder, arguments.sizes)


def _table(part: str, figures: Sequence[Figure]) -> Table:
    others = list(dict.fromkeys(name for figure in figures for name in figure.others))
    table = Table(part, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("Causeline", "target", *others):
        table.add_column(heading, justify="right", no_wrap=True)
    for figure in figures:
        target = plain(f"MISSED: {figure.target}", "bold red") if figure.is_missed else plain(figure.target)
        theirs = (rounded(figure.others[name]) if name in figure.others else "" for name in others)
        table.add_row(f"{figure.name} ({figure.unit})", rounded(figure.value), target, *theirs)
    return table


def _hardware() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{_processor()}, {psutil.cpu_count()} cores, {memory:.0f} GiB, {platform.system()} "
        f"{platform.release()}, Python {platform.python_version()}"
    )


def _processor() -> str:
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8")):
            return found[1]
    return platform.processor() or platform.machine()
