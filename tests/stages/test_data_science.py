"""Causes in scripts that use pandas, NumPy and scikit-learn.

In a script, `# cause` marks each line to blame, in order, and `# effect` the line where the first shows.
"""

import os
import string
import tomllib
from importlib.resources import files
from pathlib import Path

import pytest

from causeline import Certainty, Depth, Document, Language, Settings, Stage, diagnose
from causeline.explain.catalogue import load_catalogue

MESSAGES = files("causeline.explain") / "messages"
RULES = tomllib.loads((MESSAGES / "en/data.toml").read_text("utf-8"))
# Another interpreter, to try older versions of the libraries.
PYTHON = os.environ.get("CAUSELINE_TEST_DATA_PYTHON")
PETS = "name,age,weight,kind\nAda,3,4.5,0\nBo,5,,1\nCy,2,3.0,0\nDi,8,9.5,1\nEd,1,1.5,0\nFi,6,7.0,1\n"
START = "import numpy as np\nimport pandas as pd\n"
READ = 'pets = pd.read_csv("pets.csv")\n'
LEARNING = """\
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split
"""
SPLIT = f"""{LEARNING}{READ}\
X_train, X_test, y_train, y_test = train_test_split(pets[["age", "kind"]], pets["age"], test_size=2)
"""
FITTED = f"{SPLIT}model = LinearRegression()\nmodel.fit(X_train, y_train)\n"

