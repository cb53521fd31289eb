"""The ways in which the sweep has a program run. Each is made from the program and its own tests."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from threading import Event

from bench.reliability import rewriting
from bench.reliability.faults import BrokenPromiseError
from causeline import CourseTest, Diagnosis, Document
from causeline.config.examples import Example
from causeline.explain import render
from causeline.lsp.terminal import TerminalRun
from causeline.pipeline import conclusions, diagnosis_in, session_for
from causeline.pipeline.context import Context
from causeline.pipeline.playback import step_through
from causeline.pipeline.real_run import explain_crash, with_input
from causeline.sandbox import Recording
from causeline.stages.run.classics.bank import exercises

PROGRAM = f"{rewriting.MODULE}.py"
_TEST_FILE = f"test_{PROGRAM}"
_MOST_TESTS = 3
_TRIAL_SECONDS = 0.3
# Run in the sandbox, this shows what `python program.py` would, with Python's own traceback.
_AS_IN_A_TERMINAL = """
import traceback
try:
    exec(compile({code!r}, {file!r}, "exec"), {{**globals()}})
except Exception as error:
    traceback.print_exception(type(error), error, error.__traceback__.tb_next)
"""


def every_answer(context: Context) -> Iterator[Diagnosis]:
    return (render(each, context.voice) for each in conclusions(context))


@dataclass(frozen=True)
class Setup:
    """A folder of files, of which the first is checked, and what is asked about that one."""

    files: Mapping[str, str]
    tests: Sequence[CourseTest] = ()
    """The course's."""
    cells: Sequence[str] | None = None
    examples: tuple[Example, ...] = ()
    trial_seconds: float = 0
    ask: Callable[[Context], Iterator[Diagnosis]] = field(default=every_answer)

    def written_to(self, folder: Path) -> Document:
        for name, text in self.files.items():
            (folder / name).write_text(text, "utf-8", "replace", newline="")
        name, text = next(iter(self.files.items()))
        return Document.from_cells(self.cells, folder / name) if self.cells else Document(text, folder / name)


Way = Callable[[str, Sequence[CourseTest], Random], Setup | None]
"""Takes a program and a few of its tests. Returns None for a program that it doesn't suit."""


def _doctest(code: str, tests: Sequence[CourseTest], _: Random) -> Setup | None:
    return _alone(rewriting.with_doctests(code, tests))


def _unittest(code: str, tests: Sequence[CourseTest], chance: Random) -> Setup | None:
    return _with_test_file(code, rewriting.as_test_file(tests, is_unittest=True), chance)


def _pytest(code: str, tests: Sequence[CourseTest], chance: Random) -> Setup | None:
    text = rewriting.as_test_file(tests, is_unittest=False)
    return _with_test_file(code, text and chance.choice([text, rewriting.with_fixture(text)]), chance)


def _with_test_file(code: str, text: str | None, chance: Random) -> Setup | None:
    """Either of the two files may be the one that is open."""
    return Setup(dict(chance.sample([(PROGRAM, code), (_TEST_FILE, text)], 2))) if text else None


def _pairs(code: str, tests: Sequence[CourseTest], _: Random) -> Setup | None:
    files = {
        f"{number}.{ending}": text
        for number, test in enumerate(tests, 1)
        if test.stdout is not None
        for ending, text in (("in", test.stdin), ("out", test.stdout))
    }
    return Setup({PROGRAM: code, **files}) if files else None


def _project(code: str, tests: Sequence[CourseTest], chance: Random) -> Setup | None:
    if not (texts := rewriting.split_in_two(code, "helpers")):
        return None
    return Setup({PROGRAM: texts[0], "helpers.py": texts[1]}, chance.choice([tests, ()]))


def _example(code: str, tests: Sequence[CourseTest], _: Random) -> Setup | None:
    examples = tuple(Example(stdin=t.stdin, stdout=t.stdout, call=t.call, returns=t.returns) for t in tests)
    return Setup({PROGRAM: code}, examples=examples) if examples else None


