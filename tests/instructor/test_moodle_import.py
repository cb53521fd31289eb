"""`causeline course import`, on exports in the form that Moodle writes."""

import base64
import json
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pytest

from causeline.config.course import Comparison, load_course
from causeline.instructor.moodle.html_text import as_text

SQUARE = "def square(n):\n    return n * n  # model\n"
STOCK_TEMPLATE = """{{ STUDENT_ANSWER }}

__student_answer__ = \"\"\"{{ STUDENT_ANSWER | e('py') }}\"\"\"

SEPARATOR = "#<ab@17943918#@>#"

{% for TEST in TESTCASES %}
{{ TEST.testcode }}
{% if not loop.last %}
print(SEPARATOR)
{% endif %}
{% endfor %}"""


def case(code="print(square(3))", expected="9", attributes="", **parts):
    parts = {"testcode": code, "expected": expected, "display": "SHOW", **parts}
    texts = (f"<{k}>\n  <text>{escape(v)}</text>\n</{k}>" for k, v in parts.items() if v is not None)
    return f"<testcase {attributes}>{''.join(texts)}</testcase>"


def file(name, content=b"1\n"):
    return (
        f'<file name={quoteattr(name)} path="/" encoding="base64">{base64.b64encode(content).decode()}</file>'
    )


def question(name="Square", *parts, kind="coderunner", text="<p>Square it.</p>", **fields):
    fields = {"coderunnertype": "python3", "answer": SQUARE, **fields}
    settings = "".join(f"<{key}>{escape(value)}</{key}>" for key, value in fields.items())
    return (
        f'<question type="{kind}"><name><text>{escape(name)}</text></name>\n'
        f'<questiontext format="html"><text><![CDATA[{text}]]></text></questiontext>\n'
        f"{settings}<testcases>{''.join(parts) or case()}</testcases></question>"
    )


def export(*questions):
    category = '<question type="category"><category><text>top</text></category></question>'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n{category}{"".join(questions)}</quiz>\n'


@pytest.fixture
def imported(causeline):
    def run(*questions, flags=(), content=None):
        Path("quiz.xml").write_bytes(export(*questions).encode() if content is None else content)
        return causeline("course", "import", "quiz.xml", "--out", "out", *flags)

    return run


def assignments():
    return load_course(Path("out/causeline.toml")).assignments


def written():
    paths = (path for path in Path().rglob("*") if path.is_file() and path.name != "quiz.xml")
    return {path.as_posix(): path.read_bytes() for path in paths}


SECRETIVE = question(
    "Square",
    case(),
    case("print(square(4))", "16", 'useasexample="1"', display="HIDE"),
    case("print(square(int(open('secret.txt').read())))", "5929", display="HIDE"),
    case("print(square(78))", "6084", display="HIDE_IF_FAIL"),
    case("print(square(79))", "6241", display="HIDE_IF_SUCCEED"),
    file("data.bin", b"\0\xff\r\n"),
    file("secret.txt", b"77"),
    answerpreload="def square(n):\n    pass",
    cputimelimitsecs="7",
    generalfeedback=SQUARE,
)


def test_only_what_students_see_is_imported(imported):
    code, out = imported(SECRETIVE)

    (assignment,) = assignments()
    files = written()
    assert code == 0
    assert "2 tests, 3 hidden left out" in out and "The model answer passes." in out
    assert (assignment.statement, assignment.time_limit, assignment.reference) == ("Square it.", 7, None)
    assert [(test.code, test.stdout) for test in assignment.tests] == [
        ("print(square(3))", "9"),
        ("print(square(4))", "16"),
    ]
    assert not any(secret in files["out/causeline.toml"] for secret in (b"model", b"5929", b"6084", b"6241"))
    del files["out/causeline.toml"]
    assert files == {
        "out/square/square.py": b"def square(n):\n    pass\n",
        "out/square/data.bin": b"\0\xff\r\n",
    }


def test_answers_and_hidden_tests_when_asked_for(imported, causeline):
    _, out = imported(SECRETIVE, flags=["--with-answers", "--with-hidden-tests"])

    assert "keep it from students" in out and "has the hidden tests" in out
    assert Path("out/solutions/square.py").read_text() == SQUARE
    code, out = causeline("course", "check", "--strict", "out")
    assert code == 0 and "passes all 5 tests" in out


