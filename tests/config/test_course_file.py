import codecs
from pathlib import Path

import pytest

from causeline.cli import main
from causeline.config.course import CourseError, find_assignment, find_course_file, load_course
from causeline.config.course.checking import check_text
from causeline.config.course.json_schema import SCHEMA_FILE, course_schema, schema_text

COURSE = """version = 1

[[assignment]]
name = "平均"
files = ["average*.py", "week?/**/mean.py"]

[[assignment.test]]
stdin = '''
1 2
'''
stdout = "1.5"
"""
HEAD = 'version = 1\n[[assignment]]\nname = "A"\nfiles = ["a.py"]\n'
TEST = HEAD + "[[assignment.test]]\n"


@pytest.mark.parametrize(
    "content",
    [
        COURSE.encode(),
        codecs.BOM_UTF8 + COURSE.replace("\n", "\r\n").encode(),
        COURSE.replace("\n", "\r").encode(),
        COURSE.encode("utf-16"),
    ],
    ids=["plain", "notepad", "cr", "powershell"],
)
def test_a_course_file_reads_alike_however_it_was_saved(tmp_path, content):
    (tmp_path / "causeline.toml").write_bytes(content)
    [assignment] = load_course(tmp_path / "causeline.toml").assignments

    assert (assignment.name, assignment.tests[0].stdin, assignment.tests[0].stdout) == (
        "平均",
        "1 2\n",
        "1.5",
    )


@pytest.mark.parametrize(
    ("name", "is_listed"),
    [
        ("average.py", True),
        ("Average_2.py", True),
        ("old/average.py", False),
        ("week1/mean.py", True),
        ("week1/a/b/mean.py", True),
        ("mean.py", False),
    ],
)
def test_globs_are_relative_to_the_course_file(tmp_path, name, is_listed):
    (tmp_path / "causeline.toml").write_text(COURSE, encoding="utf-8")
    course_file = find_course_file(tmp_path / name)

    assert (find_assignment(tmp_path / name, course_file) is not None) == is_listed


