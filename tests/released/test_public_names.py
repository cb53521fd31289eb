"""The names in `causeline.__all__`. Each lambda spells out a released signature. Additions are free."""

import dataclasses
import inspect
import threading
from operator import attrgetter
from unittest.mock import ANY

import pytest

import causeline
from causeline import Assignment, CourseTest, Diagnosis, Document, Label, Settings, Span

FUNCTIONS = {
    "analyse": lambda document, settings=None, cancel=None: ...,
    "diagnose": lambda document, settings=None, cancel=None: ...,
    "Cancel.is_set": lambda self: ...,
    "Cell.in_document": lambda self, span: ...,
    "Document.from_cells": lambda cells, path=None: ...,
    "Document.cell_at": lambda self, line: ...,
    "Document.locate": lambda self, span: ...,
    "Document.line_in_cell": lambda self, line: ...,
    "Document.line_span": lambda self, line: ...,
    "Document.node_span": lambda self, node: ...,
    "Document.byte_span": lambda self, line, offset, end_line, end_offset: ...,
    "Document.clamp": lambda self, span: ...,
    "Document.text_at": lambda self, span: ...,
    "Document.code": lambda self, node: ...,
    "Label.of_exception": lambda name: ...,
    "Language.of_locale": lambda locale: ...,
    "Words.markdown": lambda self: ...,
}


def diagnosis_fields(
    *, label, findings, probability=None, probabilities=ANY, kinds=(), run=None, stages=(), notices=()
): ...


def finding_fields(
    *,
    label,
    rule,
    certainty,
    cause,
    effect,
    explanation,
    calls=(),
    steps=(),
    exception=None,
    edits=(),
    is_cause_a_guess=False,
): ...


DATACLASSES = {
    "Cell": lambda number, first_line, last_line: ...,
    "Diagnosis": diagnosis_fields,
    "Document": lambda text, path=None, cells=None: ...,
    "Edit": lambda span, text: ...,
    "Explanation": lambda headline, story, next_step, meaning, hint=(), marked_hint=(): ...,
    "Finding": finding_fields,
    "RunSummary": lambda *, status, words, subject="", assignment=None, tests_passed=0, tests_total=0: ...,
    "Span": lambda line, column, end_line, end_column: ...,
    "Step": lambda place, words: ...,
    "Words": lambda pieces: ...,
}
PROPERTIES = {
    "Cell": ["rows"],
    "CourseTest": ["comparison", "margin"],
    "Document": ["is_notebook", "lines", "source"],
    "Explanation": ["details"],
    "Finding": ["message"],
    "Label": ["category", "is_error", "is_compile_error"],
}
# For each model, the fields that it needs, and the defaults of the others.
MODELS = {
    "Assignment": (
        {"name": "A", "files": ("a.py",)},
        {
            "statement": "",
            "reference": None,
            "starter": None,
            "prelude": "",
            "prompts": True,
            "time_limit": None,
            "compare": None,
            "tolerance": None,
            "require": (),
            "forbid": (),
            "hints": {},
            "generate": ANY,
            "tests": (),
        },
    ),
    "CourseTest": (
        {"stdout": "1"},
        {
            "stdin": "",
            "call": None,
            "returns": None,
            "code": None,
            "compare": None,
            "tolerance": None,
            "time_limit": None,
            "hint": "",
            "hidden": False,
        },
    ),
    "Settings": (
        {},
        {
            "run": "safe",
            "python": None,
            "root": None,
            "course_file": "nearest",
            "assignment": None,
            "model": None,
            "language": "en",
            "depth": None,
            "trial_seconds": 2.0,
            "stages": frozenset(causeline.Stage),
            "llm": "on-request",
            "rules_off": (),
            "predefined": (),
            "exam": False,
            "run_limit": "always",
            "depth_limit": "fix",
            "problem": None,
        },
    ),
}
ENUMS = {
    "Category": {"NO_ERROR": "NoError", "LOGIC_ERROR": "LogicError", "EXPLICIT_ERROR": "ExplicitError"},
    "Certainty": {"PROVEN": "proven", "LIKELY": "likely", "POSSIBLE": "possible"},
    "Depth": {"NUDGE": "nudge", "EXPLAIN": "explain", "FIX": "fix"},
    "Label": {
        "NO_ERROR": "NoError",
        "LOGIC_ERROR": "LogicError",
        "SYNTAX_ERROR": "SyntaxError",
        "NAME_ERROR": "NameError",
        "TYPE_ERROR": "TypeError",
        "INDENTATION_ERROR": "IndentationError",
        "UNBOUND_LOCAL_ERROR": "UnboundLocalError",
        "KEY_ERROR": "KeyError",
        "INDEX_ERROR": "IndexError",
        "EOF_ERROR": "EOFError",
        "RECURSION_ERROR": "RecursionError",
        "VALUE_ERROR": "ValueError",
        "TAB_ERROR": "TabError",
        "OTHER_ERROR": "OtherError",
    },
    "Language": {"ENGLISH": "en", "SIMPLIFIED_CHINESE": "zh-cn"},
    "RunLevel": {"NEVER": "never", "SAFE": "safe", "ALWAYS": "always"},
    "RunStatus": {
        "RAN": "ran",
        "NOT_ALLOWED": "not-allowed",
        "NEEDS_LIBRARY": "needs-library",
        "LIBRARY_MISSING": "library-missing",
        "OPENS_WINDOW": "opens-window",
        "STOPPED_BY_GUARD": "stopped-by-guard",
        "NOT_WRITTEN": "not-written",
        "PREDEFINED": "predefined",
        "RESTRICTED": "restricted",
        "EXAM": "exam",
        "UNAVAILABLE": "unavailable",
    },
    "Stage": {"SYNTAX": "syntax", "RULES": "rules", "RUN": "run", "MODEL": "model", "CAUSE": "cause"},
}


