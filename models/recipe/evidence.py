"""What the product's own pipeline finds in each sample, before the model has its say."""

import hashlib
import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from bench.workers import mapped
from causeline import Assignment, Document, Settings, Stage
from causeline.core.candidate import Candidate
from causeline.pipeline import finished_analysis
from causeline.pipeline.analysis import Analysis
from causeline.pipeline.decision import FileFacts
from causeline.stages.model.alternatives import Findings
from causeline.stages.model.features import Features, extract_features

Code = tuple[str, str]
"""A program, and the prelude that runs before it."""
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Evidence:
    """All that `decide` is given, but for the model's weighing. `findings` is None where there is proof."""

    candidates: Sequence[Candidate]
    facts: FileFacts
    findings: Findings | None


@dataclass(frozen=True)
class Read:
    """A program that was only read: the encoder's input without the rules' marks, and with them."""

    plain: Features
    marked: Features
    evidence: Evidence


def read(code: Code) -> Read:
    analysis = _analysis(code, Stage.SYNTAX, Stage.RULES)
    return Read(extract_features(analysis.parsed, None), analysis.features(), _evidence(analysis))


def rehearsed(code: Code) -> Evidence:
    """Return the evidence on a program that is run in the sandbox, on guessed input."""
    return _evidence(_analysis(code, Stage.SYNTAX, Stage.RULES, Stage.RUN))


def _analysis(code: Code, *stages: Stage) -> Analysis:
    assignment = Assignment(name="training", files=("*",), prelude=code[1])
    return finished_analysis(Document(code[0]), Settings(assignment=assignment, stages=frozenset(stages)))


def _evidence(analysis: Analysis) -> Evidence:
    return Evidence(analysis.candidates, analysis.facts, analysis.findings(analysis.features()))


def for_each(step: Callable[[Code], _Result], codes: Sequence[Code], work: Path, jobs: int) -> list[_Result]:
    """Return a step's result for each program. Each is saved in `work` as it comes, and never made twice."""
    path, known = work / f"{step.__name__}.pickle", dict[str, _Result]()
    path.touch()
    with path.open("r+b") as file:
        end = 0
        with suppress(EOFError, pickle.UnpicklingError):  # An interruption may have cut the last one short.
            while True:
                known.update([pickle.load(file)])
                end = file.tell()
        file.truncate(file.seek(end))
        new = [code for code in dict.fromkeys(codes) if fingerprint(code) not in known]
        results = mapped(step, new, jobs=jobs if new else 1, chunk=32)
        shown = track(results, f"Programs {step.__name__}", total=len(new), console=Console(stderr=True))
        for code, result in zip(new, shown, strict=True):
            known[fingerprint(code)] = result
            pickle.dump((fingerprint(code), result), file)
    return [known[fingerprint(code)] for code in codes]


def fingerprint(*ingredients: object) -> str:
    return hashlib.sha256(ascii(ingredients).encode()).hexdigest()[:16]
