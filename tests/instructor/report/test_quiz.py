"""A report from the table of a Moodle quiz's responses."""

import csv
import io
import json
from pathlib import Path

import pytest

from causeline.instructor.report.quiz_table import read_table

COURSE = """version = 1
[[assignment]]
name = "Triple"
files = ["*.py"]
test = [{ call = "triple(5)", returns = "15" }]
[[assignment]]
name = "Double"
files = ["double.py"]
statement = "Read a number, and print twice as much."
test = [{ stdin = "4", stdout = "8" }]
[[assignment]]
name = "Square"
files = ["square.py"]
test = [{ stdin = "4", stdout = "16" }]
"""
WHO = ["Last name", "First name", "ID number", "Email address", "Status", "Grade/10.00"]
TRIPLE, DOUBLE = "def triple(n):\r\n    return 3 * n", "n = int(input())\r\nprint(2 * n)"


def row(last, first, number, *responses):
    return [last, first, number, f"{first}@example.org".lower(), "Finished", "-", *responses]


def table(*rows, headings=("Response 1",), who=WHO, encoding="utf-8-sig", above="", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([[*who, *headings], *rows])
    Path("quiz.csv").write_bytes((above + text.getvalue()).encode(encoding))
    return Path("quiz.csv")


@pytest.fixture(autouse=True)
def course(causeline):
    Path("causeline.toml").write_text(COURSE)


@pytest.fixture
def results(report):
    def run(*options):
        made = report("quiz.csv", "--course", ".", "--no-trials", *options)
        return made, [(each["student"], each["id"], each["assignment"], each["result"]) for each in made.rows]

    return run


def test_questions_are_known_by_their_text_or_function_and_the_last_response_counts(results):
    text = "READ a number, and print\ntwice as much."
    table(
        row("Lee", "Ann", "71", text, "print(9)", "?", "True", "?", "def triple(n):\r\n    return 1"),
        row("Lee", "Ann", "71", text, DOUBLE, "?", "False", "?", "-"),
        row("Lee", "Ann", "72", text, "-", "?", "True", "?", json.dumps({"answer_code": [TRIPLE]})),
        row("Kim", "Bo", "", *"------"),
        headings=[f"{kind} {n}" for n in (1, 2, 3) for kind in ("Question", "Response")],
    )
    made, found = results()

    assert found == [
        ("Ann Lee (71)", "71", "Double", "Passes the tests"),
        ("Ann Lee (71)", "71", "Triple", "Logic error"),
        ("Ann Lee (72)", "72", "Triple", "Passes the tests"),
        ("Bo Kim", "bo@example.org", "", "Not handed in"),
    ]
    assert [each["not_handed_in"] for each in made.rows[2:]] == ["Double", "Double | Triple"]
    assert "several attempts" in made.text


def test_questions_that_only_their_order_tells_apart_are_named_and_can_be_stated(results):
    table(row("Lee", "Ann", "71", TRIPLE, "print(16)", DOUBLE), headings=[f"Response {n}" for n in (1, 2, 3)])
    assert "takes question 2 for 'Double', question 3 for 'Square'" in results()[0].said

    made, found = results("--question", "3=double", "--question", "2=Square")
    assert [each[3] for each in found] == ["Passes the tests"] * 3
    assert "order" not in made.said


def test_names_addresses_and_user_names_are_hidden(results):
    table(row("Quist", "Odile", "oqst42", "def triple(n):\n    return 'oqst42 odile@example.org Quist'"))
    made, _ = results("--hide-names")

    assert not [name for name in ("oqst", "odile", "quist") if name in f"{made.html}{made.rows}".lower()]


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"delimiter": ";", "above": "sep=;\r\n"},
        {"delimiter": "\t", "encoding": "utf-16"},
        {"above": "Quiz 3\n\n", "lineterminator": "\n", "quoting": csv.QUOTE_ALL},
        {"who": ["姓", "名", "学号", "电子邮件地址", "状态", "成绩/10.00"], "headings": ["答案1"]},
    ],
    ids=range(5),
)
def test_however_the_table_was_saved(form):
    _, [attempt] = read_table(
        table(row("张", "Zoë", "", "'@cache\r\ndef f(a, b): ..."), [], ["Total", "", "", "", "", "7"], **form)
    )

    assert (attempt.student, attempt.id) == ("Zoë 张", "zoë@example.org")
    assert attempt.responses[1].code == "@cache\ndef f(a, b): ..."


def test_english_columns_may_be_in_any_order():
    _, [attempt] = read_table(
        table(["x = 1", "Ann", "Lee"], who=["Response 2"], headings=["First name", "Surname"])
    )

    assert (attempt.student, attempt.responses[2].code) == ("Ann Lee", "x = 1")


def test_of_three_columns_in_another_language_the_middle_one_is_the_response():
    path = table(
        row("Lee", "Ann", "", "?", "x = 1", "secret"), headings=["Frage 4", "Antwort 4", "Richtige Antwort 4"]
    )

    assert read_table(path)[1][0].responses[4].code == "x = 1"


@pytest.mark.parametrize(
    ("responses", "form", "options", "complaint"),
    [
        (["1.00"], {"headings": ["Q. 1 /1.00"]}, [], "choose Results and then Responses"),
        (["?", TRIPLE], {"headings": ["Frage 1", "Antwort 1"]}, [], "only the responses ticked"),
        (["x = 1      if x:          print(x)"], {}, [], "lost their line breaks"),
        (["print('é')"], {"encoding": "cp1252"}, [], "CSV UTF-8"),
        ([TRIPLE, "more"], {}, [], "Line 2 of quiz.csv has more cells"),
        ([DOUBLE], {}, [], "--question 2=NAME"),
        (["True"], {}, [], "has no program"),
        ([TRIPLE], {}, ["--question", "7=Triple"], "no question 7"),
        ([TRIPLE], {}, ["--question", "1=Tripel"], "Did you mean 'Triple'?"),
    ],
)
def test_what_stops_it(causeline, responses, form, options, complaint):
    table(row("Lee", "Ann", "71", *responses), **form)

    code, said = causeline("report", "quiz.csv", "--course", ".", "--out", "out", "--run", "never", *options)
    assert code == 2 and complaint in said


def test_a_table_that_is_cut_off_or_in_another_format(causeline):
    path = table(row("Lee", "Ann", "71", TRIPLE))
    path.write_bytes(path.read_bytes()[:-9])
    assert "line 2 of quiz.csv is damaged or cut off" in causeline("report", path, "--out", "out")[1]
    assert "Comma separated values" in causeline("report", path.rename("quiz.xlsx"), "--out", "out")[1]
