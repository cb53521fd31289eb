"""Programs of several files."""

from dataclasses import replace

import pytest

from causeline import Document, Label, Language, RunStatus, Settings, diagnose
from causeline.explain import render
from causeline.explain.presentation import finding_json
from causeline.pipeline import conclusions
from causeline.pipeline.context import load_context
from causeline.source.project.layout import project_root
from projects import check, place, write

SHOP = {
    "main.py": """
        import stock

        shelf = stock.load("stock.txt")
        stock.deliver(shelf, "pens", 5)
    """,
    "stock.py": """
        def load(name):
            shelf = {}
            for line in open(name):
                item, count = line.split()
                shelf[item] = count
            return shelf

        def deliver(shelf, item, count):
            shelf[item] += count
    """,
    "stock.txt": "pens 3\n",
}


def test_a_value_is_followed_through_another_file(tmp_path):
    [finding] = check(tmp_path, SHOP).findings

    assert (finding.rule, place(finding.cause), place(finding.effect)) == (
        "file-text-as-number",
        "3 -> stock.py:5",
        "4 -> stock.py:9",
    )
    assert "Line 5 of stock.py" in finding.message and "line 9 of stock.py" in finding.message


def test_json_writes_the_other_path_as_the_checked_one_is_written(tmp_path, monkeypatch):
    write(tmp_path / "shop", SHOP)
    monkeypatch.chdir(tmp_path)
    path = type(tmp_path)("shop/main.py")
    document = Document(path.read_text(), path)

    cause = finding_json(diagnose(document).findings[0], document)["cause"]

    assert (cause["line"], cause["inside"]["path"], cause["inside"]["line"]) == (
        3,
        str(path.with_name("stock.py")),
        5,
    )


def test_files_are_named_in_chinese(tmp_path):
    [finding] = check(tmp_path, SHOP, language=Language.SIMPLIFIED_CHINESE).findings
    assert "stock.py 的第 5 行" in finding.message


@pytest.mark.parametrize(
    ("importing", "call"),
    [
        ("import tools.text", "tools.text.shout"),
        ("import tools.text as words", "words.shout"),
        ("from tools import text", "text.shout"),
        ("from tools.text import shout", "shout"),
        ("from tools.text import shout as loud", "loud"),
        ("from tools.text import *", "shout"),
        ("from tools import shout", "shout"),
    ],
)
def test_every_form_of_import_is_followed(tmp_path, importing, call):
    files = {
        "main.py": f"{importing}\nresult = {call}('hi')\nprint(result + '!')\n",
        "tools/__init__.py": "from .text import shout\n",
        "tools/text.py": "def shout(word):\n    print(word.upper())\n",
    }
    [finding] = check(tmp_path, files).findings
    assert (place(finding.cause), place(finding.effect)) == ("2 -> text.py:2", 3)


def test_a_cause_in_the_checked_file_shows_in_the_other(tmp_path):
    files = {
        "main.py": "from ages import older\nage = input('Age? ')\nprint(older(age))\n",
        "ages.py": "def older(age):\n    return age + 1\n",
    }
    [finding] = check(tmp_path, files).findings
    assert (finding.rule, place(finding.cause), place(finding.effect)) == (
        "text-as-number",
        2,
        "3 -> ages.py:2",
    )


def test_each_file_has_its_own_variables(tmp_path):
    files = {
        "main.py": "import prices\nRATE = 2\nprint(prices.taxed(3))\n",
        "prices.py": "def taxed(price):\n    return price * RATE\n",
    }
    diagnosis = check(tmp_path, files)
    assert (diagnosis.label, place(diagnosis.findings[0].effect)) == (Label.NAME_ERROR, "3 -> prices.py:2")
    assert diagnosis.findings[0].rule == "undefined-name"


def test_input_that_another_file_reads_or_converts_is_guessed_to_suit(tmp_path):
    files = {
        "main.py": "import forms\nprint(forms.ask() + forms.number(input()))\n",
        "forms.py": "def ask():\n    return int(input())\n\ndef number(text):\n    return float(text)\n",
    }
    diagnosis = check(tmp_path, files)
    assert not diagnosis.findings and diagnosis.run.is_complete


def test_a_silent_mistake_elsewhere_counts_only_in_code_that_is_used(tmp_path):
    helpers = """
        def is_yes(answer):
            return answer == "y" or "yes"

        def total(numbers):
            for number in numbers:
                result = 0
                result += number
            return result
    """
    [finding] = check(
        tmp_path, {"main.py": "import helpers\nprint(helpers.total([1, 2]))\n", "helpers.py": helpers}
    ).findings
    assert (finding.label, place(finding.cause)) == (Label.LOGIC_ERROR, "2 -> helpers.py:6")