def test_input_is_echoed_and_still_known_to_be_text(imported, causeline):
    test = case("", "Age: 20\n21", stdin="20")
    answer = "print(int(input('Age: ')) + 1)"
    _, out = imported(question("Age", test, coderunnertype="python3_w_input", answer=answer))

    assert "The model answer passes." in out
    for source, label, line in [
        ("age = input('Age: ')\nprint(age + 1)\n", "TypeError", 1),
        ("input()\ninput()\n", "EOFError", 2),
    ]:
        Path("out/age/age.py").write_text(source)
        report = json.loads(causeline("check", "--format", "json", "--trial-seconds", "0", "out")[1])
        assert (report["label"], report["findings"][0]["cause"]["line"]) == (label, line)


@pytest.mark.parametrize(
    ("grader", "expected", "comparison"),
    [("NearEqualityGrader", "A  9\n\nb", Comparison.LOOSE), ("RegexGrader", r"\d.^B$", Comparison.REGEX)],
)
def test_graders(imported, grader, expected, comparison):
    _, out = imported(question("Q", case("print('a', square(3)); print('B')", expected), grader=grader))

    assert assignments()[0].tests[0].comparison is comparison
    assert "The model answer passes." in out


def test_an_old_export(imported):
    old = [
        case(expected=None, display=None, output=text, attributes=f'hidden="{n}"')
        for n, text in enumerate("97")
    ]
    fields = {"per_test_template": "{{STUDENT_ANSWER}}\n{{TEST.testcode}}\n", "enable_combinator": "0"}
    code, _ = imported(question("Old", *old, coderunnertype="", coderunner_type="python3", **fields))

    assert code == 0
    assert [test.stdout for test in assignments()[0].tests] == ["9"]


def test_a_type_that_the_export_defines(imported):
    template = f"import math\n{STOCK_TEMPLATE}"
    fields = {"coderunnertype": "site", "prototypetype": "2", "template": template, "cputimelimitsecs": "4"}
    code, out = imported(
        question("Root", case("print(math.isqrt(square(3)))", "3"), coderunnertype="site"),
        question("PROTOTYPE_site", file("helper.py"), **fields),
    )

    (assignment,) = assignments()
    assert code == 0 and "The model answer passes." in out
    assert (assignment.prelude, assignment.time_limit) == ("import math\n", 4)
    assert Path("out/root/helper.py").exists()


@pytest.mark.parametrize(
    ("fields", "flags"),
    [
        ({"coderunnertype": "python3_site"}, ["--like-python3", "python3_site"]),
        ({"template": "{{ STUDENT_ANSWER }}\n{{ TEST.extra }}\n{{ TEST.testcode }}"}, ["--with-templates"]),
        ({"template": f"def right(n): return n * n\n{STOCK_TEMPLATE}"}, ["--with-templates"]),
    ],
)
def test_the_flag_that_a_refusal_names_works(imported, fields, flags):
    code, out = imported(question(**fields))
    assert (code, written()) == (2, {}) and " ".join(flags) in out

    code, out = imported(question(**fields), flags=flags)
    assert code == 0 and "The model answer passes." in out


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (question("Bad", kind="multichoice"), "a multichoice question"),
        (question("Bad", coderunnertype="c_function"), "only Python 3"),
        (question("Bad", coderunnertype="python2"), "only Python 3"),
        (question("Bad", grader="TemplateGrader"), "TemplateGrader"),
        (question("Bad", uiplugin="gapfiller"), "in a form"),
        (question("Bad", attachmentsrequired="1"), "attach files"),
        (question("Bad", case("print(square({{ n }}))"), twigall="1"), "Twig"),
        (question("Bad", template="lint('''{{ STUDENT_ANSWER | e('py') }}''')"), "its own template"),
        (question("Bad", template="lint('''\n{{ STUDENT_ANSWER }}\n''')"), "does more than run"),
        (question("Bad", '<file name="a.txt">?</file>'), "is damaged"),
        (question("Bad", file("A.txt"), file("a.TXT")), "one file on Windows"),
        (question("Bad", file("Causeline.toml")), "course file's place"),
        *((question("Bad", file(name)), "has a folder") for name in ("../a", "/tmp/a", "..\\a", "C:\\a")),
        *((question("Bad", file(name)), "hidden file") for name in ("..", ".env")),
        *(
            (question("Bad", file(name)), "doesn't allow")
            for name in ("", "NUL", "con.tar.gz", "a.", "a ", "C:a", "a?", "a\nb", "长" * 100)
        ),
    ],
    ids=lambda value: "" if "<" in value else value,
)
def test_a_question_that_cannot_be_converted_is_named(imported, bad, reason):
    code, out = imported(bad, question("Good"), flags=["--run", "never"])

    assert code == 1
    assert reason in next(line for line in out.split("\n") if line.startswith("Left out 'Bad'"))
    assert set(written()) == {"out/causeline.toml", "out/good/good.py"}


