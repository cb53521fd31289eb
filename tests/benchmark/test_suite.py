"""The bundled suite's labels are what running its programs gives."""

import ast
import io
import itertools
import sys
from collections import Counter
from contextlib import redirect_stdout

import pytest

from bench.datasets.suite import read_programs
from causeline import Label

PROGRAMS = read_programs()
STEP_LIMIT = 50_000


class EndlessError(BaseException):
    pass


def passes(code, test):
    steps = itertools.count()

    def count_step(frame, event, argument):
        if next(steps) > STEP_LIMIT:
            raise EndlessError
        return count_step

    names, tracer = {"__name__": "__main__"}, sys.gettrace()
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(io.StringIO()) as output:
        patch.setattr(sys, "stdin", io.StringIO(test.get("stdin", "")))
        sys.settrace(count_step)
        try:
            exec(code, names)
            if "call" in test:
                return eval(test["call"], names) == ast.literal_eval(test["returns"])
        finally:
            sys.settrace(tracer)
    return output.getvalue() == test["stdout"]


def label_by_running(program):
    try:
        code = compile(program.code, program.id, "exec")
        verdicts = [passes(code, test) for test in program.tests]
    except EndlessError:
        return Label.LOGIC_ERROR
    except Exception as error:
        return Label.of_exception(type(error).__name__)
    return Label.NO_ERROR if all(verdicts) else Label.LOGIC_ERROR


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.id)
def test_running_gives_the_label(program):
    assert label_by_running(program) is program.label


def test_every_label_has_several_programs():
    counts = Counter(program.label for program in PROGRAMS)
    assert min(counts[label] for label in Label) >= 3
    assert len({program.id for program in PROGRAMS}) == len(PROGRAMS)
