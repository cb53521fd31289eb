"""The tests that a student already has: doctests, unittest, pytest, and pairs of input and output."""

import subprocess
import sys

import pytest

from causeline import Certainty, Document, Label, RunStatus, Settings, diagnose
from projects import check, place, verdicts

FEES = """
    def fee(age):
        if age < 0:
            raise ValueError("no such age")
        if age < 12:
            return 2
        return 4
"""
TRIALS = {"trial_seconds": 60}


def details(diagnosis, name):
    return " ".join(str(words) for test in diagnosis.run.tests if test.name == name for words in test.details)


@pytest.mark.parametrize(
    ("tests", "name"),
    [
        (
            "from fees import fee\ndef test_child():\n    assert fee(12) == 2\n"
            "def test_adult():\n    assert fee(13) == 4\n",
            "test_child",
        ),
        (
            "import unittest, fees\nclass Fees(unittest.TestCase):\n"
            "    def test_child(self): self.assertEqual(2, fees.fee(12))\n"
            "    def test_adult(self): self.assertEqual(4, fees.fee(13))\nunittest.main()\n",
            "Fees.test_child",
        ),
        (
            "import pytest, fees\n@pytest.mark.parametrize('age, expected', [(12, 2), (13, 4)])\n"
            "def test_fee(age, expected): assert expected == fees.fee(age)\n",
            "test_fee[12-2]",
        ),
    ],
    ids=["plain", "unittest", "pytest"],
)
def test_a_failing_test_marks_both_files_from_either(tmp_path, tests, name):
    files = {"fees.py": FEES, "test_fees.py": tests}
    from_code, from_tests = (check(tmp_path, files, each, **TRIALS) for each in files)

    for diagnosis in (from_code, from_tests):
        assert (diagnosis.label, diagnosis.run.tests_passed, diagnosis.run.tests_total) == (
            Label.LOGIC_ERROR,
            1,
            2,
        )
        assert verdicts(diagnosis)[name] == "failed" and "It expects `2`, but gets `4`." in details(
            diagnosis, name
        )
        assert not diagnosis.findings[0].is_cause_a_guess
    assert (place(from_code.findings[0].cause), place(from_code.findings[0].effect)) == (
        4,
        "4 -> test_fees.py:3",
    )
    assert (place(from_tests.findings[0].cause), place(from_tests.findings[0].effect)) == (
        "3 -> fees.py:4",
        3,
    )


@pytest.mark.parametrize(
    ("code", "tests"),
    [
        ("fees.py", "fees_test.py"),
        ("fees.py", "tests.py"),
        ("fees.py", "tests/test_all.py"),
        ("src/fees.py", "tests/test_fees.py"),
        ("src/fees.py", "test/test_fees.py"),
    ],
)
@pytest.mark.parametrize("checks_the_tests", [False, True])
def test_tests_are_found_by_the_usual_conventions(tmp_path, code, tests, checks_the_tests):
    files = {code: FEES, tests: "from fees import fee\ndef test_fee():\n    assert fee(3) == 2\n"}
    diagnosis = check(tmp_path, files, tests if checks_the_tests else code)

    assert (verdicts(diagnosis), diagnosis.findings) == ({"test_fee": "passed"}, ())
    assert str(diagnosis.run.words) == "1 of 1 tests passed." and diagnosis.run.is_complete


def test_a_course_test_that_loads_the_program_by_name_after_replacing_input(tmp_path):
    tests = """
        import importlib, io, unittest
        from unittest.mock import patch

        class Greeting(unittest.TestCase):
            def test_greets(self):
                with patch("builtins.input", return_value="Ada"), patch("sys.stdout", io.StringIO()) as out:
                    importlib.import_module("src.hello")
                self.assertTrue(out.getvalue() == "Hi Ada\\n", "Mind the space after Hi.")
    """
    diagnosis = check(
        tmp_path, {"src/hello.py": "name = input()\nprint('Hi' + name)\n", "test/test_hello.py": tests}
    )

    assert "The test says: Mind the space after Hi." in diagnosis.findings[0].message
    assert place(diagnosis.findings[0].cause) == 2