@pytest.mark.parametrize("code", ["print 'old'", "print('for' in __student_answer__)"])
def test_a_test_that_cannot_be_converted_is_named(imported, code):
    _, out = imported(question("Q", case(), case(code)))

    assert "Moodle's test 2 is left out" in out
    assert len(assignments()[0].tests) == 1


def test_a_model_answer_that_fails_is_reported(imported):
    code, out = imported(question("Q", case(expected="10")))

    assert code == 1 and "The model answer FAILS." in out and "`10`" in out


def test_names_are_safe_and_distinct(imported):
    names = {
        "../../Up": "up",
        "UP!": "up_2",
        "CON": "con_task",
        "Random": "random_task",
        "Solutions": "solutions_task",
        "causeline.toml": "causeline_toml",
        "***": "question",
        "第１题：求和": "第1题_求和",
        "x" * 300: "x" * 40,
    }
    twins = [question("Data", case(), file("data.py")), question("Data")]
    imported(*map(question, names), *twins, flags=["--run", "never"])

    expected = [f"{name}/{name}.py" for name in (*names.values(), "data_2", "data_2_2")]
    assert [each.starter for each in assignments()] == expected
    assert [each.name for each in assignments()] == [*names, "Data", "Data (2)"]


CHINESE = export(question("求平方", case("print('平方', square(3))", "平方 9\n"), text="<p>求平方。</p>"))


@pytest.mark.parametrize(
    "content",
    [
        CHINESE.encode("utf-8-sig"),
        CHINESE.encode("utf-16"),
        CHINESE.encode("utf-16-be"),
        CHINESE.encode("utf-16-le"),
        f"\ufeff{CHINESE}".encode("utf-16-be"),
        CHINESE.encode("utf-32"),
        f"\ufeff{CHINESE}".encode("utf-32-be"),
        CHINESE.replace("UTF-8", "UTF-16").encode(),
        CHINESE.replace("UTF-8", "Big5").encode("big5"),
        f"\n{CHINESE}<!-- 𠮷 -->".replace("UTF-8", "gbk").encode("gb18030"),
        CHINESE.replace("UTF-8", "GB2312").encode("gbk"),
        CHINESE.replace("UTF-8", "GBK").encode(),
        CHINESE.replace("\n", "\r\n").encode(),
        CHINESE.replace("9\n", "9&#13;\n").encode(),
        f"\n\n{CHINESE}".encode(),
    ],
    ids=range(15),
)
def test_however_the_export_was_saved(imported, content):
    imported(content=content, flags=["--run", "never"])

    (assignment,) = assignments()
    assert (assignment.name, assignment.statement) == ("求平方", "求平方。")
    assert assignment.tests[0].stdout == "平方 9\n"


