"""The layers, the two settings files, and a course's requests."""

import codecs
import re
import sys
from pathlib import Path

import pytest

from causeline import Depth, RunLevel
from causeline.config.course.policy import SharedKeys
from causeline.config.endpoint import LlmError
from causeline.config.settings import KEYS
from causeline.config.settings.answers import users_answers
from causeline.config.settings.files import policy_places
from causeline.config.settings.resolver import Overrides, Source, resolve
from causeline.lsp.options import Options
from llm.stand_in import PROGRAM, serving

CRASH = "import json\nprint(json.loads('{}')['key'])\n"
SERVER = ('llm_url = "https://course.example/v1"', 'llm_model = "tutor"')
WISHES = ('run = "always"', 'model = "ours"', *SERVER, "llm_daily_limit = 50")


def write(file, *lines):
    file.write_text("\n".join(["version = 1", *lines]), "utf-8")


def resolved(course_file=None, source=Source.EDITOR, *, is_trusted=True, workspace_run=None, **choices):
    return resolve(Overrides(source, choices, {}, is_trusted, workspace_run), course_file)


def allow(course_file):
    users_answers().keep(resolved(course_file).request, allowed=True)


def test_each_layer_wins_over_those_before(machine, course):
    assert resolved().chosen["language"] == ("en", Source.DEFAULT)
    write(machine.policy, "[defaults]", 'language = "zh-cn"')
    assert resolved().chosen["language"] == ("zh-cn", Source.LAB)
    file = course('language = "en"')
    assert resolved(file).chosen["language"] == ("en", Source.COURSE)
    write(machine.settings, 'language = "zh-cn"')
    assert resolved(file).chosen["language"] == ("zh-cn", Source.FILE)
    assert resolved(file, language="en").chosen["language"] == ("en", Source.EDITOR)
    write(machine.policy, "[locked]", 'language = "zh-cn"')
    assert resolved(file, language="en").chosen["language"] == ("zh-cn", Source.LOCK)


def test_the_files_the_editor_and_the_manual_have_the_keys_of_the_table():
    manual = (Path(__file__).parents[2] / "docs" / "settings.md").read_text("utf-8")
    table = manual[manual.index("| key |") : manual.index("### Language")]

    assert set(re.findall(r"^\| `(\w+)`", table, re.MULTILINE)) == set(KEYS)
    assert set(SharedKeys.model_fields) == set(KEYS) - {
        "python",
        "trial_seconds",
        "llm_proxy",
        "llm_certificate",
    }
    assert set(Options.model_fields) - set(KEYS) == {"workspace_run", "default_python"}


def test_paths_start_at_their_file(machine):
    write(machine.settings, 'model = "mine"', 'python = "python3"')
    settings = resolved().settings
    assert (settings.model, settings.python) == (machine.settings.parent / "mine", Path("python3"))


def test_a_course_tightens_even_a_lock(machine, course):
    write(machine.policy, "[locked]", 'run = "safe"', 'depth = "fix"', "llm_daily_limit = 9")
    chosen = resolved(course('run = "never"', 'depth = "nudge"', "llm_daily_limit = 0")).chosen
    keys = ("run", "depth", "llm_daily_limit")
    assert [chosen[key] for key in keys] == [(value, Source.COURSE) for value in ("never", "nudge", 0)]


def test_nothing_gets_past_a_lock(machine, course, monkeypatch):
    file = course(*WISHES, 'depth = "fix"', "exam = false")
    allow(file)
    locks = ('run = "safe"', 'depth = "nudge"', 'model = "labs"', 'llm_url = "https://lab.example/v1"')
    write(machine.policy, "[locked]", *locks)
    write(machine.settings, 'run = "always"', 'llm_model = "mine"')
    monkeypatch.setenv("CAUSELINE_LLM_URL", "https://mine.example/v1")

    for source in (Source.EDITOR, Source.FLAG):
        result = resolved(file, source, run=RunLevel.ALWAYS, depth=Depth.FIX, model=Path("x"))
        settings = result.settings
        assert (settings.run, settings.depth, settings.model.name) == ("safe", "nudge", "labs")
        assert (result.llm, result.request) == (("https://lab.example/v1", "mine", 20), None)


