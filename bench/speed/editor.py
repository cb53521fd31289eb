"""What a student waits for in the editor."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from bench.speed.client import Client
from bench.speed.figure import Figure, percentile
from bench.speed.programs import read_programs
from bench.speed.tools import Tool, ToolError, run_check
from causeline import Label

# Short enough that the trial edits after a crash are still going on, as they are for someone who types.
_SECONDS_BETWEEN_EDITS = 0.1
_EDITS_TO_A_START = 4


@dataclass
class _Session:
    """The times of one editing session, in milliseconds, and its peak memory."""

    first: list[float] = field(default_factory=list)
    verdicts: dict[str, list[float]] = field(default_factory=dict)
    model_answers: list[float] = field(default_factory=list)
    comments: list[float] = field(default_factory=list)
    half_typed: list[float] = field(default_factory=list)
    megabytes: float = 0


def measure_edits(ours: Tool, others: Sequence[Tool], folder: Path, edits: int) -> Iterator[Figure]:
    own = _edit(ours, folder, edits, has_verdicts=True)
    theirs = {tool.name: _edit(tool, folder, edits) for tool in others if tool.serve}
    firsts = {name: median(session.first) for name, session in theirs.items()}
    firsts |= {tool.name: 1000 * _command_seconds(tool, folder) for tool in others if not tool.serve}
    yield Figure("Edit to first diagnostics, median", median(own.first), "ms", at_most=50, others=firsts)
    yield from _beside_basedpyright(median(own.first), firsts, 0.1)
    yield Figure(
        "Half-typed line to its syntax error, median",
        median(own.half_typed),
        "ms",
        others={name: median(session.half_typed) for name, session in theirs.items()},
    )
    verdicts = [each for times in own.verdicts.values() for each in times]
    yield Figure("Edit to the rehearsal's verdict, p95", percentile(verdicts, 95), "ms", at_most=250)
    yield from _beside_basedpyright(percentile(verdicts, 95), firsts, 0.5)
    for name, times in own.verdicts.items():
        yield Figure(f"  {name}, median", median(times), "ms")
    yield Figure("Edit of a comment to the verdict, median", median(own.comments), "ms")
    yield Figure("Edit to the model's answer, p95", percentile(own.model_answers, 95), "ms")
    memory = {name: session.megabytes for name, session in theirs.items()}
    yield Figure("Memory of the server and its workers", own.megabytes, "MB", at_most=300, others=memory)


def _beside_basedpyright(milliseconds: float, medians: Mapping[str, float], most: float) -> Iterator[Figure]:
    if theirs := medians.get("basedpyright"):
        yield Figure("  beside basedpyright's median", milliseconds / theirs, "times", at_most=most)


def measure_start(ours: Tool, others: Sequence[Tool], folder: Path, edits: int) -> Iterator[Figure]:
    def seconds(tool: Tool) -> float:
        if not tool.serve:
            return _command_seconds(tool, folder)
        # The first start is not counted: it fills the caches of the disk and of Python.
        return median([_start(tool, folder) for _ in range(1 + max(1, edits // _EDITS_TO_A_START))][1:])

    theirs = {tool.name: seconds(tool) for tool in others}
    yield Figure("Start to first diagnostics, median", seconds(ours), "s", at_most=1.5, others=theirs)


def _start(tool: Tool, folder: Path) -> float:
    program = read_programs()[0]
    with Client(tool, folder) as client:
        client.open(program.name, program.code)
        return client.diagnostics()


def _command_seconds(tool: Tool, folder: Path) -> float:
    """Return the median time of a tool without a server, which an editor runs anew for every check."""
    times = []
    for program in read_programs():
        path = folder / f"{program.name}.py"
        path.write_text(program.code, encoding="utf-8")
        if (finished := run_check(tool, path)).exit_code:
            raise ToolError(f"{tool.name} exited with {finished.exit_code} on a correct program.")
        times.append(finished.seconds)
    return median(times)


def _edit(tool: Tool, folder: Path, edits: int, *, has_verdicts: bool = False) -> _Session:
    session = _Session()
    with Client(tool, folder) as client:
        for program in read_programs():
            client.open(program.name, program.code)
            client.diagnostics()
            if has_verdicts:
                client.verdict(Label.NO_ERROR)
                client.model_answer()
            for number in range(1, edits + 1):
                time.sleep(_SECONDS_BETWEEN_EDITS)
                text, label = program.version(number)
                client.change(text)
                session.first.append(1000 * client.diagnostics())
                if has_verdicts:
                    name = f"{program.name}, {'crashing' if label.is_error else 'correct'}"
                    session.verdicts.setdefault(name, []).append(1000 * client.verdict(label))
                    session.model_answers.append(1000 * client.model_answer())
                session.megabytes = max(session.megabytes, client.megabytes())
            if has_verdicts:
                time.sleep(_SECONDS_BETWEEN_EDITS)
                client.change(f"# A note\n{text}")
                session.comments.append(1000 * client.verdict(label))
                client.change(text)
                client.verdict(label)
            session.half_typed.append(1000 * _leave_half_typed(client, text))
    return session


def _leave_half_typed(client: Client, text: str) -> float:
    time.sleep(_SECONDS_BETWEEN_EDITS)
    client.change(f"{text}done = 1 +\n", is_finished=False)
    return client.diagnostics(error_line=text.count("\n"))