def test_an_export_in_a_western_encoding_that_it_declares(imported):
    text = export(question("Café €", case("print(square(3))", "9\n"))).replace("UTF-8", "windows-1252")
    imported(content=text.encode("cp1252"), flags=["--run", "never"])

    assert [each.name for each in assignments()] == ["Café €"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "not whole, valid XML"),
        (CHINESE.encode()[:-20], "not whole, valid XML"),
        (CHINESE.encode("gbk"), "Save it as UTF-8"),
        (CHINESE.replace("UTF-8", "UTF-16").encode("gbk"), "Save it as UTF-8"),
        (CHINESE.replace("UTF-8", "klingon").encode("gbk"), "Save it as UTF-8"),
        (b"<html/>", "no <quiz>"),
        (b"\x1f\x8b\x08", "course backup"),
        (export().encode(), "no question"),
        (b'<!DOCTYPE quiz [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><quiz>&b;</quiz>', "entities"),
        (b'<!DOCTYPE quiz [<!ENTITY a SYSTEM "quiz.xml">]><quiz>&a;</quiz>', "entities"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_export(imported, content, reason):
    code, out = imported(content=content)

    assert code == 2 and reason in out
    assert not Path("out").exists()


def test_nothing_is_replaced_or_left_half_written(imported):
    Path("out").mkdir()
    Path("out/second").write_text("mine")
    code, out = imported(question("First"), question("Second"))

    assert code == 2 and "Nothing was written" in out
    assert list(Path("out").iterdir()) == [Path("out/second")]
    assert written() == {"out/second": b"mine"}


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>Is a &lt; b,\n  or <b>not</b>?</p><p>x<sup>2</sup><br>y</p>", "Is a < b, or not?\n\nx^2\ny"),
        ("Run:<pre>if x:\n    y()\n</pre>done", "Run:\n\nif x:\n    y()\n\ndone"),
        ("<p>if x:<br>&nbsp; &nbsp; y()</p>", "if x:\n    y()"),
        ("<ol>\n<li>a<ul><li>b</li></ul></li>\n<li>c</li></ol>", "1. a\n  - b\n2. c"),
        ("<table><tr><th>n</th> <th>f</th></tr><tr><td>1</td><td>2</td></tr></table>", "n | f\n1 | 2"),
        ('a<div style="display: none"><div>x</div>answer</div><script>1</script>b', "ab"),
        ('<img src="@@PLUGINFILE@@/a.png" alt="a tree">', "[picture: a tree]"),
    ],
)
def test_a_statement_as_text(html, text):
    assert as_text(html) == text


CHECKED = question(
    "Square",
    case(),
    case("import checker; print(square(checker.N))", "5929", display="HIDE"),
    file("checker.py", b"N = int(open('n.txt').read())"),
    file("n.txt", b"77"),
    file("spare.py", SQUARE.encode()),
    file("table.txt"),
)


def test_support_files_that_give_a_hidden_test_or_the_answer_away_stay_out(imported):
    imported(CHECKED)

    assert sorted(written()) == ["out/causeline.toml", "out/square/square.py", "out/square/table.txt"]


def test_a_question_whose_visible_test_needs_the_answer_is_left_out(imported):
    code, out = imported(question("Square", case("import spare"), file("spare.py", SQUARE.encode())))

    assert code == 2 and "'spare.py' holds the model answer" in out


def test_a_pack_built_from_a_full_import_has_nothing_hidden(imported, causeline):
    imported(CHECKED, flags=["--with-answers", "--with-hidden-tests"])
    assert causeline("course", "build", "out", "--out", "pack", "--yes")[0] == 0

    pack = {name: content for name, content in written().items() if name.startswith("pack/")}
    assert sorted(pack) == ["pack/causeline.toml", "pack/square/square.py", "pack/square/table.txt"]
    assert b"checker" not in pack["pack/causeline.toml"]


def label_of(causeline, source):
    Path("out", assignments()[0].starter).write_text(source)
    return json.loads(causeline("check", "--format", "json", "--no-trials", "out")[1])["label"]


def scratchpad(code):
    return json.dumps({"answer_code": [code], "test_code": [""], "prefix_ans": ["1"]})


def test_the_code_inside_a_scratchpad(imported):
    fields = {"answer": scratchpad(SQUARE), "answerpreload": scratchpad("def square(n):\r\n    pass")}
    code, _ = imported(
        question(coderunnertype="pad", **fields), flags=["--like-python3", "pad", "--with-answers"]
    )

    assert code == 0
    assert written()["out/square/square.py"] == b"def square(n):\n    pass\n"
    assert written()["out/solutions/square.py"] == SQUARE.encode()


def test_a_template_that_prints_the_repr_of_each_test(imported):
    template = STOCK_TEMPLATE.replace("{{ TEST.testcode }}", "print(repr({{ TEST.testcode }}))")
    code, _ = imported(question("Q", case("square(3)\n"), template=template), flags=["--with-templates"])

    assert (code, assignments()[0].tests[0].code) == (0, "print(repr(square(3)))")


GREETING = question(
    "Hi",
    case("", "Who? Kim\nHi Kim", stdin="Kim"),
    coderunnertype="site",
    answer="print('Hi', input('Who? '))",
)