def test_no_lock_forces_a_run(machine):
    write(machine.policy, "[locked]", 'run = "always"')
    assert resolved().settings.run == "always"
    assert resolved(run=RunLevel.NEVER).settings.run == resolved(is_trusted=False).settings.run == "never"


def test_the_terminal_says_which_option_a_lock_overrules(machine, causeline):
    write(machine.policy, "[locked]", 'run = "never"')
    code, out, err = causeline("check", "--run", "always", program=CRASH)
    assert code == 0 and "policy doesn't allow running" in out
    assert "--run is not used" in err and "`never`" in err


@pytest.mark.skipif(sys.platform != "linux", reason="XDG is Linux's")
def test_no_variable_hides_the_machines_policy(monkeypatch, machine):
    monkeypatch.setenv("XDG_CONFIG_DIRS", "/a:/b")
    folders = ("/etc/xdg", "/a", "/b")
    assert policy_places() == [*(Path(each, "causeline/policy.toml") for each in folders), machine.policy]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "`version` is missing"),
        (b"version = 2\n[new]", "update Causeline"),
        (b"version = 1\n[lockd]", "write `locked`"),
        (b"version = 1\nrun = 'never'", "move it below [defaults] or [locked]"),
        (b"version = 1\nlocked = ['run']", "must be a table"),
        (b"version = 1\n[locked]\nrun = 'off'", '`run` in [locked] must be "never"'),
        (b'version = 1\n[locked]\npython = "C:\\Python\\python.exe"', "with / in place"),
        ("version = 1 # 机房".encode("gbk"), "not UTF-8"),
        (None, "can't be read"),
    ],
)
def test_a_broken_policy_file_fails_safe_and_says_why(machine, causeline, content, reason):
    machine.policy.mkdir() if content is None else machine.policy.write_bytes(content)
    code, out, err = causeline("check", "--run", "always", program=PROGRAM)
    assert code == 2 and "Exam mode" in out and "TypeError" not in out
    assert reason in err and str(machine.policy) in err


def test_a_broken_settings_file_runs_and_sends_nothing(machine, causeline):
    write(machine.settings, 'runn = "never"')
    code, _, err = causeline("check", program=CRASH)
    assert code == 2 and "write `run`" in err
    assert not resolved(llm_url="https://mine.example/v1").has_llm


@pytest.mark.parametrize(
    "content",
    [codecs.BOM_UTF8 + b"version = 1\r\nrun = 'never'", "version = 1\rrun = 'Never'".encode("utf-16")],
)
def test_a_file_reads_alike_however_it_was_saved(machine, content):
    machine.settings.write_bytes(content)
    assert resolved().chosen["run"] == ("never", Source.FILE)


def test_a_request_holds_only_once_allowed_and_only_where_trusted(course):
    file = course(*WISHES)
    before = resolved(file)
    assert (before.settings.run, before.settings.model, before.llm) == ("safe", None, ("", "", 20))
    allow(file)
    after = resolved(file)
    assert (after.settings.run, after.settings.model) == ("always", file.parent / "ours")
    assert after.llm == ("https://course.example/v1", "tutor", 50)

    untrusted = resolved(file, is_trusted=False)
    assert (untrusted.request, untrusted.settings.run, untrusted.settings.model) == (None, "never", None)
    assert not untrusted.has_llm
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize(
    "lines",
    [
        (*SERVER, 'run = "always"'),
        (SERVER[0].replace("course", "other"), SERVER[1]),
        (SERVER[0], 'llm_model = "dear"'),
        (SERVER[1],),
    ],
)
def test_a_changed_request_is_unanswered(course, monkeypatch, lines):
    monkeypatch.setenv("CAUSELINE_LLM_URL", "https://mine.example/v1")
    allow(course(*SERVER))
    assert resolved(course(*SERVER, 'depth = "nudge"')).answer is True
    changed = resolved(course(*lines))
    assert changed.request and changed.answer is None
    assert changed.llm[:2] == ("https://mine.example/v1", "")


