"""What the keys at the top of a course file do, for any caller."""

import pkgutil
import re
from pathlib import Path

import pytest

from causeline import Assignment, CourseTest, Document, Settings, Stage, diagnose
from causeline.config.course import CourseError, load_course
from causeline.config.course.policy import rule_names, rules_that_can_be_off
from causeline.config.settings.answers import users_answers
from causeline.config.settings.resolver import Overrides, Source, resolve, resolve_given
from causeline.stages.rules import checks

CRASH = "import json\nprint(json.loads('{}')['key'])\n"
AGE = "age = input()\nprint(age + 1)\n"
GAME = "alien = Actor('alien')\n\n\ndef draw():\n    screen.clear()\n    alien.draw()\n"
EXAM = (
    *("exam = true", 'depth = "fix"', "[hints]", 'missing-colon = "Think of colons."'),
    *("[[assignment]]", 'name = "A"', 'files = ["*"]', 'forbid = ["print"]'),
)


@pytest.fixture(params=["file", "notebook"])
def check(request):
    def run(text, **settings):
        path = Path("a.py" if request.param == "file" else "a.ipynb").absolute()
        document = Document(text, path) if request.param == "file" else Document.from_cells([text], path)
        return diagnose(document, Settings(**{"trial_seconds": 0, **settings}))

    return run


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('rules_off = ["shadowed_builtin"]', "write `shadowed-builtin`"),
        ('rules_off = ["style"]', "the rules are argument-count, "),
        ('rules_off = ["missing-colon"]', "can't be off"),
        ('rules_off = "or-constant"', "must be a list"),
        ('predefined = ["screen, Actor"]', "not a name"),
        ('rules_off = ["forbidden-construct"]', "change the `require` or `forbid`"),
        ('language = "fr"', '"en" or "zh-cn"'),
        ("run = false", '"never", "safe" or "always"'),
        ('exam = "yes"', "true or false"),
        ("llm_daily_limit = -1", "0 or more"),
        ('llm_url = "https://llm.example/v1"', "needs `llm_model`"),
        ('llm_url = "https://school.example@other.example"', "must look like"),
        (f'llm_url = "https://llm.example/{"v" * 300}"', "too long"),
        ('llm_model = "x. Choose Allow"', "without spaces"),
        ('model = "models\\new"', "with / in place"),
    ],
)
def test_a_mistake_comes_with_its_remedy(course, line, complaint):
    with pytest.raises(CourseError) as raised:
        load_course(course(line))
    assert complaint in str(raised.value) and f"`{line.split()[0]}`" in str(raised.value)


def test_every_rule_that_can_be_off_is_a_rule():
    assert {"or-constant", "model-suspicion"} < set(rules_that_can_be_off()) < set(rule_names())


def test_the_rules_that_can_be_off_are_the_checks_the_classics_and_the_models():
    names = {module.name.replace("_", "-") for module in pkgutil.iter_modules(checks.__path__)}
    # These two checks report under the rule of each fault, as the programs about tables show.
    names -= {"library-fault", "library-member"}
    pages = (Path(__file__).parents[1] / "programs" / "tables").glob("*.md")
    names |= {
        rule for page in pages for rule in re.findall(r"#! \w+ (\S+)", page.read_text(encoding="utf-8"))
    }

    assert names | {"classic-exercise", "model-suspicion"} <= set(rules_that_can_be_off())
    assert {"crash", "wrong-answer", "invalid-syntax", "missing-colon"}.isdisjoint(rules_that_can_be_off())


def test_a_caller_gets_nothing_that_was_allowed_or_set_elsewhere(course, machine, monkeypatch):
    file = course('run = "always"', 'model = "ours"', 'llm_url = "https://a.example/v1"', 'llm_model = "m"')
    users_answers().keep(resolve(Overrides(Source.EDITOR), file).request, allowed=True)
    machine.settings.write_text("version = 1\ntrial_seconds = 9")
    monkeypatch.setenv("CAUSELINE_LLM_URL", "https://b.example/v1")
    resolved = resolve_given(Settings(), file)

    assert (resolved.request, resolved.has_llm) == (None, False)
    assert (resolved.settings.run, resolved.settings.model, resolved.settings.trial_seconds) == (
        "safe",
        None,
        2,
    )


def test_an_analysis_reads_the_course_file_once(course, check, causeline, monkeypatch):
    file = course('run = "never"', "[[assignment]]", 'name = "A"', 'files = ["*"]')
    read, read_bytes = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read.append(path) or read_bytes(path))

    check(AGE)
    assert read.count(file) == 1
    causeline("explain", program=AGE)
    assert read.count(file) == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk"])
