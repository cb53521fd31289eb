"""Whether time and memory grow in step with the length of a file, and with the number of files."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bench.speed.client import Client
from bench.speed.figure import Figure
from bench.speed.folders import check_folder, write_programs
from bench.speed.programs import long_program, short_program
from bench.speed.tools import Tool
from causeline import Label

# What "about linear" allows: ten times the size may cost fifteen times as much.
_LEEWAY = 1.5


def measure_lines(ours: Tool, folder: Path, sizes: Sequence[int]) -> Iterator[Figure]:
    first, verdict, memory = dict[int, float](), dict[int, float](), dict[int, float]()
    with Client(ours, folder) as client:
        client.open("warm_up", short_program(0))
        client.verdict(Label.NO_ERROR)
        for size in sizes:
            program = long_program(size)
            text, label = program.version(1)
            client.open(program.name, text)
            first[size] = 1000 * client.diagnostics()
            verdict[size] = 1000 * client.verdict(label)
            memory[size] = client.megabytes()
            # Else the trial edits would be charged to the next size.
            client.change("")
            client.verdict(Label.NO_ERROR)
    yield from _growth("First diagnostics", "lines", "ms", first)
    yield from _growth("Verdict", "lines", "ms", verdict)
    yield from _growth("Memory", "lines", "MB", memory)


def measure_files(ours: Tool, folder: Path, sizes: Sequence[int]) -> Iterator[Figure]:
    finished = {
        size: check_folder(ours, write_programs(folder / str(size), map(short_program, range(size))), size)
        for size in sizes
    }
    yield from _growth("Time", "files", "s", {size: each.seconds for size, each in finished.items()})
    yield from _growth("Memory", "files", "MB", {size: each.megabytes for size, each in finished.items()})


def _growth(name: str, things: str, unit: str, values: Mapping[int, float]) -> Iterator[Figure]:
    before = None
    for size, value in values.items():
        most = None if before is None else _LEEWAY * values[before] * size / before
        yield Figure(f"{name}, {size:,} {things}", value, unit, at_most=most)
        before = size
