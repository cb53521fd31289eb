"""The import paths that the manual and the docstrings offer, and those that define the public names."""

import pickle
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from unittest.mock import ANY

import pytest

import causeline
from causeline import Assignment, CourseTest, Document, Label, Settings, Span

HOMES = {
    "cancel": ["Cancel", "CancelledError"],
    "course": ["Assignment", "CourseTest"],
    "course.schema": ["Assignment", "CourseTest"],
    "diagnosis": ["Diagnosis", "Explanation", "Finding", "RunStatus", "RunSummary", "Stage", "Step"],
    "document": ["Cell", "Document", "Span"],
    "explain.voice": ["Depth", "Language"],
    "levels": ["RunLevel"],
    "mistake": ["Certainty", "Edit"],
    "pipeline": ["analyse", "diagnose"],
    "settings": ["RunLevel", "Settings"],
    "taxonomy": ["Category", "Label"],
    "words": ["Words"],
}
# A bare `import causeline` gives all of these as attributes.
LOADED = {module: names[0] for module, names in HOMES.items()} | {
    "errors": "UnavailableError",
    "rules.program": "Program",
    "run.course_tests": "run_test",
}
EVERY = LOADED | {"grading": "run_assignment", "layers.resolver": "resolve", "cli": "main"}
DOUBLE = Assignment(
    name="Double",
    files=["double.py"],
    tests=[CourseTest(stdin="2\n", stdout="4\n"), CourseTest(stdin="3\n", stdout="6\n")],
)
SQUARES = Document("print(int(input()) ** 2)\n")