def test_an_answer_is_for_one_course_and_damage_is_no_yes(course, tmp_path):
    allow(file := course(*WISHES))
    (tmp_path / "causeline.toml").write_bytes(file.read_bytes())
    assert resolved(tmp_path / "causeline.toml").answer is None
    [kept] = users_answers().place.iterdir()
    kept.write_text(kept.read_text().replace("true", '"true"'))
    assert resolved(file).answer is None


def test_a_yes_does_not_overrule_a_flag_never_or_the_workspace(course):
    allow(file := course('run = "always"'))
    assert resolved(file, run=RunLevel.SAFE).settings.run == "always"
    assert resolved(file, Source.FLAG, run=RunLevel.SAFE).settings.run == "safe"
    assert resolved(file, run=RunLevel.NEVER).settings.run == "never"
    assert resolved(file, workspace_run=RunLevel.SAFE).settings.run == "safe"


def test_a_course_cannot_switch_on_an_llm_that_is_off(course, machine):
    write(machine.policy, "[defaults]", 'llm = "never"')
    result = resolved(course(*SERVER, 'llm = "on-save"'))
    assert result.request is None
    with pytest.raises(LlmError, match="switched off"):
        result.endpoint()


def test_the_students_key_stays_away_from_the_courses_server(course, causeline, monkeypatch, tmp_path):
    with serving() as own, serving() as courses:
        for name, value in {"URL": own.url, "MODEL": "mine", "KEY": "secret", "STORE": tmp_path}.items():
            monkeypatch.setenv(f"CAUSELINE_LLM_{name}", str(value))
        course(f'llm_url = "{courses.url}"', 'llm_model = "tutor"', 'run = "never"')

        *_, err = causeline("explain", "--yes", program=PROGRAM)
        assert "causeline requests" in err and (len(own.requests), len(courses.requests)) == (1, 0)

        assert courses.url in causeline("requests", "--allow")[1]
        causeline("explain", "--yes", program=PROGRAM)
        assert courses.requests[0]["model"] == "tutor" and "secret" not in str(courses.headers)


def test_answering_on_the_command_line(course, causeline):
    assert "no course file" in causeline("requests")[1]
    file = course('run = "always"')
    for option, said, answer in [
        ((), "haven't answered", None),
        (("--allow",), "have allowed", True),
        (("--language", "zh-cn"), "你已允许", True),
        (("--refuse",), "have refused", False),
        (("--forget",), "haven't answered", None),
    ]:
        code, out, _ = causeline("requests", *option)
        assert (code, resolved(file).answer) == (0, answer)
        assert said in out and "pandas" in out


def test_doctor_names_each_source(machine, course, causeline, monkeypatch):
    write(machine.policy, "[defaults]", "trial_seconds = 1", "[locked]", 'llm = "never"')
    write(machine.settings, 'language = "zh-cn"')
    course('rules_off = ["or-constant"]', 'run = "always"')
    monkeypatch.setenv("CAUSELINE_LLM_URL", "https://me:password@llm.example")
    _, out, _ = causeline("doctor", "--depth", "nudge")

    for fact in (
        *("run safe the default", "trial_seconds 1.0 the policy file's default", "llm never locked by"),
        *("language zh-cn your settings file", "rules_off or-constant the course file"),
        *("depth nudge the command line", "requests: not answered", f"Policy file: {machine.policy}"),
    ):
        assert fact in out
    assert "password" not in out


def test_check_brings_up_only_a_request_that_bears_on_it(course, causeline):
    course('run = "always"', 'llm_url = "https://llm.example/v1"', 'llm_model = "tutor"')
    assert causeline("check", program="print(1)")[2] == ""
    assert "--run always" in causeline("check", program="import sqlite3")[1]
    course('model = "mine"')
    assert "causeline requests" in causeline("check", program="print(1)")[2]
