"""Foreseen mistakes with tables that involve another script, a notebook's outputs or a real run."""

import pytest

from causeline import Certainty, Document, Settings, Stage, diagnose

RULES = Settings(stages={Stage.SYNTAX, Stage.RULES})
START = 'import pandas as pd\npets = pd.DataFrame({"age": [3, 8]})\n'


def findings_of(folder, text, settings=RULES):
    path = folder / "report.py"
    path.write_text(text, encoding="utf-8")
    return diagnose(Document(text, path=path), settings).findings


@pytest.mark.parametrize(
    ("neighbour", "is_named"),
    [
        ('pets.to_csv("clean.csv", index=False)', True),
        ('# pets.to_csv("clean.csv")', False),
        ('pets.to_csv("other.csv")', False),
        ('pd.read_csv("clean.csv").to_csv("clean.csv")', False),
    ],
)
def test_the_script_that_saves_a_missing_file_is_named(tmp_path, neighbour, is_named):
    (tmp_path / "tidy.py").write_text(START + neighbour, encoding="utf-8")
    [finding] = findings_of(tmp_path, 'import pandas as pd\nprint(pd.read_csv("clean.csv"))\n')
    assert finding.rule == "data-file-missing"
    assert ("`tidy.py` has a line that saves it" in finding.message) is is_named


@pytest.mark.parametrize("output", ["_", "_2", "Out[2]"])
def test_a_table_may_be_changed_through_a_cells_output(tmp_path, output):
    findings = findings_of(tmp_path, f'{START}pets\n{output}["legs"] = 4\nprint(pets["legs"])\n')
    assert "missing-column" not in [finding.rule for finding in findings]


@pytest.mark.parametrize("assignment", ['pets[pets.age > 5]["old"] = True', "pets.old = pets.age > 5"])
def test_a_run_keeps_the_assignment_that_added_no_column_as_the_cause(tmp_path, assignment):
    text = f'{START}{assignment}\nprint(pets["old"])\n'
    [finding] = findings_of(tmp_path, text, Settings(run="always"))
    assert (finding.rule, finding.cause.line, finding.effect.line) == ("lost-column", 3, 4)
    assert finding.certainty is Certainty.PROVEN