def test_a_site_type_that_echoes_gets_one_piece_of_advice_for_all_its_questions(imported):
    both = (question(coderunnertype="site"), GREETING)
    assert imported(*both)[1].count("Its model answer passes with --like-python3-w-input site.") == 2

    code, out = imported(*both, flags=["--like-python3-w-input", "site"])
    assert (code, out.count("The model answer passes.")) == (0, 2)


def test_a_failing_import_names_a_better_option_and_is_not_called_ready(imported):
    code, out = imported(GREETING, flags=["--like-python3", "site"])

    assert code == 1 and "Mend those" in out and "passes with --like-python3-w-input site" in out
    assert "can go to students" not in out


def test_advice_that_was_not_tried_says_so(imported):
    out = imported(GREETING, flags=["--run", "never"])[1]

    assert "With --like-python3-w-input site it is imported, but untried." in out


@pytest.mark.parametrize(
    "bad",
    [
        question(coderunnertype="site_csharp", answer="class A { static void Main() {} }"),
        question(coderunnertype="site_graph", answer='{"nodes": [["A", false]]}'),
        question(coderunnertype="site", grader="TemplateGrader"),
        question("Q", case("print(widget().text)"), coderunnertype="site_window"),
        question("Q", case(expected="10"), template=f"x = 1\n{STOCK_TEMPLATE}"),
        question(template="{{ STUDENT_ANSWER }}\nrun('{{ TEST.testcode }}')"),
    ],
    ids=range(6),
)
def test_no_option_is_advised_that_would_not_work(imported, bad):
    code, out = imported(bad)

    assert code == 2 and "Left out" in out and " --" not in out


@pytest.mark.parametrize(
    ("code", "stored", "meant", "flags"),
    [
        ("print(1, 2, sep='\\t')", "1\\t2", "1\t2", ["--run", "never"]),
        ("print(['a\\tb'])", "['a\\tb']", "['a\\tb']", ["--run", "never"]),
        ("print(r'C:\\temp')", "C:\\temp", "C:\\temp", []),
        ("print('\"a\\tb\"')", '"a\\tb"', '"a\tb"', []),
    ],
)
def test_a_tab_that_is_stored_as_two_characters(imported, code, stored, meant, flags):
    assert imported(question("Q", case(code, stored)), flags=flags)[0] == 0
    assert assignments()[0].tests[0].stdout == meant


@pytest.mark.parametrize(
    ("test", "label"), [(case(), "NoError"), (case("print('n', square(3))", "n 9"), "LogicError")]
)
def test_only_an_output_of_one_number_is_compared_as_a_number(imported, causeline, test, label):
    imported(question("Q", test))

    assert label_of(causeline, "def square(n):\n    return float(n * n)\n") == label
    assert label_of(causeline, "def square(n):\n    return n * n + 1e-9\n") == "LogicError"


@pytest.mark.parametrize("flags", [[], ["--run", "never"]])
def test_a_test_that_uses_an_earlier_ones_variable_runs_after_it(imported, flags):
    tests = (
        case("a = square(2)\nprint(a)", "4\n"),
        case("print(square(a))", "16"),
        case("print([a for a in 'x'])", "['x']"),
    )
    assert imported(question("Q", *tests), flags=flags)[0] == 0

    _, second, third = assignments()[0].tests
    assert (second.code, second.stdout) == ("a = square(2)\nprint(a)\nprint(square(a))", "4\n16")
    assert third.code == "print([a for a in 'x'])"


def test_the_model_answer_shows_which_tests_share_state(imported):
    answer = "seen = []\ndef note():\n    seen.append(1)\n    return len(seen)\n"
    code, _ = imported(question("Q", case("print(note())", "1"), case("print(note())", "2"), answer=answer))

    assert (code, assignments()[0].tests[1].stdout) == (0, "1\n2")


def test_a_test_that_needs_a_hidden_one_does_not_give_it_away(imported):
    _, out = imported(
        question("Q", case(), case("secret = 77", "", display="HIDE"), case("print(secret > 0)", "True"))
    )

    assert "Left out 1 test that can only run after a hidden one." in out
    assert b"secret" not in written()["out/causeline.toml"]


@pytest.mark.parametrize(("precheck", "count"), [("3", 2), ("2", 3)])
def test_a_precheck_only_test_is_left_out_where_moodle_leaves_it_out(imported, precheck, count):
    imported(question("Q", *(case(attributes=f'testtype="{n}"') for n in range(3)), precheck=precheck))

    assert len(assignments()[0].tests) == count