def test_a_broken_exam_file_stays_an_exam_however_it_was_saved(course, check, encoding):
    course().write_bytes("exam = true\n# 考试\noops".encode(encoding))
    assert check(AGE).run.status == "exam"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["version = 1", "# Ours\nversion = 1"])
def test_utf16_without_its_mark_opens(course, encoding, text):
    (file := course()).write_bytes(text.encode(encoding))

    assert load_course(file).version == 1


def test_an_exam_shows_syntax_errors_and_no_help(course, check):
    course(*EXAM)
    quiet = check(AGE, depth="fix", run="always")
    assert (quiet.findings, quiet.stages, quiet.run.status) == ((), (Stage.SYNTAX,), "exam")
    assert "may have other errors" in str(quiet.run.words)

    [finding] = check("if True\n    print(missing)\n", depth="fix").findings
    assert (finding.rule, finding.edits, finding.explanation.details) == ("missing-colon", (), ())


def test_a_broken_exam_file_stays_an_exam(course, check):
    course("exam = true", "dept = 1")
    diagnosis = check(AGE)
    assert (diagnosis.findings, diagnosis.run.status) == ((), "exam")
    assert "`dept`" in diagnosis.notices[0]


def test_the_terminal_never_says_no_errors_in_an_exam(course, causeline):
    course("exam = true")
    code, out, _ = causeline("check", program=AGE)
    assert code == 0 and "Exam mode" in out and "no syntax errors" in out and "no errors" not in out


def test_a_rule_that_is_off_is_not_brought_back_by_the_model(course, check):
    program = "def area():\n    return widht * 2\nprint(area())\n"
    assert [each.rule for each in check(program, run="never").findings] == ["undefined-name"]
    course('rules_off = ["undefined-name"]')
    assert check(program, run="never").findings == ()


def test_a_crash_that_a_run_shows_is_reported_in_general_words(course, check):
    assert [each.rule for each in check(AGE).findings] == ["text-as-number"]
    course('rules_off = ["text-as-number"]')
    assert [(each.label, each.rule) for each in check(AGE).findings] == [("TypeError", "crash")]


def test_a_program_with_predefined_names_is_read_but_not_run(course, check):
    assert check(GAME).label == "NameError"
    course('predefined = ["screen", "Actor", "exit"]')
    game = check(GAME)
    assert (game.findings, game.run.status, game.run.subject) == ((), "predefined", "Actor")
    assert check(GAME.replace("screen", "scren")).label == "NameError"
    assert check(f"screen = 1\nprint(screen)\n{CRASH}exit()").label == "KeyError"


def test_a_prelude_can_stand_in_for_predefined_names(course, check):
    course('predefined = ["WIDTH"]', "[[assignment]]", 'name = "A"', 'files = ["*"]', 'prelude = "WIDTH = 1"')
    assert check(f"print(WIDTH)\n{CRASH}").label == "KeyError"


@pytest.mark.parametrize(("level", "program"), [("never", CRASH), ("safe", "import sqlite3")])
def test_a_course_limits_the_level(course, check, level, program):
    course(f'run = "{level}"')
    assert check(program, run="always").run.status == "restricted"


def test_a_course_cannot_raise_the_level(course, check):
    course('run = "always"')
    assert check("import sqlite3").run.status == "needs-library"


def test_the_courses_language_is_for_those_who_chose_none(course, check):
    course('language = "zh_CN"')
    assert not check(AGE).findings[0].message.isascii()
    assert check(AGE, language="en").findings[0].message.isascii()


def test_a_caller_can_name_the_course_or_none(course, check, tmp_path):
    course("exam = true")
    elsewhere = tmp_path / "other.toml"
    elsewhere.write_text('version = 1\nrun = "never"')
    assignment = Assignment(name="A", files=("*",), test=(CourseTest(stdout="1"),))

    assert check(CRASH, course_file=None).label == "KeyError"
    assert check(CRASH, course_file=elsewhere, assignment=assignment).run.status == "restricted"


def test_a_predefined_name_in_a_neighbouring_module_is_no_error(course, check):
    course('predefined = ["Actor"]')
    Path("sprites.py").write_text("def make():\n    return Actor('alien')\n")
    game = check("import sprites\nalien = sprites.make()\n")
    assert (game.findings, game.run.status, game.run.subject) == ((), "predefined", "Actor")


def test_a_course_file_with_a_mistake_gives_away_no_more(course, check):
    course('depth = "nudge"')
    nudge = check(AGE, run="never").findings[0].message
    course('depth = "nudge"', "oops")
    assert check(AGE, run="never").findings[0].message == nudge