def in_a_fresh_python(lines):
    done = subprocess.run([sys.executable, "-P", "-c", "\n".join(lines)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("module", HOMES)
def test_a_module_gives_the_very_same_objects(module):
    for name in HOMES[module]:
        assert getattr(import_module(f"causeline.{module}"), name) is getattr(causeline, name)


def test_attributes_after_a_bare_import():
    in_a_fresh_python(["import causeline", *(f"causeline.{path}.{name}" for path, name in LOADED.items())])


def test_import_of_a_dotted_path():
    in_a_fresh_python(f"import causeline.{path}; causeline.{path}.{name}" for path, name in EVERY.items())


def test_from_a_package_import_a_module():
    parts = [(*f"causeline.{path}".rsplit(".", 1), name) for path, name in EVERY.items()]

    in_a_fresh_python(f"from {package} import {module}; {module}.{name}" for package, module, name in parts)


def test_from_a_module_import_a_name():
    in_a_fresh_python(f"from causeline.{path} import {name}" for path, name in reversed(EVERY.items()))


def test_run_assignment(assert_takes):
    from causeline.grading import run_assignment

    attempts = run_assignment(DOUBLE, SQUARES)
    [crashed, _] = run_assignment(DOUBLE, Document("print(1 / 0)\n"), Settings(), None)

    assert_takes(run_assignment, lambda assignment, document, settings=None, cancel=None: ...)
    assert [(each.number, each.has_passed) for each in attempts] == [(1, True), (2, False)]
    assert tuple(each.test for each in attempts) == DOUBLE.tests
    assert (attempts[1].run.outcome.ending, attempts[1].run.outcome.stdout) == ("finished", "9\n")
    assert crashed.run.outcome.ending == "crashed"
    assert crashed.run.outcome.crash.exception == "ZeroDivisionError"


def test_nothing_may_run():
    from causeline.errors import UnavailableError
    from causeline.grading import run_assignment

    from causeline.pipeline import session_for

    with pytest.raises(UnavailableError):
        run_assignment(DOUBLE, SQUARES, Settings(run="never"))
    with pytest.raises(UnavailableError):
        session_for(SQUARES, Settings(run="never"))


@pytest.mark.parametrize("module", ["causeline.grading", "causeline.run.course_tests"])
def test_many_sources_in_turn(module, assert_takes):
    from causeline.pipeline import session_for

    run_test = import_module(module).run_test
    session, test = session_for(SQUARES, Settings(assignment=DOUBLE)), DOUBLE.tests[1]

    assert_takes(session_for, lambda document, settings, cancel=None: ...)
    assert run_test(session, test).outcome.stdout == "9\n"
    assert run_test(session, test, source="print(int(input()) * 2)\n").outcome.stdout == "6\n"


def test_resolve(folder, assert_takes):
    from causeline.layers.resolver import Asker, Source, resolve

    course_file = folder / "causeline.toml"
    course_file.write_text('version = 1\ndepth = "nudge"\n')
    asker = Asker(
        source=Source.EDITOR,
        choices={"trial_seconds": 1},
        defaults={"language": causeline.Language.SIMPLIFIED_CHINESE},
        is_trusted=True,
        workspace_run=causeline.RunLevel.NEVER,
    )
    plain = resolve(Asker(Source.FLAG), None).settings
    settings = resolve(asker=asker, course_file=course_file, root=folder).settings

    assert_takes(resolve, lambda asker, course_file, root=None: ...)
    assert_takes(Asker, lambda source, choices=ANY, defaults=ANY, is_trusted=True, workspace_run=None: ...)
    assert isinstance(plain, Settings)
    assert (plain.run, plain.depth, plain.course_file) == ("safe", "explain", None)
    assert (settings.run, settings.depth, settings.language) == ("never", "nudge", "zh-cn")
    assert (settings.trial_seconds, settings.root, settings.course_file) == (1, folder, course_file)
    assert resolve(Asker(Source.EDITOR, is_trusted=False), None).settings.run == "never"
    assert set(Source.__members__) >= {
        *("DEFAULT", "LAB", "FILE", "VARIABLE", "EDITOR", "FLAG"),
        *("COURSE", "GRANT", "LOCK", "EXAM", "DISTRUST", "PROBLEM"),
    }


def test_what_a_rule_is_written_with(assert_takes):
    from causeline.mistake import Mistake
    from causeline.rules.program import Program

    place = Span(1, 0, 1, 1)
    needed = {"rule": "is-for-equals", "label": Label.LOGIC_ERROR, "certainty": causeline.Certainty.LIKELY}
    defaults = {"variant": "", "facts": {}, "notes": (), "steps": (), "fix": None, "is_cause_a_guess": False}
    defaults |= {"calls": (), "exception": None, "edits": (), "hint": ""}
    fields = needed | defaults | {"cause": place, "effect": place}
    mistake = Mistake(**needed, cause=place, effect=place)

    assert {key: getattr(mistake, key) for key in fields} == fields
    assert Mistake(**fields) == mistake
    assert_takes(Program.nodes, lambda self, *kinds: ...)
    assert_takes(Program.failures, lambda self, kind: ...)
    assert_takes(Program.code, lambda self, node: ...)
    assert_takes(Program.mistake, lambda self, rule, label, node, cause=None, variant="", /, **facts: ...)
    assert_takes(Program.crash, lambda self, rule, visit, cause=None, variant="", /, **facts: ...)


def test_pickles_load_in_a_fresh_python(files):
    paths = [str(files / "pickles" / f"{name}.pickle") for name in ("settings", "document")]

    in_a_fresh_python(["import pickle", *(f"pickle.load(open({path!r}, 'rb'))" for path in paths)])


def test_a_pickled_document(files):
    document = pickle.loads((files / "pickles" / "document.pickle").read_bytes())

    assert document == Document.from_cells([None, "age = input()", "print(age + 1)"], Path("age.ipynb"))


def test_pickled_settings(files):
    settings = pickle.loads((files / "pickles" / "settings.pickle").read_bytes())

    assert type(settings) is Settings
    assert settings.run is causeline.RunLevel.SAFE
    assert (settings.language, settings.depth, settings.llm) == ("zh-cn", "nudge", "never")
    assert (settings.assignment.compare, settings.assignment.generate.seed) == ("loose", 0)
    assert causeline.diagnose(SQUARES, settings).run.tests_passed == 1