def test_the_nearest_course_file_governs(tmp_path):
    (tmp_path / "inner").mkdir()
    for folder in (tmp_path, tmp_path / "inner"):
        (folder / "causeline.toml").touch()

    assert find_course_file(tmp_path / "inner" / "deep" / "a.py") == tmp_path / "inner" / "causeline.toml"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "`version` is missing; add a line such as version = 1"),
        ("version = 2\nfuture = 1", "`version` is 2, but this Causeline reads version 1"),
        ('version = "1"', "`version` must be a whole number, without quotes"),
        ("version = 1\nname = ", "not valid TOML"),
        ('version = 1\n[assignment]\nname = "A"', "`assignment` must be a list; write it as [[assignment]]"),
        (HEAD.replace("files", "file"), "`file` of assignment 1 is not a known key; write `files`"),
        (HEAD.replace('["a.py"]', '"a.py"'), "`files` of assignment 1 must be a list; write it as files = ["),
        (HEAD.replace('["a.py"]', "[1]"), "must be text"),
        (HEAD + 'prelude = "def f("', "`prelude` of assignment 1 must be Python code"),
        (TEST + 'stdin = "1"', "test 1 of assignment 1 expects nothing; add `stdout`"),
        (
            TEST + 'call = "f()"\nreturns = 1.5',
            "`returns` of test 1 of assignment 1 must be text; put it in quotes",
        ),
        (TEST + 'call = "f()"\nreturns = "yes"', "must be a Python literal"),
        (TEST + 'returns = "1"', "has `returns` but no `call`"),
        (TEST + 'call = "f()"\ncode = "f()"', "has both `call` and `code`"),
        (HEAD + 'compare = "near"', 'must be "exact", "loose", "numbers" or "regex"'),
        (HEAD + "tolerance = -1", "`tolerance` of assignment 1 must be at least 0"),
        (HEAD + "tolerance = nan", "`tolerance` of assignment 1 must be"),
        (HEAD + 'time_limit = "2s"', "must be a number, without quotes or a unit"),
        (HEAD + "time_limit = 2000", "must be at most 120"),
        (HEAD + 'depth = "fix"', "it belongs at the top, above the first heading"),
        (TEST + 'forbid = ["for"]', "it belongs under the heading [[assignment]]"),
        (HEAD + 'hints = "Look."', "must be a table; start it with the heading [assignment.hints]"),
        (HEAD + 'hints.wrong_answer = "a"', "is not the name of a rule; write `wrong-answer`"),
        ('version = 1\n[hints]\nundefind-name = "a"', "write `undefined-name`"),
        (HEAD + 'forbid = "sorted"', 'must be a list; write it as forbid = ["sorted", ".sort"]'),
        (HEAD + 'forbid = ["for", "sort"]', "item 2 of `forbid` of assignment 1 is `sort`"),
        (HEAD + 'forbid = ["sort"]', "write `.sort`, or `sort()` if"),
        (HEAD + 'require = ["recursoin"]', "write `recursion`"),
        (HEAD + 'require = ["while loop"]', "write `while`"),
        (HEAD + 'require = [""]', "one of recursion, loop"),
        (HEAD + 'require = ["for"]\nforbid = ["loop"]', "rules out `for`, which `require` asks for"),
        (
            TEST + 'compare = "regex"\nstdout = "(a"',
            "line 7, `stdout` of test 1 of assignment 1 is not a reg",
        ),
        (TEST + 'compare = "regex"\nstdout = "((a{999}){999}){999}"', "too large a regular expression"),
        (TEST + 'compare = "regex"\nstdout = "\\ba"', "where it is a backspace"),
        (TEST + 'stdout = "\\d"', "has a backslash in 'single quotes'"),
        (TEST + 'stdout = """a\nb\nc\n', "line 6, this is not valid TOML (Unterminated string)"),
        ("version =\u00a01", "retype the no-break space (U+00A0) in column 10"),
        (HEAD + "statement = “a”", "retype the left double quotation mark"),
        (HEAD + 'forbid = ["for"，"while"]', "retype the fullwidth comma"),
        ("```toml\nversion = 1\n```", "take out the lines of backticks"),
        ("a = " + "[" * 5000, "not valid TOML"),
        (TEST + 'answer = "1"', "the keys there are name, stdin, arguments, stdout"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_names_its_file_key_and_remedy(tmp_path, text, complaint):
    (tmp_path / "causeline.toml").write_text(text)
    with pytest.raises(CourseError) as caught:
        load_course(tmp_path / "causeline.toml")

    assert str(tmp_path / "causeline.toml") in str(caught.value)
    assert complaint in str(caught.value)


def test_another_encoding_is_named(tmp_path):
    (tmp_path / "causeline.toml").write_bytes(COURSE.encode("gbk"))
    with pytest.raises(CourseError, match="line 4, this is not UTF-8 text"):
        load_course(tmp_path / "causeline.toml")


MANY = """version = 1
[[assignment]]
name = "A"  # [[assignment]]
file = ["a.py"]
statement = '''
[[assignment.test]]
time_limit = 0
'''
time_limit = 0.0  # here
forbid = [
    "for", # ]
    "recurse",
]
[[assignment.test]]
stdout = "1"
[[assignment]]
files = ["b.py"]
compare = "regex"
test = [{ stdout = "}" }, { stdin = "a,b", stdout = "[" }]
[assignment.hints]
"no rule" = "a"
[[ assignment ]]
name = "平均"
files = [1]
[[assignment.test]]
stdout = "1"
[[assignment.test]]
stdin = "1"
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_mistake_is_told_once_at_its_own_place(line_end):
    places = [mistake.place for mistake in check_text(MANY.replace("\n", line_end))]
    marked = [(at.line, MANY.split("\n")[at.line - 1][at.column : at.end_column]) for at in places]

    assert marked == [
        (4, "file"),
        (9, "time_limit = 0.0"),
        (12, '"recurse"'),
        (16, "assignment"),
        (19, 'stdout = "["'),
        (21, '"no rule" = "a"'),
        (24, "1"),
        (27, "assignment.test"),
    ]


def test_a_half_typed_file_has_mistakes_within_its_text():
    for length in range(len(MANY)):
        checked = check_text(MANY[:length])
        lines = [mistake.place.line for mistake in checked] if isinstance(checked, list) else []
        assert all(1 <= line <= MANY.count("\n", 0, length) + 1 for line in lines)


def test_the_schema_is_current():
    saved = (Path(__file__).parents[2] / "docs" / SCHEMA_FILE).read_text(encoding="utf-8")

    assert saved == schema_text(), "Renew it with `python docs/generate_schema.py`."


def test_the_schema_describes_a_tests_keys_as_toml_has_them():
    keys = course_schema()["properties"]["assignment"]["items"]["properties"]["test"]["items"]["properties"]

    assert keys["compare"]["enum"] == ["exact", "loose", "numbers", "regex"]
    assert keys["stdout"].keys() == {"type", "description"}
    assert all(key["description"] for key in keys.values())


def test_the_schema_command_replaces_no_file_unasked(tmp_path):
    (tmp_path / SCHEMA_FILE).write_text("mine")
    assert (main(["course", "schema", str(tmp_path)]), (tmp_path / SCHEMA_FILE).read_text()) == (2, "mine")

    assert main(["course", "schema", str(tmp_path), "--force"]) == 0
    assert (tmp_path / SCHEMA_FILE).read_text(encoding="utf-8") == schema_text()
