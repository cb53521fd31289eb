"""Course files, settings, policies and stored answers still open whole, and take effect."""

import hashlib
import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from causeline.layers.resolver import Asker, Source, resolve

from causeline import Assignment

AGE = "age = input()\nprint(age + 1)\n"


def digest(subject):
    return hashlib.sha256(os.fsencode(os.path.normcase(subject))).hexdigest()[:32]


def store(template, file, folder):
    """The stored answers name a folder, which the fixtures have as <FOLDER>."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(template.read_text().replace("<FOLDER>", json.dumps(str(folder))[1:-1]))


def settings_for(course_file=None):
    return resolve(Asker(Source.FLAG), course_file).settings


def passed(found):
    return found["run"]["assignment"], found["run"]["tests_passed"], found["run"]["tests_total"]


def is_chinese(text):
    return any("\u4e00" <= character <= "\u9fff" for character in text)


def test_a_course_sets_its_policy(course):
    settings = settings_for(course)

    assert (settings.language, settings.depth, settings.exam) == ("zh-cn", "fix", False)
    assert (settings.llm, settings.predefined) == ("on-save", ("screen",))
    assert set(settings.rules_off) == {"shadowed-builtin", "model-suspicion"}
    # These are only requested.
    assert (settings.run, settings.model) == ("safe", None)


def test_an_assignment_keeps_every_key(course):
    [table] = tomllib.loads(course.read_text())["assignment"]
    assignment = Assignment.model_validate(table)
    kept = assignment.model_dump(mode="json")
    generate, tests = table.pop("generate"), table.pop("test")

    assert table.items() <= kept.items()
    assert generate.items() <= kept["generate"].items()
    for written, test in zip(tests, assignment.tests, strict=True):
        assert {key: getattr(test, key) for key in written} == written


def test_a_course_judges_programs(course, check):
    right = Path("solutions/half.py").read_text()
    good, wrong = check("half_good.py", right), check("tables/halves.py", right.replace(" / ", " // "))
    forbidden = check("half_sorted.py", right + "print(*sorted([]), end='')\n")
    unrequired = check("half_bare.py", "half = lambda n: n / 2\nprint('Half:', half(int(input())))\n")

    assert (good["label"], good["notices"], passed(good)) == ("NoError", [], ("Half", 5, 5))
    assert (wrong["label"], wrong["findings"][0]["instructor_hint"]) == ("LogicError", "Keep the decimals.")
    assert is_chinese(wrong["findings"][0]["message"])
    assert forbidden["findings"][0]["instructor_hint"] == "No sorting is needed."
    assert [each["rule"] for each in unrequired["findings"]] == ["required-construct"]
    assert check("age.py", AGE)["findings"][0]["instructor_hint"] == "See week 2."
    assert check("game.py", "screen.clear()\n")["run"]["status"] == "predefined"


def test_a_course_builds_its_pack(course, command):
    assert command("course", "build", "--out", "pack", "--yes").code == 0
    [assignment] = tomllib.loads(Path("pack/causeline.toml").read_text())["assignment"]

    assert len(assignment["test"]) == 4
    assert all(Path("pack", name).exists() for name in ("half.py", "tables/numbers.csv", "bundle"))
    assert not Path("pack/solutions").exists()


def test_an_exam(course, check):
    course.write_text(course.read_text().replace("exam = false", "exam = true"))
    found = check("age.py", AGE)

    assert (found["label"], found["run"]["status"], found["notices"]) == ("NoError", "exam", [])


@pytest.mark.parametrize(
    ("written_by", "program", "solution", "result"),
    [
        ("init", "average.py", "init/solutions/average.py", ("Average", 2, 2)),
        ("init", "largest.py", "init/solutions/largest.py", ("Largest", 2, 2)),
        ("build", "average.py", "init/solutions/average.py", ("Average", 4, 4)),
        ("build", "largest.py", "init/solutions/largest.py", ("Largest", 7, 7)),
        ("import", "square/square.py", "import/solutions/square.py", ("Square", 2, 2)),
    ],
)
def test_a_course_that_a_command_wrote(written_by, program, solution, result, files, folder, check):
    shutil.copytree(files / written_by, folder, dirs_exist_ok=True)
    found = check(program, (files / solution).read_text())

    assert (found["label"], found["notices"], passed(found)) == ("NoError", [], result)


@pytest.mark.parametrize("written_by", ["init", "import"])
def test_such_a_course_passes_its_own_check(written_by, files, folder, command):
    shutil.copytree(files / written_by, folder, dirs_exist_ok=True)

    assert command("course", "check", "--strict").code == 0


@pytest.mark.parametrize("kind", ["settings", "policy"])
def test_a_settings_or_policy_file(kind, files, check, command):
    file = Path(os.environ[f"CAUSELINE_{kind.upper()}"])
    shutil.copy(files / f"{kind}.toml", file)
    shutil.copytree(files / "bundle", file.parent / "bundle")
    settings = settings_for()
    found = check("age.py", AGE, "--python", sys.executable)
    doctor = command("doctor", "--python", sys.executable)

    assert (settings.problem, settings.exam) == (None, False)
    assert (settings.language, settings.depth, settings.run) == ("zh-cn", "nudge", "never")
    assert (settings.rules_off, settings.predefined) == (("shadowed-builtin",), ("screen",))
    assert (settings.model, settings.python) == (file.parent / "bundle", Path("python3"))
    assert (settings.llm, settings.trial_seconds) == ("on-save", 0.5)
    assert is_chinese(found["findings"][0]["message"])
    assert doctor.code == 0
    shown = [line.split()[:2] for line in doctor.out.splitlines()]
    assert ["llm_url", "https://llm.example.edu/v1"] in shown
    assert ["llm_model", "tutor"] in shown and ["llm_daily_limit", "7"] in shown
    # An option wins over the user's file, but not over a lock.
    status = check("age.py", None, "--python", sys.executable, "--run", "safe")["run"]["status"]
    assert status == {"settings": "ran", "policy": "restricted"}[kind]


@pytest.mark.parametrize("answer", ["allowed", "refused"])
def test_an_answer_to_a_courses_requests(answer, files, folder, course, command):
    file = Path(os.environ["CAUSELINE_TRUST_STORE"], "requests", f"{digest(course)}.json")
    unanswered = command("requests").out
    store(files / "answers" / f"requests-{answer}.json", file, folder)
    settings = settings_for(course)

    assert command("requests").out != unanswered
    granted = ("always", folder / "bundle") if answer == "allowed" else ("safe", None)
    assert (settings.run, settings.model) == granted
    assert command("requests", "--forget").code == 0
    assert not file.exists()


def test_consent_to_an_llm(files, llm, command, monkeypatch):
    monkeypatch.setenv("CAUSELINE_LLM_URL", llm.url)
    monkeypatch.setenv("CAUSELINE_LLM_MODEL", "tutor")
    Path("hello.py").write_text("print('Hello')\n")
    name = hashlib.sha256(llm.host.encode()).hexdigest()[:32]
    file = Path(os.environ["CAUSELINE_LLM_STORE"], "consent", name)

    assert (command("explain", "hello.py").code, llm.asked) == (2, [])
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text((files / "answers" / "consent").read_text().replace("<HOST>", llm.host))
    assert command("explain", "hello.py").code == 0
    assert [question["model"] for question in llm.asked] == ["tutor"]


@pytest.mark.skipif(sys.platform != "linux", reason="The folders are Linux's.")
def test_where_the_files_lie_by_default(files, folder, course, monkeypatch):
    for name in ("SETTINGS", "TRUST_STORE"):
        monkeypatch.delenv(f"CAUSELINE_{name}")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "state"))
    file = folder / "state/causeline/requests" / f"{digest(course)}.json"
    store(files / "answers" / "requests-allowed.json", file, folder)

    assert settings_for(course).run == "always"
    store(files / "settings.toml", folder / "config/causeline/settings.toml", folder)
    assert settings_for().trial_seconds == 0.5
