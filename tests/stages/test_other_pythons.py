"""The student's Python decides what is valid and what exists, whichever Python runs Causeline."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

from causeline import Document, Label, Settings, Stage, diagnose
from causeline.sandbox import Runner, find_interpreter
from causeline.sandbox.child.compiler import plain
from causeline.sandbox.other_python import python_of
from causeline.source.newer_trees import rebuilt
from causeline.stages.rules.newer_names import FIRST_VERSIONS
from projects import write
from pythons import other_python

VERSIONS = [f"3.{minor}" for minor in range(9, 16)]
STAGES = {Stage.SYNTAX, Stage.RULES, Stage.RUN, Stage.CAUSE}
EXCEPT = "try:\n    n = int('x')\nexcept ValueError, TypeError:\n    n = 0\n"
GENERICS = """\
type Pair[T] = tuple[T, T]
class Base[T]:
    pass
class Box[T](Base[T]):
    def kind(self):
        return T
print(Box().kind(), Pair[int])
"""
QUOTES = 'd = {"a": "1"}\nprint(f"{d["a"]} {"\\\\".join(d)}")\n'
# Each program with the version that first runs it, and the rule that names its fault in an older one.
NEWER = [
    ("3.10", "wrong-call", "print(list(zip([1], [2], strict=True)))\n"),
    ("3.10", "newer-name", "n = 5\nprint(n.bit_count())\n"),
    ("3.11", "undefined-name", "print(ExceptionGroup('a', [ValueError()]))\n"),
    ("3.12", "needs-newer-python", GENERICS),
    ("3.12", "broken-f-string", QUOTES),
    ("3.12", "newer-name", "from itertools import batched\nprint(list(batched('abc', 2)))\n"),
    ("3.12", "newer-name", "import math\nprint(math.sumprod([1], [2]))\n"),
    ("3.12", "newer-name", "print(len('ab').is_integer())\n"),
    ("3.13", "needs-newer-python", "def same[T = int](x: T):\n    return x\n"),
    ("3.13", "wrong-call", "print('aa'.replace('a', 'b', count=1))\n"),
    ("3.13", "undefined-name", "from math import *\nprint(fma(1, 2, 3))\n"),
    ("3.14", "except-form", EXCEPT + "print(n)\n"),
    ("3.14", "needs-newer-python", "name = 'Ada'\nprint(t'Hello {name!r}'.strings)\n"),
    ("3.14", "newer-name", "x = 1.5\nprint(x.from_number(2))\n"),
    ("3.15", "undefined-name", "print(frozendict(a=1)['a'])\n"),
    ("3.15", "needs-newer-python", "lazy import json\nprint(json.dumps(1))\n"),
]
# Syntax that Causeline's own Python may lack, in lines that leave `n` at 0.
PREFACES = [
    ("3.12", GENERICS + "n = 0\n"),
    ("3.12", QUOTES + "n = 0\n"),
    ("3.14", EXCEPT),
    ("3.14", "n = len(t'{1}'.strings[0])\n"),
    ("3.15", "lazy import json\nn = len({**d for d in [{}]}) + sum([*r for r in [[0]]])\n"),
]


def findings(text, version, path=None, **settings):
    settings = {"stages": STAGES, "trial_seconds": 0} | settings
    diagnosis = diagnose(Document(text, path), Settings(python=other_python(version), **settings))
    assert not diagnosis.notices
    return diagnosis.findings


def before(version):
    return VERSIONS[VERSIONS.index(version) - 1]


@pytest.mark.parametrize(("version", "rule", "text"), NEWER)
def test_what_the_students_python_has_is_no_error(version, rule, text):
    assert findings(text, version) == ()


@pytest.mark.parametrize(("version", "rule", "text"), NEWER)
def test_what_it_lacks_is_an_error_that_names_the_version(version, rule, text):
    found = findings(text, before(version))
    assert {each.rule for each in found} == {rule}
    assert rule == "wrong-call" or version in found[0].message


@pytest.mark.parametrize(("version", "preface"), PREFACES)
def test_a_crash_among_newer_syntax_is_followed_to_its_cause(version, preface):
    [found] = findings(preface + "word = str(n)\nprint(n)\nprint(word + 1)\n", version)
    above = preface.count("\n")
    assert (found.label, found.cause.line, found.effect.line) == (Label.TYPE_ERROR, above + 1, above + 3)


@pytest.mark.parametrize(("version", "preface"), PREFACES)
def test_newer_syntax_is_not_blamed_for_a_slip_beside_it(version, preface):
    [found] = findings(preface + "if n\n    print(n)\n", version)
    assert (found.rule, found.effect.line) == ("missing-colon", preface.count("\n") + 1)


@pytest.mark.parametrize(
    ("version", "text", "rule"),
    [
        ("3.12", "def first[T](items)\n    return items[0]\n", "missing-colon"),
        ("3.12", 'd = {"a": 1}\nprint(f"{d["a"]}"\n', "unclosed-bracket"),
        ("3.14", "try:\n    pass\nexcept ValueError, TypeError\n    pass\n", "missing-colon"),
        ("3.13", "try:\n    int('x')\nexcept ValueError, e:\n    print(e)\n", "python-2"),
    ],
)
def test_a_slip_in_the_same_statement_is_the_only_finding(version, text, rule):
    assert [each.rule for each in findings(text, version)] == [rule]


@pytest.mark.parametrize(("version", "preface"), PREFACES)
def test_an_imported_module_is_judged_by_the_same_python(version, preface, tmp_path):
    write(tmp_path, {"helper.py": preface + "def half(x):\n    print(x / 2)\n"})
    main = tmp_path / "main.py"
    assert findings("import helper\nhelper.half(1)\n", version, main) == ()
    [crash] = findings("import helper\nprint(helper.half(1) + 1)\n", version, main)
    assert (crash.label, crash.cause.inside.document.path.name) == (Label.TYPE_ERROR, "helper.py")
    [error] = findings("import helper\n", before(version), main)
    assert (error.label, error.effect.inside.document.path.name) == (Label.SYNTAX_ERROR, "helper.py")


def test_trial_edits_work_among_newer_syntax():
    text = 'def total[T](xs):\n    """\n    >>> total([1, 2])\n    3\n    """\n    s = 1\n'
    [found] = findings(text + "    for x in xs:\n        s += x\n    return s\n", "3.13", trial_seconds=60)
    assert (found.label, found.cause.line, found.is_cause_a_guess) == (Label.LOGIC_ERROR, 6, False)


def test_a_notebook_with_newer_syntax():
    notebook = Document.from_cells([GENERICS, QUOTES, "print(d['b'])"])
    settings = Settings(python=other_python("3.13"), stages=STAGES, trial_seconds=0)
    assert [each.label for each in diagnose(notebook, settings).findings] == [Label.KEY_ERROR]


def test_a_long_program_with_newer_syntax_is_read_whole():
    text = "".join(f"def f{n}[T](x):\n    return x + {n}\n" for n in range(400)) + "print(f399(totl))\n"
    [found] = findings(text, "3.13", run="never")
    assert (found.rule, found.effect.line) == ("undefined-name", 801)


@pytest.mark.parametrize(
    ("text", "module", "has_it", "lacks_it"),
    [
        ("print(batched('ab', 1))\n", "itertools", "3.12", "3.11"),
        ("chunk.upper()\n", "chunk", "3.12", "3.13"),
    ],
)
def test_only_an_import_that_would_work_is_advised(text, module, has_it, lacks_it):
    advised, plain_one = (findings(text, each, depth="fix")[0].message for each in (has_it, lacks_it))
    assert module in advised and ["top of the file" in each for each in (advised, plain_one)] == [True, False]


def test_a_file_named_like_a_module_that_has_gone_is_followed(tmp_path):
    write(tmp_path, {"pipes.py": "def half(x):\n    print(x / 2)\n"})
    [found] = findings("import pipes\nprint(pipes.half(1) + 1)\n", "3.13", tmp_path / "main.py")
    assert found.cause.inside.document.path.name == "pipes.py"


@pytest.mark.parametrize("version", VERSIONS)
def test_the_versions_in_the_messages_are_right(version):
    script = (
        "import pkgutil, sys\n"
        "for name in sys.argv[1:]:\n"
        "    owner, _, last = name.rpartition('.')\n"
        "    path = f'builtins.{owner}' if owner in ('int', 'float') else owner or 'builtins'\n"
        "    print(name if hasattr(pkgutil.resolve_name(path), last) else '')\n"
    )
    found = subprocess.check_output([other_python(version), "-c", script, *FIRST_VERSIONS], text=True)
    minor = int(version[2:])
    assert found.split() == [name for name, first in FIRST_VERSIONS.items() if first <= (3, minor)]


def test_a_tree_comes_through_json_unchanged():
    literals = "x = 1e999, 2j, b'\\xff', ..., None, True, '\\ud800é', 0x" + "f" * 40 + "\n"
    for source in (
        literals,
        Path(json.decoder.__file__).read_text("utf-8"),
        Path(__file__).read_text("utf-8"),
    ):
        tree = ast.parse(source)
        again = rebuilt(json.loads(json.dumps(plain(tree))))
        assert ast.dump(again, include_attributes=True) == ast.dump(tree, include_attributes=True)


def test_a_python_of_our_own_version_is_asked_nothing(monkeypatch):
    monkeypatch.setattr(Runner, "ask_compiler", lambda *_, **__: pytest.fail("asked"))
    assert python_of(find_interpreter(Path(sys.executable))).public_names("math")
    assert diagnose(Document("print('a'.upper())\n"), Settings(python=sys.executable)).findings == ()