def test_pytests_own_features(tmp_path):
    files = {
        "fees.py": FEES,
        "tests/conftest.py": """
            import pathlib, pytest

            @pytest.fixture
            def ages():
                return list(map(int, (pathlib.Path(__file__).parent / "ages.txt").read_text().split()))
        """,
        "tests/ages.txt": "3\n30\n",
        "tests/test_fees.py": """
            import pytest
            from fees import fee

            def test_data(ages):
                assert [fee(age) for age in ages] == pytest.approx([2, 4])

            def test_built_in_fixtures(tmp_path, capsys, monkeypatch):
                (tmp_path / "note.txt").write_text("1")
                monkeypatch.setattr("builtins.input", lambda: (tmp_path / "note.txt").read_text())
                print(fee(int(input())))
                assert capsys.readouterr().out == "2\\n"

            class TestErrors:
                def test_negative(self):
                    with pytest.raises(ValueError):
                        fee(-1)

                def test_too_old(self):
                    with pytest.raises(ValueError):
                        fee(200)

            @pytest.mark.skip
            def test_later():
                assert False

            @pytest.mark.xfail
            def test_known():
                assert False

            def test_with_a_plugin(mocker):
                assert False
        """,
    }
    diagnosis = check(tmp_path, files)

    assert verdicts(diagnosis) == {
        "test_data": "passed",
        "test_built_in_fixtures": "passed",
        "TestErrors.test_negative": "passed",
        "TestErrors.test_too_old": "failed",
        "test_later": "skipped",
        "test_known": "skipped",
        "test_with_a_plugin": "not-run",
    }
    assert "It expects `ValueError` to be raised, but none is." in diagnosis.findings[0].message
    assert (diagnosis.label, diagnosis.run.tests_total, diagnosis.run.is_complete) == (
        Label.LOGIC_ERROR,
        5,
        False,
    )


