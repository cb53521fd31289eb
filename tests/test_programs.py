"""Runs the small programs in tests/programs/*/*.md, each under a `##` heading in a `python` block.

A comment on the line where a mistake shows says what is expected there:

    print(age + 1)  #! TypeError text-plus-number cause=1 "`age` is text"

After the label and the rule may come `cause=LINE` (else the cause is that same line), `possible`, and quoted
parts of the message. A line may carry several `#!`. The comments are removed before the analysis, and the
program must have no other finding. In a program, ⇥ stands for a tab. The folder's name picks the settings.
Those in tables/ have its CSV files beside them, and are also run, to show that what is expected is so.
"""

import ast
import re
import shlex
import shutil
import traceback
from pathlib import Path

import pytest

from causeline import Certainty, Document, Label, Settings, Stage, diagnose

PROGRAMS = Path(__file__).parent / "programs"
SETTINGS = {
    "syntax": Settings(stages={Stage.SYNTAX}),
    "rules": Settings(stages={Stage.SYNTAX, Stage.RULES}),
    "causes": Settings(stages={Stage.SYNTAX, Stage.RUN, Stage.CAUSE}, trial_seconds=0),
    "rehearsal": Settings(stages={Stage.SYNTAX, Stage.RUN}),
    "silent": Settings(stages={Stage.SYNTAX, Stage.RULES, Stage.RUN, Stage.CAUSE}, trial_seconds=0),
    "tables": Settings(stages={Stage.SYNTAX, Stage.RULES}),
}


def programs():
    for page in sorted(PROGRAMS.glob("*/*.md")):
        for section in page.read_text(encoding="utf-8").split("\n## ")[1:]:
            for block in re.findall(r"^```python\n(.*?)^```$", section, re.DOTALL | re.MULTILINE):
                name = f"{page.parent.name}/{page.stem}: {section.partition(chr(10))[0]}"
                yield pytest.param(block.replace("⇥", "\t"), SETTINGS[page.parent.name], id=name)


def split_expectations(block):
    lines, expected = [], []
    for number, line in enumerate(block.split("\n"), 1):
        code, *comments = re.split(r" *#! ", line)
        lines.append(code)
        for comment in comments:
            label, rule, *rest = shlex.split(comment)
            cause = next((int(word[6:]) for word in rest if word.startswith("cause=")), number)
            phrases = [word for word in rest if word != "possible" and not word.startswith("cause=")]
            expected.append(((number, label, rule, cause, "possible" in rest), phrases))
    return "\n".join(lines), sorted(expected)


def summary(finding):
    is_possible = finding.certainty is Certainty.POSSIBLE
    return finding.effect.line, finding.label.value, finding.rule, finding.cause.line, is_possible


@pytest.fixture
def beside_tables(tmp_path):
    """The path of a program in a copy of tables/."""
    return shutil.copytree(PROGRAMS / "tables", tmp_path / "tables") / "program.py"


@pytest.mark.parametrize(("block", "settings"), list(programs()))
def test_program(block, settings, request):
    text, expected = split_expectations(block)
    path = request.getfixturevalue("beside_tables") if settings is SETTINGS["tables"] else None
    diagnosis = diagnose(Document(text, path=path), settings)
    findings = sorted(diagnosis.findings, key=summary)

    assert diagnosis.notices == ()
    assert [summary(finding) for finding in findings] == [place for place, _ in expected]
    for finding, (_, phrases) in zip(findings, expected, strict=True):
        for phrase in phrases:
            assert phrase in finding.message


@pytest.mark.parametrize(
    "block", [pytest.param(p.values[0], id=p.id) for p in programs() if "rehearsal/correct" in p.id]
)
@pytest.mark.parametrize("run", ["never", "safe"])
def test_the_whole_pipeline_is_quiet_on_correct_programs(block, run):
    assert diagnose(Document(block), Settings(run=run)).findings == ()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "block", [pytest.param(p.values[0], id=p.id) for p in programs() if p.id.startswith("tables/")]
)
def test_the_real_libraries_crash_where_that_is_foreseen(block, beside_tables, monkeypatch):
    text, expected = split_expectations(block)
    monkeypatch.chdir(beside_tables.parent)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    names, crashes = {"__file__": str(beside_tables)}, {}
    for statement in ast.parse(text).body:
        try:
            exec(compile(ast.Module([statement], []), "program", "exec"), names)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = [frame.lineno for frame in frames if frame.filename == "program"][-1]
            crashes[line] = Label.of_exception(type(error).__name__).value

    assert crashes == {line: label for (line, label, *_), _ in expected if label != "LogicError"}
