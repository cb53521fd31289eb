"""Runs the small programs in tests/programs/*/*.md, each under a `##` heading in a `python` block.

A comment on the line where a mistake shows says what is expected there:

    print(age + 1)  #! TypeError text-plus-number cause=1 "`age` is text"

After the label and the rule may come `cause=LINE` (else the cause is that same line), `possible`, and quoted
parts of the message. A line may carry several `#!`. The comments are removed before the analysis, and the
program must have no other finding. In a program, ⇥ stands for a tab. The folder's name picks the settings.
"""

import re
import shlex
from pathlib import Path

import pytest

from causeline import Certainty, Document, Settings, Stage, diagnose

PROGRAMS = Path(__file__).parent / "programs"
SETTINGS = {
    "syntax": Settings(stages={Stage.SYNTAX}),
    "rules": Settings(stages={Stage.SYNTAX, Stage.RULES}),
    "causes": Settings(stages={Stage.SYNTAX, Stage.RUN, Stage.CAUSE}, trial_seconds=0),
    "rehearsal": Settings(stages={Stage.SYNTAX, Stage.RUN}),
    "silent": Settings(stages={Stage.SYNTAX, Stage.RULES, Stage.RUN, Stage.CAUSE}, trial_seconds=0),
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


@pytest.mark.parametrize(("block", "settings"), list(programs()))
def test_program(block, settings):
    text, expected = split_expectations(block)
    diagnosis = diagnose(Document(text), settings)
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
