"""Rewrites a program and its tests into the other forms that students' work takes.

Each function returns None for a program that it doesn't suit.
"""

import ast
import re
from collections.abc import Callable, Sequence
from itertools import count, pairwise
from textwrap import indent

from causeline import CourseTest, Document
from causeline.source.compiler import tree_of

MODULE = "program"
_INPUT = re.compile(r"(?<![\w.])(?<!def )input\((?:'[^'\n]*'|\"[^\"\n]*\")?\)")
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_RUNNING = f"""
def printed_for(typed):
    with mock.patch("sys.stdin", io.StringIO(typed)), contextlib.redirect_stdout(io.StringIO()) as printed:
        runpy.run_module("{MODULE}", run_name="__main__")
    return printed.getvalue().split()
"""


def statements_of(code: str) -> list[tuple[ast.stmt, str]]:
    """Return each top-level statement with its lines. Of several on one line, the last is given the line."""
    body, lines = tree.body if (tree := tree_of(code)) else [], Document(code).lines
    starts = [min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) for node in body]
    rows = pairwise([*starts, len(lines) + 1])
    texts = ("".join(f"{line}\n" for line in lines[first - 1 : end - 1]) for first, end in rows)
    return list(zip(body, texts, strict=True))


def split_in_two(code: str, helper: str) -> tuple[str, str] | None:
    """Return the program without its functions and classes, and a module named `helper` that holds them."""
    statements = statements_of(code)
    if not (names := [node.name for node, _ in statements if isinstance(node, _DEFINITIONS)]):
        return None
    moved = "".join(text for node, text in statements if isinstance(node, _DEFINITIONS + _IMPORTS))
    left = "".join(text for node, text in statements if not isinstance(node, _DEFINITIONS))
    return f"from {helper} import {', '.join(names)}\n{left}", moved


def with_doctests(code: str, tests: Sequence[CourseTest]) -> str | None:
    examples = "".join(f">>> {each.call}\n{each.returns}\n" for each in tests if each.call and each.returns)
    return f"r'''\n{examples}'''\n{code}" if examples else None


def as_test_file(tests: Sequence[CourseTest], *, is_unittest: bool) -> str | None:
    """Return a file of tests for `MODULE`, which either call its functions or run it on their input."""
    calls = [(each.call, each.returns) for each in tests if each.call and each.returns]
    runs = [(f"printed_for({each.stdin!r})", repr(each.stdout.split())) for each in tests if each.stdout]
    if not calls and not runs:
        return None
    top = f"from {MODULE} import *\n" if calls else f"import contextlib, io, runpy\n{_RUNNING}"
    header, check = "def test_{0}():\n", "    assert ({1}) == ({2})\n"
    if is_unittest:
        header, check = "def test_{0}(self):\n", "    self.assertEqual({1}, {2})\n"
    body = "".join((header + check).format(number, *pair) for number, pair in enumerate(calls or runs))
    if is_unittest:
        body = f"class Tests(unittest.TestCase):\n{indent(body, '    ')}"
    return f"import unittest\nfrom unittest import mock\n{top}\n{body}"


def with_fixture(test_file: str) -> str:
    """Return plain test functions that each take a fixture, so that only pytest itself can run them."""
    return re.sub(r"^(def test_\d+)\(\)", r"\1(tmp_path)", test_file, flags=re.MULTILINE)


def with_arguments(code: str) -> str | None:
    """Return a program that takes its input from the command line."""
    body = _with_input_from(code, lambda number: f"sys.argv[{number + 1}]")
    return body and f"import sys\n{body}"


def with_turtle(code: str) -> str | None:
    """Return a program that asks in turtle's dialogs, and has the turtle write what it printed."""
    body = _with_input_from(code, lambda number: f"turtle.textinput('Value', 'Value {number}')")
    top = "import turtle\ndef show(*values, **_):\n    turtle.write(values)\n    turtle.forward(20)\n"
    return body and top + re.sub(r"(?<![\w.])print\(", "show(", body) + "\nturtle.done()\n"


def with_window(code: str) -> str | None:
    """Return a tkinter program that reads its input from fields when a button is pressed."""
    if not (body := _with_input_from(code, lambda number: f"field{number}.get()")):
        return None
    names = [f"field{number}" for number in range(len(_INPUT.findall(code)))]
    fields = "".join(f"{name} = tk.Entry(window)\n{name}.pack()\n" for name in names)
    return (
        f"import tkinter as tk\ndef pressed():\n{indent(body, '    ')}\nwindow = tk.Tk()\n{fields}"
        "tk.Button(window, text='Go', command=pressed).pack()\nwindow.mainloop()\n"
    )


def _with_input_from(code: str, source: Callable[[int], str]) -> str | None:
    numbers = count()
    body, replaced = _INPUT.subn(lambda _: source(next(numbers)), code)
    return body if replaced else None