def test_an_endless_loop_in_another_file(tmp_path):
    files = {
        "main.py": "from clock import count\ncount(3)\n",
        "clock.py": "def count(n):\n    while n > 0:\n        n + 1\n",
    }
    diagnosis = check(tmp_path, files)
    assert (
        diagnosis.label is Label.LOGIC_ERROR
        and diagnosis.findings[0].cause.inside.document.path.name == "clock.py"
    )


def test_a_syntax_error_in_an_imported_file_is_shown_at_the_import(tmp_path):
    diagnosis = check(
        tmp_path, {"main.py": "print(1)\nimport menu\n", "menu.py": "def show()\n    print(1)\n"}
    )
    [finding] = diagnosis.findings

    assert (diagnosis.label, place(finding.effect), finding.edits) == (
        Label.SYNTAX_ERROR,
        "2 -> menu.py:1",
        (),
    )
    assert "menu.py" in str(diagnosis.run.words) and not diagnosis.run.is_complete


def test_unsaved_text_counts(tmp_path):
    write(tmp_path, SHOP)
    context = load_context(Document((tmp_path / "main.py").read_text(), tmp_path / "main.py"), Settings())
    mended = (tmp_path / "stock.py").read_text().replace("= count\n    return", "= int(count)\n    return")

    *_, last = conclusions(replace(context, unsaved={tmp_path / "stock.py": mended}))

    assert render(last, context.voice).label is Label.NO_ERROR


def test_a_notebook_imports_a_module(tmp_path):
    write(tmp_path, SHOP)
    cells = ["import stock", None, 'shelf = stock.load("stock.txt")\nstock.deliver(shelf, "pens", 5)']
    document = Document.from_cells(cells, tmp_path / "shop.ipynb")

    [finding] = diagnose(document).findings

    assert (document.line_in_cell(finding.effect.line), finding.effect.inside.span.line) == ((3, 2), 9)


PACKAGE = {
    "main.py": "from app.views import menu\nprint(menu.title())\n",
    "app/__init__.py": "from .config import NAME\nfrom .views import WIDTH\n",
    "app/config.py": "NAME = 'Library'\n",
    "app/views/__init__.py": "from ..config import NAME\nWIDTH = 40\n",
    "app/views/menu.py": "from .. import config\nfrom app.config import NAME\n"
    "def title():\n    return config.NAME + NAME\n",
    "app/views/help.py": "from app.config import NAME\nprint(NAME)\n",
    "app/__main__.py": "from .views.menu import title\nprint(title())\n",
    "src/report.py": "import os\nprint(open(os.path.join('data', 'marks.txt')).read())\n",
    "src/own.py": "print(open('beside.txt').read())\n",
    "src/beside.txt": "1\n",
    "src/up.py": "print(open('../data/marks.txt').read())\n",
    "data/marks.txt": "3\n",
}


@pytest.mark.parametrize("is_root_given", [True, False])
@pytest.mark.parametrize("name", [name for name in PACKAGE if name.endswith(".py")])
def test_any_file_of_a_correct_project_runs(tmp_path, name, is_root_given):
    diagnosis = check(tmp_path, PACKAGE, name, root=tmp_path if is_root_given else None)
    assert (diagnosis.findings, diagnosis.run.status) == ((), RunStatus.RAN)


def test_a_script_with_a_relative_import_outside_any_package_is_wrong(tmp_path):
    files = {
        "week3/main.py": "from .helpers import greet\ngreet()\n",
        "week3/helpers.py": "def greet():\n    print(1)\n",
    }
    assert check(tmp_path, files, root=tmp_path).findings[0].exception.startswith("ImportError")


def test_a_file_that_is_nowhere_in_the_project_is_still_missing(tmp_path):
    files = {"src/report.py": "open('data/mark.txt')\n", "data/marks.txt": "3\n"}
    assert check(tmp_path, files).findings[0].rule == "no-such-file"


def test_nothing_above_a_given_root_or_hidden_is_joined(tmp_path):
    files = {"work/src/main.py": "import secret\n", "work/secret.py": "print(1 / 0)\n"}
    diagnosis = check(tmp_path, files, root=tmp_path / "work" / "src")
    assert (diagnosis.findings, diagnosis.run.status) == ((), RunStatus.LIBRARY_MISSING)


def test_a_project_never_reaches_the_home_folder(tmp_path, monkeypatch):
    write(
        tmp_path,
        {"home/pyproject.toml": "", "home/src/a.py": "", "home/work/setup.py": "", "home/work/a/b/c.py": ""},
    )
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    home = (tmp_path / "home").resolve()

    assert project_root(home / "src") == home / "src"
    assert project_root(home / "work" / "a" / "b") == home / "work"


def test_the_programs_own_name_among_its_arguments(tmp_path):
    code = "import sys\ntotal = 0\nfor word in sys.argv:\n    total += float(word)\nprint(total)\n"
    [finding] = check(tmp_path, {"add.py": code}).findings
    assert (finding.cause.line, finding.effect.line) == (3, 4) and "own name" in finding.message