def _terminal(code: str, tests: Sequence[CourseTest], chance: Random) -> Setup | None:
    """The student runs it, perhaps with a slip in their input, and the editor reads their terminal."""
    typed = chance.choice([*(each.stdin for each in tests[:1]), "3\n" * 9, "ten\n"])
    code += "".join(f"\nprint({each.call})" for each in tests if each.call)

    def ask(context: Context) -> Iterator[Diagnosis]:
        path = context.document.path
        assert path
        source = _AS_IN_A_TERMINAL.format(code=code, file=str(path))
        session = session_for(context.document, context.settings)
        console = session.run(source=source, stdin=typed, recording=Recording()).outcome.console
        shown = "".join(text for _, text in console.pieces).replace("\n", "\r\n")
        run = with_input(TerminalRun(f"python {PROGRAM}", shown, path.parent).own_run(), context, Event())
        yield explain_crash(context, run) if run.crash else diagnosis_in(replace(context, own_run=run))

    return Setup({PROGRAM: code}, ask=ask)


def _stepping(code: str, tests: Sequence[CourseTest], chance: Random) -> Setup | None:
    setup = _project(code, tests, chance) if chance.random() < 0.5 else None
    return replace(setup or Setup({PROGRAM: code}, chance.choice([tests, ()])), ask=_step)


def _step(context: Context) -> Iterator[Diagnosis]:
    *_, last = conclusions(context)
    yield render(last, context.voice)
    lines = next(((each.cause.line, each.effect.line) for each in last.mistakes), (None, None))
    if playback := step_through(context, Event(), cause_line=lines[0], effect_line=lines[1]):
        steps = playback.outcome.steps
        if not all(1 <= each.line <= len(playback.document.lines) for each in steps.steps):
            raise BrokenPromiseError("A step lies outside the files")
        if playback.start not in (each.number for each in steps.steps):
            raise BrokenPromiseError("Stepping opens at a step that has no picture")


def _classic(code: str, _: Sequence[CourseTest], chance: Random) -> Setup | None:
    """A function gets the name of a classic exercise, which it is then most unlikely to solve."""
    functions = [node for node, _ in rewriting.statements_of(code) if isinstance(node, ast.FunctionDef)]
    choices = [
        (function.name, exercise.names[0].replace(" ", "_"))
        for function in functions
        for exercise in exercises()
        if exercise.names and len(exercise.parameters) == len(function.args.args)
    ]
    if not choices:
        return None
    old, new = chance.choice(choices)
    return _alone(re.sub(rf"(?<![\w.]){old}\b", new, code))


def _trial_edits(code: str, tests: Sequence[CourseTest], _: Random) -> Setup | None:
    return Setup({PROGRAM: code}, tests, trial_seconds=_TRIAL_SECONDS)


def _notebook(code: str, _: Sequence[CourseTest], chance: Random) -> Setup | None:
    cells = [chance.choice(["", "%matplotlib inline\n", "%%time\n"])]
    for text in [text for _, text in rewriting.statements_of(code)] or [code]:
        cells[-1:] = [cells[-1], text] if chance.random() < 0.4 else [cells[-1] + text]
    return Setup({"program.ipynb": ""}, cells=cells)


def _alone(code: str | None) -> Setup | None:
    return Setup({PROGRAM: code}) if code else None


WAYS: Mapping[str, Way] = {
    "doctest": _doctest,
    "unittest": _unittest,
    "pytest": _pytest,
    "pairs": _pairs,
    "project": _project,
    "example": _example,
    "terminal": _terminal,
    "stepping": _stepping,
    "classic": _classic,
    "turtle": lambda code, *_: _alone(rewriting.with_turtle(code)),
    "tkinter": lambda code, *_: _alone(rewriting.with_window(code)),
    "arguments": lambda code, *_: _alone(rewriting.with_arguments(code)),
    "trials": _trial_edits,
    "notebook": _notebook,
}


def drawn_way(
    code: str, tests: Sequence[CourseTest], names: Sequence[str], chance: Random
) -> tuple[str, Setup] | None:
    """Return one of the named ways that suit the program, with its setup."""
    few = chance.sample(tests, min(len(tests), _MOST_TESTS))
    setups = ((name, WAYS[name](code, few, chance)) for name in chance.sample(names, len(names)))
    return next(((name, setup) for name, setup in setups if setup), None)