# Each has the rule, some words of the message, and the script.
CASES = {
    **{
        name: (rule, words, f"{READ}{cause}  # cause\n{effect}  # effect")
        for name, (rule, words, cause, effect) in {
            "only grouped": (
                "library-error",
                "into groups",
                'ages = pets.groupby("kind")["age"]',
                "ages.sort_values()",
            ),
            "index thrown away": (
                "library-error",
                "never stored",
                'pets.set_index("name")',
                'pets.loc["Bo"]',
            ),
            "rows renamed": (
                "library-error",
                "renames rows",
                'pets = pets.rename({"age": "years"})',
                'pets["years"]',
            ),
            "renamed backwards": (
                "missing-column",
                "rename",
                'pets = pets.rename(columns={"years": "age"})',
                'pets["years"]',
            ),
            "value for label": (
                "library-error",
                ".max()",
                'oldest = pets["weight"].max()',
                "pets.loc[oldest]",
            ),
            "summary of all": (
                "needs-one-number",
                ".sum()",
                'sums = pets[["age", "kind"]].values.sum()',
                "sums[1]",
            ),
            "half a length": ("label-or-position", "/ 2", "half = len(pets) / 2", "pets.iloc[:half]"),
            "made a list": ("unknown-attribute", "tolist", 'ages = pets["age"].tolist()', "ages.mean()"),
        }.items()
    },
    "an edit that doesn't help": (
        "unknown-attribute",
        "a list",
        f'{READ}ages = pets["age"].tolist()\nages.colour()  # cause',
    ),
    "text is shown": ("text-in-data", "`'Ada'`", f'{READ}print(pets["name"] > 2)  # cause'),
    "lists are not text": (
        "text-in-data",
        "type `list`",
        f'{READ}pets["parts"] = pets["name"].str.split()  # cause\npets["parts"].astype(float)  # effect',
    ),
    "near column": ("missing-column", "`'age'`", f'{READ}print(pets["Age"])  # cause'),
    "column as attribute": ("missing-column", "`'weight'`", f"{READ}print(pets.Weight)  # cause"),
    "no such column": ("missing-column", "'name', 'age'", f'{READ}pets.groupby("colour").size()  # cause'),
    "not in the file": ("missing-column", "The file", 'pd.read_csv("pets.csv", usecols=["size"])  # cause'),
    "usecols is innocent": (
        "missing-column",
        "no column",
        'pets = pd.read_csv("pets.csv", usecols=["age"])\nprint(pets["colour"])  # cause',
    ),
    "usecols": (
        "lost-column",
        "never read",
        'pets = pd.read_csv("pets.csv", usecols=["age"])  # cause\npets["kind"] + pets["weight"]  # effect',
    ),
    "header": (
        "lost-column",
        "header=None",
        'pets = pd.read_csv("pets.csv", header=None)  # cause\nprint(pets["age"])  # effect',
    ),
    "separator": (
        "lost-column",
        "one single column",
        'pets = pd.read_csv("pets.csv", sep=";")  # cause\nprint(pets["age"])  # effect',
    ),
    "index": (
        "lost-column",
        "index",
        f'{READ}pets = pets.set_index("name")  # cause\nold = pets[pets.age > 2]\nold["name"]  # effect',
    ),
    "dropped in a function": (
        "lost-column",
        "until line 4",
        'def tidy(table):\n    table.drop(columns="age", inplace=True)  # cause\n'
        f'{READ}tidy(pets)\nprint(pets[["name", "age"]])  # effect',
    ),
    "renamed": (
        "lost-column",
        "'years'",
        f'{READ}pets = pets.rename(columns={{"age": "years"}})  # cause\npets.sort_values("age")  # effect',
    ),
    "result not stored": (
        "lost-column",
        "stored it nowhere",
        f'{READ}pets.rename(columns={{"age": "years"}})  # cause\nprint(pets["years"])  # effect',
    ),
    "row label": ("missing-label", "'Ada'", f'{READ}pets["name"].value_counts()["ada"]  # cause'),
    "and": ("column-as-condition", "`&`", f"{READ}pets[(pets.age > 1) and (pets.kind > 0)]  # cause"),
    "if": ("column-as-condition", "6 values", f"{READ}if pets.age > 1:  # cause\n    print(1)"),
    "not": ("column-as-condition", "`not`", f"{READ}pets[not pets.age > 1]  # cause"),
    "in": ("column-as-condition", "`in`", f"{READ}pets[pets.age in [1, 2]]  # cause"),
    "chain": ("column-as-condition", "chain", f"{READ}pets[1 < pets.age < 5]  # cause"),
    "brackets": ("column-as-condition", "brackets", f"{READ}pets[pets.age > 1 & pets.kind < 1]  # cause"),
    "product": (
        "shapes-differ",
        "Line 3 made `a`, an array of shape `(2, 3)`.\nLine 4 made `b`",
        "a = np.ones((2, 3))\nb = np.ones((2, 3))\nprint(a @ b)  # cause",
    ),
    "sum": ("shapes-differ", "`(2, 4)`", "a = np.ones((2, 3))\nb = np.ones((2, 4))\na + b  # cause"),
    "filtered apart": (
        "lengths-differ",
        "from 6 to 5",
        f"{READ}weights = pets.weight.dropna()  # cause\npets.age.values / weights.values  # effect",
    ),
    "too many names": ("lengths-differ", "4. Names", f'{READ}pets.columns = ["a", "b"]  # cause'),
    "predicted on training rows": (
        "rows-mixed-up",
        "from `X_train`",
        f"{FITTED}guess = model.predict(X_train)  # cause\nmean_squared_error(y_test, guess)  # effect",
    ),
    "scored on training labels": (
        "lengths-differ",
        "4 and 2",
        f"{FITTED}guess = model.predict(X_test)\nmean_squared_error(y_train, guess)  # cause",
    ),
    "training rows were meant": (
        "lengths-differ",
        "2 and 4",
        f"{FITTED}train_guess = model.predict(X_train)\nmean_squared_error(y_test, train_guess)  # cause",
    ),
    "name says test rows": (
        "rows-mixed-up",
        "`test_doubled`",
        f"{FITTED}test_doubled = X_train * 2  # cause\nguess = model.predict(test_doubled)\n"
        "mean_squared_error(y_test, guess)  # effect",
    ),
    "other features": (
        "other-features",
        "`X_train`",
        f'{FITTED}new = X_test.drop(columns="kind")  # cause\nmodel.predict(new)  # effect',
    ),
    "single brackets": (
        "wrong-dimensions",
        "`(6,)`",
        f'{LEARNING}{READ}X = pets["age"]  # cause\nLinearRegression().fit(X, pets.kind)  # effect',
    ),
    "swapped": ("wrong-dimensions", "order", f"{SPLIT}LinearRegression().fit(y_train, X_train)  # cause"),
    "rejected at fit": (
        "rejected-argument",
        "checked only",
        f'{SPLIT}model = LinearRegression(n_jobs="2")  # cause\nmodel.fit(X_train, y_train)  # effect',
    ),
    "rejected value": (
        "rejected-argument",
        "stored `'middle'`",
        f'{READ}way = "middle"  # cause\npets.sort_values("age", na_position=way)  # effect',
    ),
    "rejected list": (
        "rejected-argument",
        "labels=names",
        f'{READ}names = ["young"]  # cause\npd.cut(pets.age, [0, 4, 9], labels=names)  # effect',
    ),
    "gaps in the file": (
        "missing-values",
        "missing in `'weight'`.",
        f'{READ}pets["weight"].astype(int)  # cause',
    ),
    "cleaning discarded": (
        "missing-values",
        "stored it nowhere",
        f'{READ}pets.dropna()  # cause\npets["weight"].astype(int)  # effect',
    ),
    "another column cleaned": (
        "missing-values",
        "'weight'",
        f'{READ}pets["age"] = pets["age"].fillna(0)\npets["weight"].astype(int)  # cause',
    ),
    "gaps chosen": (
        "missing-values",
        "picked just",
        f'{READ}known = pets.weight.isna()  # cause\npets.loc[known, "weight"].astype(int)  # effect',
    ),
    "made text": (
        "text-in-data",
        "'age'",
        f'{READ}pets["age"] = pets["age"].astype(str)  # cause\nprint(pets["age"] / 2)  # effect',
    ),
    "text in a format": (
        "text-in-data",
        "'age'",
        f'{READ}pets["age"] = pets["age"].astype(str)  # cause\nfirst = pets.iloc[0]\n'
        "print(f\"{first['age']:.1f}\")  # effect",
    ),
    "emptied": (
        "empty-data",
        "left no rows",
        f'{READ}pets = pets[pets.name == "ada"]  # cause\nages = pets.age * 7\nages.iloc[0]  # effect',
    ),
    "array, not table": (
        "library-attribute",
        "plain array",
        f"{READ}numbers = pets.values  # cause\nprint(numbers.columns)  # effect",
    ),
    "confirmed by undoing": (
        "lengths-differ",
        "`(4, 1)`",
        f"{SPLIT}model = LinearRegression().fit(X_train, y_train.values.reshape(-1, 1))  # cause\n"
        'pd.Series(model.coef_, index=["age", "kind"])  # effect',
    ),
    "three mistakes in a row": (
        "lost-column",
        "never read",
        f'{LEARNING}pets = pd.read_csv("pets.csv", usecols=["age"])  # cause\n'
        'X, y = pets[["age"]], pets["kind"]  # effect\n'
        "X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=2)\n"
        "model = LinearRegression(colour=1)  # cause\nmodel.fit(X_train, y_train)\n"
        "guess = model.predict(X_train)  # cause\nmean_squared_error(y_test, guess)\nprint(y_test - guess)",
    ),
    "a rough repair's crash is not reported": (
        "array-misfit",
        "don't fill the shape",
        f'{READ}pets["pairs"] = np.arange(6).reshape(4, 2)  # cause\nprint(pets["pairs"])',
    ),
}


