"""For any text the pipeline answers, with no internal error and every range inside the file.

The texts are the programs in tests/programs, damaged by seeded chance. A failure prints its text.
"""

import random
import re

import pytest

from bench.reliability.faults import internal_errors
from causeline import Assignment, Depth, Document, Language, Settings, diagnose
from causeline.lsp.diagnostics import diagnostics
from causeline.lsp.positions import Positions
from damage import damaged, noise

TESTS = [{"stdin": "3\n", "stdout": "9\n"}, {"call": "main([1, 2])", "returns": "3"}]


def voice(chance, **settings):
    return Settings(language=chance.choice(list(Language)), depth=chance.choice(list(Depth)), **settings)


@pytest.mark.parametrize("seed", range(4))
def test_without_a_run(seed):
    chance = random.Random(seed)
    for make in [damaged] * 150 + [noise] * 50:
        text, settings = make(chance), voice(chance, stages={"syntax", "rules"})
        assert internal_errors(Document(text), settings) == [], repr(text)


@pytest.mark.parametrize("seed", range(2))
def test_with_every_stage(seed):
    chance = random.Random(f"run {seed}")
    for tests in [[]] * 40 + [TESTS] * 10:
        assignment = Assignment.model_validate({"name": "Any", "files": ["*.py"], "test": tests})
        text, settings = damaged(chance), voice(chance, assignment=assignment, trial_seconds=0.05)
        assert internal_errors(Document(text), settings) == [], repr(text)


@pytest.mark.parametrize("seed", range(1))
def test_notebooks(seed):
    chance = random.Random(f"cells {seed}")
    for run in ["never"] * 40 + ["safe"] * 10:
        starts = chance.choices(["", "", "", "%", "%%time\n", "!pip ", "?"], k=chance.randrange(4))
        cells = [
            chance.choice([None, "", start + noise(chance), *[start + damaged(chance)] * 3])
            for start in starts
        ]
        settings = voice(chance, run=run, trial_seconds=0)
        assert internal_errors(Document.from_cells(cells), settings) == [], cells


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 1), ("utf-16", 2), ("utf-32", 4)])
def test_the_editors_ranges(encoding, width):
    chance, marks = random.Random(encoding), 0
    codec = encoding if width == 1 else f"{encoding}-le"
    for make in [damaged, noise] * 50:
        text, settings = make(chance), voice(chance, stages={"syntax", "rules"})
        lengths = [
            len(line.encode(codec, "surrogatepass")) // width for line in re.split(r"\r\n|\r|\n", text)
        ]
        findings = diagnose(document := Document(text), settings).findings
        for mark in diagnostics(findings, "file:///a.py", Positions(document, encoding), settings.language):
            marks += 1
            assert mark.range.start <= mark.range.end, repr(text)
            for end in (mark.range.start, mark.range.end):
                assert end.line < len(lengths) and end.character <= lengths[end.line], repr(text)
    assert marks > 50


def test_a_call_on_a_line_that_the_repair_has_indented():
    text = "def show():\n    print(totl)\ndef main():\nshow()\nmain()\n"
    settings = Settings(stages={"syntax", "rules"})

    assert diagnose(Document(text), settings).findings[1].calls
    assert internal_errors(Document(text), settings) == []