def test_plain_tests_run_where_there_is_no_pytest(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    tests = """
        import pytest
        from fees import fee

        def test_plain():
            assert fee(3) == 3, "children pay 3"

        def test_raises():
            with pytest.raises(ValueError):
                fee(-1)

        @pytest.mark.parametrize("age", [1])
        def test_many(age):
            assert fee(age) == 2
    """
    python = tmp_path / "bare" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    diagnosis = check(tmp_path / "work", {"fees.py": FEES, "test_fees.py": tests}, python=python)

    assert verdicts(diagnosis) == {"test_plain": "failed", "test_raises": "not-run", "test_many": "not-run"}
    assert "children pay 3" in diagnosis.findings[0].message and "pytest" in str(diagnosis.run.words)


@pytest.mark.parametrize("endless", ["while True: pass", "sum(range(10**15))"], ids=["in Python", "in C"])
def test_one_that_never_ends_loses_no_other(tmp_path, monkeypatch, endless):
    monkeypatch.setattr("causeline.stages.run.gathering._SECONDS_A_TEST", 0.5)
    code = f"def half(n):\n    if n == 0:\n        {endless}\n    return n // 2\n"
    tests = "from half import half\n" + "".join(
        f"def test_{n}():\n    assert half({n}) == 1\n" for n in (2, 0, 3, 4)
    )

    diagnosis = check(tmp_path, {"half.py": code, "test_half.py": tests})

    assert list(verdicts(diagnosis).values()) == ["passed", "failed", "passed", "failed"]
    assert details(diagnosis, "test_0") == "It doesn't finish."


def test_a_guard_stops_one_test_and_accuses_nobody(tmp_path):
    tests = (
        "import os\ndef test_a():\n    assert os.system('true') == 0\ndef test_b():\n    assert 1 + 1 == 2\n"
    )
    diagnosis = check(tmp_path, {"test_it.py": tests})

    assert (verdicts(diagnosis), diagnosis.findings) == ({"test_a": "not-run", "test_b": "passed"}, ())
    assert diagnosis.run.status is RunStatus.STOPPED_BY_GUARD


@pytest.mark.parametrize(
    ("body", "test", "label", "rule"),
    [
        ("return words[len(words)]", "assert last(['a']) == 'a'", Label.INDEX_ERROR, "no-such-position"),
        ("print(words[-1])", "assert last(['a']).upper() == 'A'", Label.OTHER_ERROR, "none-as-value"),
        ("return words[-1:]", "assert last(['ab'])[1] == 'b'", Label.INDEX_ERROR, "unusable-result"),
        ("assert not words", "assert last(['a']) == 'a'", Label.OTHER_ERROR, "failed-assert"),
    ],
)
def test_another_exception_keeps_its_label_and_its_cause_is_in_the_code(tmp_path, body, test, label, rule):
    files = {
        "test_words.py": f"from words import last\ndef test():\n    {test}\n",
        "words.py": f"def last(words):\n    {body}\n",
    }
    finding = check(tmp_path, files).findings[0]
    assert (finding.label, place(finding.cause)) == (label, "3 -> words.py:2")
    assert finding.rule == rule


def test_a_slip_in_the_test_itself_is_the_tests(tmp_path):
    files = {"test_fees.py": "from fees import fee\ndef test():\n    assert fe(3) == 2\n", "fees.py": FEES}
    [finding] = check(tmp_path, files).findings
    assert (finding.rule, place(finding.cause)) == ("undefined-name", 3)


def test_a_function_under_another_name(tmp_path):
    files = {"fees.py": FEES, "test_fees.py": "from fees import Fee\ndef test():\n    assert Fee(3) == 2\n"}
    [finding] = check(tmp_path, files).findings
    assert (finding.rule, place(finding.cause)) == ("test-mismatch", 1)


def test_a_script_that_asks_for_input_as_the_tests_import_it(tmp_path):
    code = "def twice(n):\n    return 2 * n\n\nprint(twice(int(input())))\n"
    files = {
        "twice.py": code,
        "test_twice.py": "from twice import twice\ndef test():\n    assert twice(3) == 6\n",
    }
    [finding] = check(tmp_path, files).findings
    assert place(finding.cause) == 4 and "as soon as the tests import" in finding.message

    files["twice.py"] = (
        "def twice(n):\n    return 2 * n\ndef main():\n    while True:\n        input()\nmain()\n"
    )
    [finding] = check(tmp_path, files, **TRIALS).findings
    assert (place(finding.cause), place(finding.effect), finding.is_cause_a_guess) == (6, 5, False)


def test_a_shared_test_file_accuses_only_the_module_that_fails(tmp_path):
    files = {
        "fees.py": FEES,
        "names.py": "def initial(name):\n    return name[1]\n",
        "test_all.py": "import fees, names\ndef test_fee():\n    assert fees.fee(3) == 2\n"
        "def test_name():\n    assert names.initial('Al') == 'A'\n",
    }
    assert not check(tmp_path, files, "fees.py").findings
    assert place(check(tmp_path, files, "names.py").findings[0].cause) == 2


def test_a_test_file_that_doesnt_compile_is_named(tmp_path):
    diagnosis = check(tmp_path, {"fees.py": FEES, "test_fees.py": "from fees import fee\ndef test(:\n"})
    assert (
        not diagnosis.findings
        and "test_fees.py" in str(diagnosis.run.words)
        and not diagnosis.run.is_complete
    )


EXAMPLES = '''
def vowels(word):
    """
    >>> vowels("banana")
    3
    >>> vowels("Apple")
    2
    """
    count = 0
    for letter in word:
        if letter in "aeiou":
            count += 1
    return count

def unwritten(word):
    """
    >>> unwritten("a")
    1
    """

print(vowels(input("Word: ")))
'''


def test_doctests_run_in_a_script_that_was_never_saved():
    diagnosis = diagnose(Document(EXAMPLES.lstrip()), Settings(**TRIALS))
    [finding] = diagnosis.findings

    assert (finding.label, finding.certainty, finding.effect.line) == (Label.LOGIC_ERROR, Certainty.LIKELY, 5)
    assert finding.cause.line in (9, 10) and not finding.is_cause_a_guess
    assert verdicts(diagnosis) == {"vowels": "failed", "unwritten": "failed"}


def test_unwritten_code_fails_its_tests_and_is_no_error():
    diagnosis = diagnose(Document(EXAMPLES.replace("in word:", "in word.lower():")))

    assert (diagnosis.findings, diagnosis.run.status) == ((), RunStatus.NOT_WRITTEN)
    assert str(diagnosis.run.words) == "1 of 2 tests passed. `unwritten` is not written yet."


def test_a_script_is_still_rehearsed_when_its_tests_pass():
    code = 'def twice(n):\n    """\n    >>> twice(2)\n    4\n    """\n    return 2 * n\n'
    code += "print(input() - twice(1))\n"
    diagnosis = diagnose(Document(code))
    assert (diagnosis.label, diagnosis.run.tests_passed) == (Label.TYPE_ERROR, 1)


@pytest.mark.parametrize(
    "code",
    [
        "def test_scores(marks):\n    assert marks\n    return max(marks)\n",
        "def test_password():\n    print(input() == 'x')\n",
        "class TestTube:\n    def test(self):\n        return 1\n",
    ],
)
def test_what_is_only_named_like_a_test_is_none(code):
    assert diagnose(Document(code)).run.tests == ()


def test_a_plain_assert_stays_an_other_error_with_its_cause_in_the_code():
    code = "def area(width, height):\n    inner = width + height\n    return inner\n\n"
    code += "assert area(2, 2) == 4\nassert area(2, 3) == 6\n"
    [finding] = diagnose(Document(code), Settings(**TRIALS)).findings
    assert (finding.label, finding.rule, finding.cause.line, finding.effect.line) == (
        Label.OTHER_ERROR,
        "failed-assert",
        2,
        6,
    )


ADD = "a = int(input('First: '))\nb = int(input('Second: '))\nprint(a * b)\n"


@pytest.mark.parametrize(
    ("stem", "suffix", "prompts"),
    [("{}", ".out", ""), ("data/sample/{}", ".ans", ""), ("tests/add{}", ".out", "First: Second: ")],
)
def test_pairs_of_input_and_output(tmp_path, stem, suffix, prompts):
    files = {"add.py": ADD}
    for number, given, answer in ((2, "2\n2\n", "4\n"), (10, "2\n3\n", "5\n")):
        files |= {stem.format(number) + ".in": given, stem.format(number) + suffix: prompts + answer}

    diagnosis = check(tmp_path, files, **TRIALS)

    assert verdicts(diagnosis) == {f"{stem.format(2)}.in": "passed", f"{stem.format(10)}.in": "failed"}
    assert diagnosis.findings[0].cause.line == 3 and "10.in" in diagnosis.findings[0].message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_pairs_as_windows_saves_them(tmp_path, encoding):
    (tmp_path / "1.in").write_bytes("2\r\n2\r\n".encode(encoding))
    (tmp_path / "1.out").write_bytes("4\r\n".encode(encoding))
    assert verdicts(check(tmp_path, {"add.py": ADD})) == {"1.in": "passed"}


def test_pairs_that_may_be_another_programs_are_left_alone(tmp_path):
    files = {
        "add.py": ADD,
        "echo.py": "print(input())\n",
        "1.in": "a\n",
        "1.out": "a\n",
        "echo.in": "b\n",
        "echo.out": "b\n",
    }

    assert verdicts(check(tmp_path, files)) == {}
    assert verdicts(check(tmp_path, files, "echo.py")) == {"echo.in": "passed"}


@pytest.mark.parametrize("fixture", ["", "tmp_path"], ids=["unittest", "pytest"])
def test_edits_that_loop_crash_or_skip_dont_spoil_the_search(tmp_path, fixture):
    code = """
        def digits(number):
            count = 0
            while number > 0:
                number //= 10
                count -= 1
            return count
    """
    tests = "".join(
        f"def test_{n}({fixture}):\n    assert digits({n}) == {len(str(n))}\n" for n in (7, 42, 1000)
    )
    files = {"digits.py": code, "test_digits.py": f"from digits import digits\n{tests}"}

    [finding] = check(tmp_path, files, depth="fix", **TRIALS).findings

    assert not finding.is_cause_a_guess and "Try `count += 1`" in finding.message


def test_no_edit_is_tried_in_a_test(tmp_path):
    tests = (
        "from words import answer\ndef test():\n    wanted = 'Yess'\n    assert answer() == wanted == 'Yes'\n"
    )
    files = {"words.py": "def answer():\n    return 'Yes'\n", "test_words.py": tests}

    [finding] = check(tmp_path, files, **TRIALS).findings

    assert finding.is_cause_a_guess and place(finding.cause) == 2


@pytest.mark.parametrize("name", ["fees.py", "test_fees.py"])
def test_a_whole_project_in_a_folder_called_test(tmp_path, name):
    files = {
        "fees.py": FEES,
        "test_fees.py": "from fees import *\ndef test():\n    assert fee(12) < fee(13)\n",
    }
    (tmp_path / "other.py").write_text("")
    cause = check(tmp_path / "test", files, name, **TRIALS).findings[0].cause
    assert (cause.inside.span if cause.inside else cause).line == 4


def test_a_tests_helper_is_not_blamed(tmp_path):
    files = {
        "tests/test_fees.py": "from checks import same\nfrom fees import fee\n"
        "def test():\n    assert same([fee(12), fee(13)], [2, 4])\n",
        "tests/checks.py": "def same(got, wanted):\n    assert got == wanted\n    return True\n",
        "fees.py": FEES,
    }
    [finding] = check(tmp_path, files, **TRIALS).findings
    assert (finding.label, place(finding.cause)) == (Label.LOGIC_ERROR, "4 -> fees.py:4")


def test_a_rule_that_reads_runs_explains_a_failed_test(tmp_path):
    files = {
        "grid.py": "def blank(size):\n    return [[0] * size] * size\ndef mark(grid):\n    grid[0][1] = 1\n",
        "test_grid.py": """
            from grid import blank, mark

            def test():
                grid = blank(2)
                mark(grid)
                assert grid == [[0, 1], [0, 0]]
        """,
    }
    [finding] = check(tmp_path, files).findings
    assert (finding.rule, place(finding.cause), finding.certainty) == ("shared-list", 2, Certainty.PROVEN)


def test_a_rule_explains_a_plain_assert_in_one_finding():
    code = "def swap(pair):\n    pair[0] = pair[1]\n    pair[1] = pair[0]\n    return pair\n"
    [finding] = diagnose(Document(f"{code}assert swap([1, 2]) == [2, 1]\n")).findings

    assert (finding.label, finding.rule, finding.cause.line) == (
        Label.OTHER_ERROR,
        "swap-without-temporary",
        2,
    )
    assert "`[2, 2] == [2, 1]`" in finding.message


@pytest.mark.parametrize(
    "code",
    [
        """
        import unittest
        from unittest.mock import patch

        def ask():
            return input()

        class Asking(unittest.TestCase):
            @patch("__main__.ask", return_value="y")
            def test(self, _):
                self.assertEqual(ask(), "y")

        if __name__ == "__main__":
            unittest.main()
        """,
        '''
        class Refused(Exception):
            """
            >>> raise Refused(REASON + mark)
            Traceback (most recent call last):
            Refused: no!
            """

        if __name__ == "__main__":
            import doctest
            REASON = "no"
            doctest.testmod(extraglobs={"mark": "!"})
        ''',
        """
        import math

        def test_roots():
            assert all(math.sqrt(n * n) == n for n in CASES)

        def test_one(n):
            assert n

        if __name__ == "__main__":
            CASES = [1, 2]
            test_roots()
            test_one(1)
        """,
    ],
    ids=["patched", "doctest", "set up"],
)
def test_a_file_that_starts_or_sets_up_its_tests_is_main(tmp_path, code):
    diagnosis = check(tmp_path, {"test_it.py" if "roots" in code else "it.py": code})
    assert (list(verdicts(diagnosis).values()), diagnosis.findings) == (["passed"], ())


@pytest.mark.parametrize(
    ("example", "answer", "body"),
    [
        ("f()", "6", "import random\n    return random.randint(7, 9)"),
        ("f()", "0.33", "return 1 / 3"),
        ("f()", '["a","b"]', "return ['a', 'b']"),
        ("f()", "3", "return len(open('example.txt').read())"),
        ("f()", "ValueError: no", "raise ValueError('no')"),
        ("f() + made_up", "1", "return 1"),
    ],
)
def test_an_example_that_may_only_illustrate_is_no_error(tmp_path, example, answer, body):
    code = f'def f():\n    """\n    >>> {example}\n    {answer}\n    """\n    {body}\n'
    diagnosis = check(tmp_path, {"f.py": code})
    assert (diagnosis.label, verdicts(diagnosis)) == (Label.NO_ERROR, {"f": "failed"})


def test_data_in_the_top_folder_and_beside_the_tests(tmp_path):
    files = {
        "tests/test_marks.py": """
            from pathlib import Path
            from marks import load

            def test():
                assert load() == (Path(__file__).parent / "wanted.txt").read_text()
        """,
        "tests/wanted.txt": "3\n",
        "marks.py": "def load():\n    return open('marks.txt').read()\n",
        "marks.txt": "3\n",
    }
    assert verdicts(check(tmp_path, files)) == {"test": "passed"}


def test_a_stale_test_blames_no_function_that_works(tmp_path):
    files = {
        "fees.py": FEES,
        "test_old.py": "from fees import price\ndef test():\n    assert price(3) == 2\n",
    }
    [finding] = check(tmp_path, files).findings
    assert (finding.rule, finding.cause.inside.document.path.name) == ("test-mismatch", "test_old.py")


def test_a_later_example_is_watched_and_its_crash_keeps_its_explanation():
    code = '''def share(hits):
    """
    >>> share([1, 0])
    0.5
    >>> share([])
    0
    """
    if hits == 0:
        return 0
    return sum(hits) / len(hits)
'''
    [finding] = diagnose(Document(code), Settings(**TRIALS)).findings
    assert (finding.rule, finding.cause.line, finding.effect.line) == ("divides-by-zero", 8, 10)