@pytest.fixture
def check(tmp_path):
    (tmp_path / "pets.csv").write_text(PETS)

    def run(source, **settings):
        stages = frozenset(Stage) - {Stage.MODEL}
        settings = Settings(run="always", python=Path(PYTHON) if PYTHON else None, stages=stages, **settings)
        diagnosis = diagnose(Document(source, tmp_path / "script.py"), settings)
        assert not diagnosis.notices
        return diagnosis.findings

    return run


def marked(source, mark):
    return [number for number, line in enumerate(source.split("\n"), 1) if line.endswith(f"# {mark}")]


@pytest.mark.parametrize("name", CASES)
def test_the_cause_is_named(check, name):
    rule, words, script = CASES[name]
    source = START + script
    findings, causes = check(source), marked(source, "cause")

    assert [finding.cause.line for finding in findings] == causes
    assert findings[0].effect.line == (marked(source, "effect") or causes)[0]
    assert findings[0].rule == rule
    assert words in findings[0].message


@pytest.mark.parametrize("rule", RULES)
def test_each_rules_example_shows_it(check, rule):
    assert check(RULES[rule]["example"])[-1].rule == rule


def test_a_correct_script_gives_nothing(check):
    assert check(f"{START}{FITTED}print(mean_squared_error(y_test, model.predict(X_test)))") == ()


