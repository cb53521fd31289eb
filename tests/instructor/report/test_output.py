"""The two files, from results that need no running."""

import csv
import io
from html.parser import HTMLParser

import pytest

from causeline import Document, Settings, Stage
from causeline.explain import render
from causeline.instructor.report.anonymise import Names, filled_in_without_comments, scrubbed, without_names
from causeline.instructor.report.groups import groups_of
from causeline.instructor.report.page import Circumstances, page
from causeline.instructor.report.results import FileResult, filled_in
from causeline.instructor.report.spreadsheet import spreadsheet
from causeline.instructor.report.submissions import Submission
from causeline.pipeline import conclusions
from causeline.pipeline.context import load_context

ABOUT = Circumstances(source=None, date="", method="", assignments=("Mean",))


def result(code, student="Ann", file="a.py", fill=filled_in):
    context = load_context(Document(code), Settings(stages={Stage.SYNTAX, Stage.RULES}))
    *_, conclusion = conclusions(context)
    blank = FileResult(student=student, file=file, assignment="Mean")
    return fill(blank, conclusion, render(conclusion, context.voice))


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.text += text


def test_students_text_stays_text_and_the_page_needs_nothing_else():
    markup = "</code><script>alert(1)</script><img src=x onerror=y>"
    results = [result(f"print('{markup}' + 1)", f'"{markup}', f"{markup}\u202e\udcff.py")]

    shown = Page(page(results, ABOUT))

    ids = {value for name, value in shown.attributes if name == "id"}
    assert shown.tags.count("script") == 1
    assert not {"img", "link"} & set(shown.tags)
    assert {value.removeprefix("#") for name, value in shown.attributes if name in ("href", "src")} <= ids
    assert f"print('{markup}' + 1)" in shown.text
    assert f"{markup}\\u202e\\udcff.py" in shown.text


def test_mistakes_are_ranked_by_students_not_files():
    results = [result("print(x)", "Ann", f"{n}.py") for n in range(3)]
    results += [result("print('a' + 1)", student) for student in ("Bo", "Cy")]
    results += [result("if 1\n  pass", student) for student in ("Di", "Ed", "Flo")]

    # A syntax error counts half.
    assert [each.students for each in groups_of(results)] == [["Bo", "Cy"], ["Di", "Ed", "Flo"], ["Ann"]]


@pytest.mark.parametrize(
    ("student", "cell"),
    [
        ('张三, "Jo"', '张三, "Jo"'),
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("-2", "'-2"),
        ("＝1", "'＝1"),
        ("a;=1", "a;'=1"),
        ("\t=1\n=2", "\\t=1\\n=2"),
        ("0071", "'0071"),
        ("202100012345678901", "'202100012345678901"),
        ("3-4", "'3-4"),
        ("20210001", "20210001"),
    ],
)
def test_a_spreadsheet_shows_each_text_as_it_is(student, cell):
    content = spreadsheet([result("x = 1\nprint(y)", student)])

    (row,) = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert content.startswith(b"\xef\xbb\xbfstudent,")
    assert (row["student"], row["label"], row["cause_line"]) == (cell, "NameError", "2")


CLASS = [
    Submission("Zoë Mark", "314159"),
    Submission("王秀英"),
    Submission("smithbob"),
    Submission("Max Li"),
    Submission("student-07"),
]


@pytest.mark.parametrize(
    ("author", "code", "shown"),
    [
        (0, "zoe_total = 'ZOË' + markZoe", "[name]_total = '[name]' + [name]"),
        (0, "id = 314159 + 31", "id = [name] + 31"),
        (0, "print('我是王秀英，秀英')", "print('我是[name]，[name]')"),
        (0, "print('Bob Smith', 'z.m@uni.example')", "print('[name]', '[name]')"),
        (0, "open('C:\\\\Users\\\\zm99\\\\a.txt')", "open('C:[name]\\\\a.txt')"),
        (4, "student = student07", "student = [name]"),
        (2, "print('Hi Bob')", "print('Hi [name]')"),
        (3, "mark = max(line), 'Max', 'Mark'", "mark = max(line), '[name]', '[name]'"),
    ],
)
def test_names_in_code_are_hidden(author, code, shown):
    assert scrubbed(code, Names.of([CLASS[author]]), Names.of(CLASS)) == shown


def test_no_name_is_left_in_either_file():
    code = '"""By\nZozo"""\n__author__ = "Zozo"\nprint("#1", zoe_sum  # Zozo wrote this\n'
    results = [result(code, "Zoë Mark", "Zozo/zoe.py", filled_in_without_comments), result("", "王秀英")]

    hidden = without_names(results, CLASS)

    shown = Page(page(hidden, ABOUT)).text + spreadsheet(hidden).decode()
    assert {each.student for each in hidden} == {"Student 1", "Student 2"}
    assert 'print("#1", [name]_sum  # …' in shown
    assert not [name for name in ("zozo", "zoe", "zoë", "王") if name in shown.lower()]
