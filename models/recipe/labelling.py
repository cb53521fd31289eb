"""Labels a program by running it on its tests, with the product's own runner and rule."""

import ast
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from causeline import Document, Label, Settings, diagnose
from causeline.config.course import Assignment, CourseTest
from causeline.core.diagnosis import Stage
from causeline.sandbox import Ending, Job, Limits, Watch, find_interpreter
from causeline.sandbox.session import Session, shared_runner
from causeline.source.queries import imported_modules
from causeline.stages.run.attempt import Attempt
from causeline.stages.run.course_tests import failures_in, run_test

Test = Mapping[str, str]

# Enough lines for a recursion to reach Python's limit. An endless loop uses them up in milliseconds.
_WATCH = Watch(steps=15_000)
_LIMITS = Limits(seconds=0.3, memory=256 << 20, output=1 << 18)
_LIBRARY_LIMITS = Limits(seconds=10)
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)
_PLAIN_MODULES = (
    *("array", "ast", "bisect", "cmath", "collections", "copy", "decimal", "fractions", "functools"),
    *("heapq", "itertools", "math", "operator", "queue", "re", "statistics", "string", "sys", "typing"),
)


@dataclass(frozen=True)
class RunResult:
    """A program's label, its failing `line`, and what each finished test printed or returned.

    `label` is None when a guard stopped the program, which shows nothing about it.
    """

    label: Label | None
    line: int | None = None
    outputs: tuple[str, ...] = ()
    is_endless: bool = False


@dataclass(frozen=True)
class Draft:
    """A sample that has no label yet. `history` names what was done to it, and `lines` hold its mistakes."""

    problem: str
    code: str
    tests: tuple[Test, ...]
    prelude: str = ""
    libraries: bool = False
    is_exercise: bool = False
    history: str = ""
    lines: tuple[int, ...] = ()


@dataclass(frozen=True)
class LabelledDraft:
    """A draft that was run, with the kind of each of its mistakes. The one that the run met comes first."""

    draft: Draft
    kinds: tuple[Label, ...] = ()
    effect_line: int | None = None

    @property
    def label(self) -> Label:
        return self.kinds[0] if self.kinds else Label.NO_ERROR


Labeller = Callable[[Sequence[Draft]], Iterable[RunResult]]


def imports_only_plain_modules(code: str) -> bool:
    """Whether all its imports are standard modules that only compute, so that its runs repeat exactly."""
    return all(
        re.split(r"[. \t]", name.strip())[0] in _PLAIN_MODULES
        for package, names in _IMPORT.findall(code)
        for name in (package or names).split(",")
    )


def label_program(code: str, tests: Sequence[Test], prelude: str = "", libraries: bool = False) -> RunResult:
    """Run a program on tests and label it. A test that expects nothing can only crash or never end."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "<student>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return RunResult(Label.of_exception(type(error).__name__), error.lineno)
    session = _session(code, prelude, libraries)
    attempts, outputs = [], []
    for number, fields in enumerate(tests, 1):
        test = CourseTest.model_construct(None, **fields)
        attempts.append(Attempt(number, test, run_test(session, test)))
        outcome = attempts[-1].run.outcome
        if outcome.ending in (Ending.BLOCKED, Ending.LOST):
            return RunResult(None)
        if outcome.ending is not Ending.FINISHED:
            break  # No later test can change the label.
        outputs.append((outcome.returned or "") if test.call else outcome.stdout)
    if not (failures := failures_in(attempts)):
        return RunResult(Label.NO_ERROR, None, tuple(outputs))
    # A crash or an endless run ended the loop, so it is the last, and it outranks any wrong answer.
    label, run = failures[-1].label, failures[-1].run
    is_endless = run.outcome.ending not in (Ending.FINISHED, Ending.CRASHED)
    return RunResult(label, run.line if run.outcome.crash else None, tuple(outputs), is_endless)


def label_draft(draft: Draft) -> RunResult:
    return label_program(draft.code, draft.tests, draft.prelude, draft.libraries)


def foreseen_label(code: str, prelude: str = "") -> Label:
    """Return the label that the compiler and the rules give, with nothing run."""
    assignment = Assignment(name="training", files=("*",), prelude=prelude) if prelude else None
    settings = Settings(stages=frozenset({Stage.SYNTAX, Stage.RULES}), assignment=assignment)
    return diagnose(Document(code), settings).label


def _session(code: str, prelude: str, libraries: bool) -> Session:
    runner = shared_runner(find_interpreter(), libraries=libraries)
    if not libraries:
        return Session(runner, Job(code, prelude=prelude, watch=_WATCH, limits=_LIMITS), None)
    runner.warm(module for node in ast.parse(code).body for module in imported_modules(node))
    return Session(runner, Job(code, prelude=prelude, limits=_LIBRARY_LIMITS), None)
