import codecs

import pytest

from causeline.course import CourseError, find_assignment, find_course_file, load_course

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
        (TEST + 'answer = "1"', "the keys there are stdin, stdout, call, returns, code"),
    ],
)
def test_a_mistake_names_its_file_key_and_remedy(tmp_path, text, complaint):
    (tmp_path / "causeline.toml").write_text(text)
    with pytest.raises(CourseError) as caught:
        load_course(tmp_path / "causeline.toml")

    assert str(tmp_path / "causeline.toml") in str(caught.value)
    assert complaint in str(caught.value)


def test_another_encoding_is_named(tmp_path):
    (tmp_path / "causeline.toml").write_bytes(COURSE.encode("gbk"))
    with pytest.raises(CourseError, match=r"not UTF-8 text \(line 4\)"):
        load_course(tmp_path / "causeline.toml")