@pytest.mark.parametrize(
    ("size", "rest", "causes"),
    [
        (0.2, "guess = model.predict(X_train)\nmean_squared_error(y_test, guess)", [8]),
        (0.2, "train_guess = model.predict(X_train)\nmean_squared_error(y_test, train_guess)", [9]),
        (0.2, "guess = model.predict(X_test)\nmean_squared_error(y_test, guess)", []),
        (0.2, "model.fit(X_train, y_train, eval_set=[(X_test, y_test)])", []),
        (0.2, "g = model.predict(X_train)\ng = model.predict(X_test)\nmean_squared_error(y_test, g)", []),
        (0.2, "g = model.predict(X_test)\ng = model.predict(X_train)\nmean_squared_error(y_test, g)", [9]),
        (0.5, "model.fit(X_test, y_train)", []),
    ],
)
def test_lines_that_no_run_reaches_are_read(check, size, rest, causes):
    split = f"X_train, X_test, y_train, y_test = train_test_split(pets, pets, test_size={size})"
    start = f'import pandas as pd\n{LEARNING}pets = pd.read_csv("gone.csv")\n{split}\n'
    findings = check(f"{start}model = LinearRegression().fit(X_train, y_train)\n{rest}")

    assert [finding.cause.line for finding in findings] == [5, *causes]


def test_a_forgotten_import_is_one_finding(check):
    findings = check("import numpy as np\nprint(pd.NA)\nprint(pd.NaT)\nprint(np.e)")
    assert [finding.cause.line for finding in findings] == [2]


def test_a_mistake_behind_another_says_so_and_keeps_the_repair_hidden(check):
    script = f'{START}{READ}pets = pets[["Age", "weight"]]\nprint(pets["weight"].astype(int))'
    _, hidden = check(script)

    assert (hidden.rule, hidden.certainty) == ("missing-values", Certainty.LIKELY)
    assert "only once line 4 is mended" in hidden.message
    assert "'age'" not in hidden.message


def test_the_change_is_told_only_at_the_depth_fix(check):
    script = START + CASES["predicted on training rows"][2]
    assert "X_test" not in check(script)[0].message
    assert "Use `X_test` instead of `X_train`" in check(script, depth=Depth.FIX)[0].message
    assert "改成 `X_test`" in check(script, depth=Depth.FIX, language=Language.SIMPLIFIED_CHINESE)[0].message


def gaps(*texts):
    return {gap.lower() for text in texts for _, gap, _, _ in string.Formatter().parse(text) if gap}


def test_every_message_is_whole_and_its_translation_has_the_same_gaps():
    english, chinese = load_catalogue("en"), load_catalogue("zh-cn")
    for key in (key for key in english.messages if key[0] in RULES):
        ours, theirs = english.messages[key], chinese.messages[key]
        assert all((ours.story, ours.question, ours.fix)), key
        assert ours.headline != theirs.headline, key
        for part in ("headline", "question", "fix"):
            assert gaps(getattr(ours, part)) == gaps(getattr(theirs, part)), key
        assert gaps(*ours.story) == gaps(*theirs.story), key
    for key in (key for key in english.terms if key.startswith("data.")):
        assert english.terms[key] != chinese.terms[key]
        assert gaps(english.terms[key]) == gaps(chinese.terms[key]), key
