"""`python -m bench exercism`: whether tests in standard forms are run as pytest runs them."""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from rich.console import Console

from bench.exercism.mutants import Mutant, draw_mutants
from bench.metrics import share
from bench.records import DataError
from bench.terminal import show_figures
from bench.workers import mapped
from causeline import Certainty, Document, Settings, Verdict, diagnose

_SECONDS_FOR_PYTEST = 20


@dataclass(frozen=True)
class Solution:
    """An exercise's example solution, or a mutant of it. `name` is the file that the tests import."""

    folder: Path
    name: str
    source: str
    mutant: Mutant | None = None


@dataclass(frozen=True)
class Checked:
    exercise: str
    kind: str
    line: int | None
    has_passed: bool
    has_failed: bool
    passes_pytest: bool | None
    cause_line: int | None
    message: str


def report_on_exercism(arguments: Namespace, console: Console) -> int:
    examples = list(_examples(arguments.folder))
    if not examples:
        raise DataError(
            f"{arguments.folder} has no exercises/*/*/.meta/config.json. Give a clone of the track."
        )
    solutions = [
        *examples,
        *(each for one in examples for each in _mutants(one, arguments.mutants, arguments.seed)),
    ]
    with Console(stderr=True).status("Checking"):
        checked = list(mapped(partial(_check, python=arguments.python), solutions, jobs=arguments.jobs))
    untouched = checked[: len(examples)]
    figures = {
        "programs": len(untouched),
        "pass": share([each.has_passed for each in untouched]),
        "with a finding": share([each.cause_line is not None for each in untouched]),
    }
    show_figures("Exercism's example solutions", {"untouched": figures}, console)
    groups = defaultdict(list)
    for each in checked[len(examples) :]:
        for name in ("all", each.kind):
            groups[name].append(each)
    show_figures(
        "One-line mutants", {name: _figures(group) for name, group in sorted(groups.items())}, console
    )
    arguments.out.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps(asdict(each)) + "\n" for each in checked)
    (arguments.out / "exercism.jsonl").write_text("".join(lines), encoding="utf-8")
    return 0


def _figures(group: Sequence[Checked]) -> dict[str, float | None]:
    failing = [each for each in group if not each.passes_pytest]
    return {
        "mutants": len(group),
        "agree with pytest": share(
            [each.has_passed if each.passes_pytest else each.has_failed for each in group]
        ),
        "failing": len(failing),
        "cause right": share([each.cause_line == each.line for each in failing]),
    }


def _examples(track: Path) -> Iterator[Solution]:
    for config in sorted(track.glob("exercises/*/*/.meta/config.json")):
        folder = config.parents[1]
        try:
            files = json.loads(config.read_bytes())["files"]
            example = (files.get("example") or files["exemplar"])[0]
            yield Solution(
                folder, Path(files["solution"][0]).name, (folder / example).read_text(encoding="utf-8")
            )
        except (ValueError, LookupError, TypeError) as error:
            raise DataError(f"{config} doesn't name a solution and its example.") from error


def _mutants(example: Solution, count: int, seed: int) -> Iterator[Solution]:
    for mutant in draw_mutants(example.source, count, random.Random(f"{seed} {example.folder.name}")):
        yield replace(example, source=mutant.source, mutant=mutant)


def _check(solution: Solution, python: Path | None) -> Checked:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(
            shutil.copytree(solution.folder, Path(scratch, "exercise"), ignore=shutil.ignore_patterns(".*"))
        )
        (folder / solution.name).write_text(solution.source, encoding="utf-8")
        diagnosis = diagnose(Document(solution.source, folder / solution.name), Settings(python=python))
        passes_pytest = _passes_pytest(folder, python) if solution.mutant else None
    run, mutant = diagnosis.run, solution.mutant
    first = next((each for each in diagnosis.findings if each.certainty is not Certainty.POSSIBLE), None)
    return Checked(
        exercise=solution.folder.name,
        kind=mutant.kind if mutant else "",
        line=mutant.line if mutant else None,
        has_passed=bool(run and run.tests_passed == run.tests_total > 0),
        has_failed=bool(run and any(each.verdict is Verdict.FAILED for each in run.tests)),
        passes_pytest=passes_pytest,
        cause_line=(0 if first.cause.inside else first.cause.line) if first else None,
        message="\n".join(
            [str(run.words) if run else "", first.message if first else "", *diagnosis.notices]
        ),
    )


def _passes_pytest(folder: Path, python: Path | None) -> bool:
    command = [
        str(python or sys.executable),
        "-B",
        "-m",
        "pytest",
        "-xq",
        "--assert=plain",
        "-pno:cacheprovider",
    ]
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONHASHSEED": "0"}
    try:
        ran = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | environment,
            capture_output=True,
            timeout=_SECONDS_FOR_PYTEST,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False
    return ran.returncode == 0
