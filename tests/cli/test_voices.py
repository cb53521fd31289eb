"""The language and the depth of `causeline check`."""

import json
from pathlib import Path

import pytest
from rich.cells import cell_len
from rich.text import Text

from causeline import Language
from causeline.cli import main
from causeline.cli.settings import system_language
from causeline.cli.text_format import wrapped
from made_up import diagnosis


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("age.py").write_text('年龄 = input("几岁：")\nprint(年龄 + 1)\n', encoding="utf-8")


def first_finding(capsys, *options):
    main(["check", "--format", "json", *options, "age.py"])
    return json.loads(capsys.readouterr().out)["findings"][0]


@pytest.mark.parametrize(
    ("variables", "encoding", "language"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "utf-8", "zh-cn"),
        ({"LC_ALL": "", "LC_MESSAGES": "zh_CN.GBK", "LANG": "en_GB"}, "gbk", "zh-cn"),
        ({"LC_ALL": "C", "LC_MESSAGES": "zh_CN"}, "utf-8", "en"),
        ({"LANG": "de_DE.UTF-8"}, "utf-8", "en"),
        ({"LANG": "zh_CN.UTF-8"}, "cp1252", "en"),
    ],
)
def test_the_systems_language(monkeypatch, variables, encoding, language):
    monkeypatch.delenv("LC_MESSAGES")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    assert system_language(encoding) is Language(language)


def test_the_option_wins_over_the_system(capsys, monkeypatch):
    monkeypatch.setenv("LC_MESSAGES", "zh_CN.UTF-8")

    assert "是字符串" in first_finding(capsys)["message"]
    assert "is text" in first_finding(capsys, "--language", "en")["message"]


def test_a_chinese_report_lines_up(capsys):
    main(["check", "--language", "zh-CN", "--run", "never", "age.py"])
    lines = capsys.readouterr().out.splitlines()

    assert lines[0] == "很可能是 TypeError，位于 age.py:2"
    assert lines[3:7] == [
        '  1 | 年龄 = input("几岁：")',
        "    |        --------------- 原因在这里",
        "  2 | print(年龄 + 1)",
        "    |       ^^^^^^^^ 在这里出错",
    ]
    assert lines[-1] == "在 1 个文件中发现 1 个错误。"


@pytest.mark.parametrize("width", range(12, 40))
def test_chinese_fills_its_lines_and_keeps_its_punctuation(width):
    prose = "第 1 行的 `input()` 得到的总是字符串（即使输入的是数字），所以不能“相加”。"
    lines = [line.plain for line in wrapped(Text(prose), width)]

    assert "".join(lines).replace(" ", "") == prose.replace(" ", "")
    assert all(width - 10 <= cell_len(line) for line in lines[:-1])
    assert all(
        cell_len(line) <= width and line[0] not in "，。）”" and line[-1] not in "（“" for line in lines
    )


def test_a_word_longer_than_the_line_is_folded():
    assert [line.plain for line in wrapped(Text("a bbbbbbbbbb c"), 4)] == ["a", "bbbb", "bbbb", "bb c"]


def test_each_depth_gives_more_away_up_to_what_the_course_allows(capsys):
    nudge, explain, fix = (first_finding(capsys, "--depth", depth) for depth in ("nudge", "explain", "fix"))

    assert ["always gives text" in each["message"] for each in (nudge, explain, fix)] == [False, True, True]
    assert ["int(" in each["message"] for each in (nudge, explain, fix)] == [False, False, True]
    assert nudge["steps"] == []
    assert explain["steps"][0]["place"]["line"] == 1
    assert explain["steps"][0]["text"] in explain["message"]

    Path("causeline.toml").write_text('version = 1\ndepth = "nudge"\n')
    assert first_finding(capsys, "--depth", "fix") == nudge


def test_trial_seconds_reach_the_pipeline(monkeypatch):
    seen = []
    monkeypatch.setattr(
        "causeline.cli.outcome.diagnose", lambda _, resolved: seen.append(resolved.settings) or diagnosis()
    )
    main(["check", "--trial-seconds", "0", "age.py"])
    main(["check", "age.py"])

    assert [settings.trial_seconds for settings in seen] == [0, 2]


@pytest.mark.parametrize("seconds", ["-1", "nan", "inf", "soon"])
def test_bad_trial_seconds_are_named(capsys, seconds):
    with pytest.raises(SystemExit, match="2"):
        main(["check", f"--trial-seconds={seconds}", "age.py"])

    assert f"'{seconds}' is not a number of seconds" in capsys.readouterr().err
