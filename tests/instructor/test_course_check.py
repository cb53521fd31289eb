"""`causeline course init` and `causeline course check`."""

from pathlib import Path

import pytest

DOUBLE = "print(int(input()) * 2)\n"
TEST = '[[assignment.test]]\nstdin = "2"\nstdout = "4"\n'


def assignment(name="Double", files="double.py", keys='reference = "mine.py"', tests=TEST):
    return f"[[assignment]]\nname = '{name}'\nfiles = ['{files}']\n{keys}\n{tests}"


@pytest.fixture
def check(causeline):
    def run(*assignments, mine=DOUBLE, policy="", flags=()):
        Path("mine.py").write_text(mine)
        Path("causeline.toml").write_text(f"version = 1\n{policy}\n{''.join(assignments)}")
        return causeline("course", "check", *flags)

    return run


def test_the_first_course_works(causeline):
    code, out = causeline("course", "init", "new course")
    assert code == 0 and 'cd "new course"' in out

    code, out = causeline("course", "check", "--strict", "new course/solutions")
    assert code == 0 and "Checked 2 assignments: nothing is wrong." in out
    code, out = causeline("check", "--trial-seconds", "0", "new course/average.py")
    assert code == 1 and "Passed 0 of 2 tests for Average" in out


def test_init_replaces_nothing(causeline):
    Path("largest.py").write_text("mine")
    code, out = causeline("course", "init")

    assert code == 2 and "largest.py is there already" in out
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("keys", "mine", "words"),
    [
        ('reference = "mine.py"', "print(int(input()) * 3)", "`6`"),
        ('reference = "mine.py"', "\nprint(input() + 2)", "Line 2"),
        ('reference = "mine.py"', "print(", "Line 1"),
        ('reference = "mine.py"\nforbid = ["int"]', DOUBLE, "`int"),
        ('reference = "mine.py"\nrequire = ["while"]', DOUBLE, "a while loop"),
        ('reference = "lost.py"', DOUBLE, "lost.py can't be used"),
        ('reference = "mine.py"\nstarter = "lost.py"', DOUBLE, "starter lost.py can't be used"),
    ],
)
def test_errors(check, keys, mine, words):
    code, out = check(assignment(keys=keys), mine=mine)

    assert code == 1 and words in out and "1 error." in out


@pytest.mark.parametrize(
    ("assignments", "words"),
    [
        ([], "has no [[assignment]]"),
        ([assignment(keys="")], "no `reference`"),
        ([assignment(tests="")], "no tests"),
        ([assignment(tests=TEST * 2)], "Test 2 is the same as test 1"),
        ([assignment(keys='reference = "mine.py"\nstarter = "mine.py"')], "already passes"),
        ([assignment(), assignment(files="other.py")], "has this name"),
        ([assignment("All", "**/*.py"), assignment(files="week[12]/d*.py")], "Every file of"),
        ([assignment("One", "ex1*.py"), assignment(files="EX10*.py")], "earlier assignment 'One'"),
        ([assignment("One", "ex1?.py"), assignment(files="ex1*.py")], "A file named ex1q.py"),
    ],
)
def test_warnings_fail_only_when_strict(check, assignments, words):
    code, out = check(*assignments)

    assert code == 0 and words in out and "1 warning." in out
    assert check(*assignments, flags=["--strict"])[0] == 1


@pytest.mark.parametrize("globs", [("ex10*.py", "ex1*.py"), ("a/*.py", "b/*.py"), ("a.py", "*.py")])
def test_a_narrow_glob_before_a_wide_one_is_no_slip(check, globs):
    assert check(assignment("A", globs[0]), assignment("B", globs[1]), flags=["--strict"])[0] == 0


@pytest.mark.parametrize("glob", ["../double.py", "/double.py", "C:\\double.py"])
def test_a_glob_outside_the_course(check, glob):
    code, out = check(assignment(files=glob))

    assert code == 1 and "lists no file" in out


def test_a_reference_runs_beside_the_students_data(check):
    Path("week1").mkdir()
    Path("week1/four.txt").write_text("4")

    assert check(assignment(files="week1/*.py"), mine="print(open('four.txt').read())")[0] == 0


def test_a_reference_that_needs_a_library(check):
    mine = "import numpy\nprint(numpy.multiply(int(input()), 2))\n"
    code, out = check(assignment(), mine=mine)
    assert code == 2 and "add `--run always`" in out

    code, out = check(assignment(), mine=mine, flags=["--run", "always"])
    assert code == 0 and "passes its test" in out and "only at the level `always`" in out

    assert (
        check(assignment(), mine=mine, policy='run = "always"', flags=["--strict", "--run", "always"])[0] == 0
    )


@pytest.mark.parametrize("policy", ["exam = true", 'run = "never"', 'depth = "nudge"\nlanguage = "zh-cn"'])
def test_the_limits_for_students_do_not_hide_a_failure(check, policy):
    code, out = check(assignment(), mine="print(6)", policy=policy)

    assert code == 1 and "the program prints `6`" in out


def test_predefined_names_are_no_error(check):
    code, out = check(assignment(tests=""), mine="screen.clear()", policy='predefined = ["screen"]')

    assert code == 2 and "1 reference not run" in out and "error" not in out


def test_a_reference_that_was_not_run_never_passes(check):
    code, out = check(assignment(), flags=["--run", "never"])

    assert code == 2 and "1 reference not run" in out


def test_a_missing_or_faulty_course_file(causeline, check):
    code, out = causeline("course", "check")
    assert code == 2 and "causeline course init" in out

    code, out = check(assignment(keys='refrence = "mine.py"'))
    assert code == 2 and "`reference`" in out


def test_a_reference_that_fails_only_by_its_prompts_is_told_the_remedy(check):
    assert "prompts = false" in check(assignment(), mine="print(int(input('n: ')) * 2)")[1]
    assert "prompts = false" not in check(assignment(), mine="print(int(input('n: ')) * 3)")[1]


def test_files_without_their_extension_are_pointed_out(check):
    assert 'Write "double.py" for a file' in check(assignment(files="double"))[1]