def test_every_name_is_exported():
    names = {*DATACLASSES, *MODELS, *ENUMS, "Cancel", "CancelledError", "analyse", "diagnose"}

    assert len(names) == 25
    assert names <= set(causeline.__all__)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_signature(name, assert_takes):
    assert_takes(attrgetter(name)(causeline), FUNCTIONS[name])


@pytest.mark.parametrize("name", DATACLASSES)
def test_a_dataclass(name, assert_takes):
    kind, released = getattr(causeline, name), DATACLASSES[name]

    assert_takes(kind, released)
    assert set(inspect.signature(released).parameters) <= {each.name for each in dataclasses.fields(kind)}
    assert kind.__dataclass_params__.frozen


@pytest.mark.parametrize("name", PROPERTIES)
def test_the_properties(name):
    for member in PROPERTIES[name]:
        assert not callable(getattr(getattr(causeline, name), member))


@pytest.mark.parametrize("name", MODELS)
def test_a_model(name):
    kind, (needed, defaults) = getattr(causeline, name), MODELS[name]
    made = kind(**needed)

    assert {key: getattr(made, key) for key in needed | defaults} == needed | defaults
    assert kind(**{key: getattr(made, key) for key in needed | defaults}) == made
    assert kind.model_config["frozen"]


@pytest.mark.parametrize("name", ENUMS)
def test_an_enum_with_its_order(name):
    members = [(each.name, str(each)) for each in getattr(causeline, name) if each.name in ENUMS[name]]

    assert members == list(ENUMS[name].items())
    assert issubclass(getattr(causeline, name), str)


def test_what_no_signature_shows():
    test = CourseTest(stdout="1")
    assignment = Assignment(name="A", files=["a.py"], test=[test])
    generating = {"tests": None, "numbers": None, "values": {}, "lengths": None, "letters": "", "seed": 0}

    assert assignment.tests == (test,)
    assert generating.items() <= assignment.generate.model_dump().items()
    assert (test.comparison, test.margin) == ("exact", 0)
    assert Diagnosis(label=Label.NO_ERROR, findings=()).probabilities == {}
    assert Span(1, 5, 1, 6) < Span(2, 0, 2, 1)


def test_the_manuals_example():
    document, settings = Document("age = input()\nprint(age + 1)\n"), Settings(run="never")
    diagnosis = causeline.diagnose(document, settings)
    finding = diagnosis.findings[0]

    assert (diagnosis.label, finding.rule, finding.certainty) == ("TypeError", "text-as-number", "likely")
    assert (finding.cause, finding.effect) == (Span(1, 6, 1, 13), Span(2, 6, 2, 13))
    assert finding.message.splitlines()[0] == str(finding.explanation.headline)
    assert ("age", True) in [(piece.text, piece.is_code) for piece in finding.explanation.headline.pieces]
    assert list(causeline.analyse(document, settings))[-1] == diagnosis


def test_the_manuals_notebook():
    notebook = Document.from_cells([None, "age = input()", "print(age + 1)"])
    cell, span = notebook.locate(causeline.diagnose(notebook).findings[0].cause)

    assert (cell.number, span.line) == (2, 1)
    assert notebook.text == "\nage = input()\n\nprint(age + 1)"


def test_cancelling():
    cancel = threading.Event()
    cancel.set()

    assert list(causeline.analyse(Document("print(1)\n"), cancel=cancel)) == []
    with pytest.raises(causeline.CancelledError):
        causeline.diagnose(Document("print(1)\n"), cancel=cancel)


def test_a_span_is_still_four_numbers():
    assert dataclasses.astuple(causeline.Span(1, 2, 3, 4)) == (1, 2, 3, 4)
