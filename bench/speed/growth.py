"""Whether time and memory grow in step with the length of a file, and with the number of files and tests."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median

from bench.speed.client import Client
from bench.speed.figure import Figure
from bench.speed.folders import check_folder, write_programs
from bench.speed.programs import long_program, project, short_program
from bench.speed.tools import Tool
from causeline import Label

# What "about linear" allows: ten times the size may cost fifteen times as much.
_LEEWAY = 1.5
_OPENINGS = 3


def measure_lines(ours: Tool, folder: Path, sizes: Sequence[int]) -> Iterator[Figure]:
    first, verdict, memory = dict[int, float](), dict[int, float](), dict[int, float]()
    with Client(ours, folder) as client:
        client.open("warm_up", short_program(0))
        client.verdict(Label.NO_ERROR)
        client.model_answer()
        for size in sizes:
            program, times = long_program(size), []
            for number in range(_OPENINGS):
                text, label = program.version(2 * number + 1)
                client.open(f"{program.name}_{number}", text)
                times.append((1000 * client.diagnostics(), 1000 * client.verdict(label)))
                memory[size] = max(memory.get(size, 0), client.megabytes())
                # Else the trial edits would be charged to the next opening.
                client.change("")
                client.verdict(Label.NO_ERROR)
            first[size], verdict[size] = map(median, zip(*times, strict=True))
    yield from _growth("First diagnostics", "lines", "ms", first)
    yield from _growth("Verdict", "lines", "ms", verdict)
    yield from _growth("Memory", "lines", "MB", memory)


def measure_project(ours: Tool, folder: Path, sizes: Sequence[int]) -> Iterator[Figure]:
    """Time an edit of a project's main file, with a tenth as many modules or tests as each size."""
    counts = [max(size // 10, 1) for size in sizes]
    modules = {n: _project_verdict(ours, folder / f"modules{n}", project(n, 1)) for n in counts}
    tests = {n: _project_verdict(ours, folder / f"tests{n}", project(1, n)) for n in counts}
    yield from _growth("Verdict", "modules", "ms", modules)
    yield from _growth("Verdict", "tests", "ms", tests)


def _project_verdict(ours: Tool, folder: Path, files: Mapping[str, str]) -> float:
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    with Client(ours, folder) as client:
        client.open("main", files["main.py"])
        client.verdict(Label.NO_ERROR)
        client.model_answer()
        times = []
        for number in range(_OPENINGS):
            client.change(f"{files['main.py']}edition = {number}\n")
            times.append(1000 * client.verdict(Label.NO_ERROR))
            client.model_answer()
        return median(times)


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
