"""How many programs a second `causeline check` gets through."""

import json
import random
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bench.datasets import suite
from bench.datasets.corpus import read_corpus
from bench.speed.figure import Figure
from bench.speed.tools import Finished, Tool, ToolError, run_check


def measure_check(
    ours: Tool, others: Sequence[Tool], folder: Path, corpus: Path | None, limit: int
) -> Iterator[Figure]:
    if corpus:
        codes = [submission.code for submission, _ in read_corpus(corpus)]
    else:
        codes = [program.code for program in suite.read_programs()]
    codes = random.Random(0).sample(codes, min(limit, len(codes)))
    programs = write_programs(folder / "programs", codes)
    # The suite is so small that the start takes most of the time, so it has no target.
    name = f"Checking {len(codes):,} programs of the {'corpus' if corpus else 'bundled suite'}"
    rate = len(codes) / check_folder(ours, programs, len(codes)).seconds
    theirs = {tool.name: len(codes) / _seconds_of(tool, programs) for tool in others}
    yield Figure(name, rate, "a second", at_least=50 if corpus else None, others=theirs)
    if "pylint" in theirs:
        yield Figure("  beside pylint", rate / theirs["pylint"], "times", at_least=0.5 if corpus else None)


def _seconds_of(other: Tool, folder: Path) -> float:
    finished = run_check(other, folder)
    if finished.exit_code not in (0, other.exit_code_for_errors):
        raise ToolError(
            f"{other.name} exited with {finished.exit_code}, so it may not have checked every file."
        )
    return finished.seconds


def write_programs(folder: Path, codes: Iterable[str]) -> Path:
    folder.mkdir()
    for number, code in enumerate(codes):
        (folder / f"p{number:05}.py").write_bytes(code.encode(errors="replace"))
    return folder


def check_folder(ours: Tool, folder: Path, files: int) -> Finished:
    """Time `causeline check` on a folder. Raises ToolError unless every file got a label from all stages."""
    with tempfile.TemporaryFile() as output:
        finished = run_check(ours, folder, output)
        output.seek(0)
        answers = list(map(json.loads, output))
    if len(answers) != files:
        raise ToolError(f"Causeline answered for {len(answers):,} of {files:,} files.")
    for answer in answers:
        if problem := answer["error"] or " ".join(answer["notices"]):
            raise ToolError(f"Causeline couldn't check {answer['path']} in full: {problem}")
    return finished
