"""Asking the student's Python about its libraries, while none of the student's code is run."""

import subprocess
import sys
import venv
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest

from causeline import Document, RunStatus, Settings, Stage, diagnose
from causeline.sandbox import find_interpreter
from causeline.sandbox.installed import Installed
from test_programs import split_expectations, summary

SAFE = Settings(stages={Stage.SYNTAX, Stage.RULES, Stage.RUN})
START = """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
pets = pd.DataFrame({"name": ["Anna", "Bruno"], "age": [3, None], "kind": ["cat", "cat"]})
"""
WRONG = """\
print(pd.read_cvs("pets.csv"))  #! OtherError library-attribute "`read_csv`"
print(pets.sort_value("age"))  #! OtherError library-attribute "`sort_values`"
print(pets.Age)  #! OtherError missing-column "`'age'`"
print(pets["age"].lower())  #! OtherError column-method "`.str`"
print(np.zeros(3).append(1))  #! OtherError column-method "as a list has"
print(pets.sort_values("age", acsending=False))  #! TypeError rejected-argument "`ascending`"
print(LinearRegression(normalize=True))  #! TypeError rejected-argument "`normalize`"
model = LogisticRegression(random_state="42")
model.fit([[1], [2]], [0, 1])  #! OtherError rejected-argument cause=13
figure, axes = plt.subplots()
axes.xlabel("Age")  #! OtherError library-attribute "`set_xlabel`"
axes.title("Pets")  #! TypeError not-a-method "part of the plot"
plt.title("Pets", color="sky_blue")  #! ValueError unknown-colour "`'skyblue'`"
print(pets.groupby("kind").mean())  #! TypeError text-column "`'name'`"
print(pets["age"].year)  #! OtherError column-method "`.dt`"
print(pets.append({"age": 1}))  #! OtherError column-method "pandas 2 removed it"
"""
RIGHT = """\
print(pets.age, pets.name.str.upper(), pets.plot.bar(x="name", rot=0), pets.groupby("kind")["age"].mean())
model = LinearRegression(fit_intercept=False).fit([[1], [2]], [1, 2])
print(model.coef_, model.fit_intercept, np.random.default_rng(1).integers(3), np.linalg.norm([1]))
figure, axes = plt.subplots(subplot_kw={"projection": "3d"})
axes.set_zlabel("Age", color="tab:blue")
print(plt.cm.viridis, figure.dpi, pd.options.display.max_rows)
pets.note = "ours"
print(pets.note)
has_legs = "legs" in pets
print(has_legs and pets.legs.sum())
try:
    print(np.float)
except AttributeError:
    print("A newer NumPy")
"""


def test_what_the_libraries_lack_is_found_with_no_run():
    text, expected = split_expectations(START + WRONG)
    diagnosis = diagnose(Document(text), SAFE)
    findings = sorted(diagnosis.findings, key=summary)

    assert diagnosis.run.status is RunStatus.NEEDS_LIBRARY
    assert [summary(finding) for finding in findings] == [place for place, _ in expected]
    for finding, (_, phrases) in zip(findings, expected, strict=True):
        assert all(phrase in finding.message for phrase in phrases), finding.message


def test_what_they_have_is_not():
    diagnosis = diagnose(Document(START + RIGHT), SAFE)
    assert (diagnosis.findings, diagnosis.notices) == ((), ())


@pytest.mark.parametrize("change", ['pets["age"][1] = 0', "pets.age.fillna(0, inplace=True)"])
@pytest.mark.parametrize(("version", "rules"), [(2, []), (3, ["chained-assignment"]), (None, [])])
def test_a_change_to_one_column_is_lost_from_pandas_3(change, version, rules):
    with patch.object(Installed, "major_version", return_value=version):
        findings = diagnose(Document(f"{START}{change}\nprint(pets)"), SAFE).findings
    assert [finding.rule for finding in findings] == rules


def test_the_version_is_the_installed_one():
    assert Installed(find_interpreter(None)).major_version("pandas") == int(pd.__version__.partition(".")[0])


@pytest.mark.parametrize("settings", [Settings(run="never"), Settings(exam=True)])
def test_no_library_is_imported_where_nothing_may_run(settings):
    with patch.object(Installed, "ask") as ask:
        findings = diagnose(Document("import pandas as pd\nprint(pd.read_cvs)"), settings).findings
    assert (findings, ask.call_count) == ((), 0)


def test_none_of_the_students_code_is_run(tmp_path, monkeypatch):
    """Were this pandas.py imported, `read_cvs` would be there."""
    monkeypatch.setenv("CAUSELINE_LIBRARY_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pandas.py").write_text("__version__ = '1'\nread_cvs = print\n", encoding="utf-8")
    [answer] = Installed(find_interpreter(None)).ask(["pandas.read_cvs"]).values()
    assert (answer.is_missing, answer.near) == (True, "read_csv")

    code = "import pandas as pd\nprint(pd.read_csv(secret(), sep=secret(), engine='secret'))"
    with patch.object(Installed, "_learn") as learn:
        diagnose(Document(code), SAFE)
    assert [call.args for call in learn.call_args_list] == [(["pandas.read_csv"],)]


@pytest.fixture
def own_python(tmp_path, monkeypatch):
    """A Python with no libraries, and a function that installs a made-up NumPy there."""
    monkeypatch.setenv("CAUSELINE_LIBRARY_CACHE", str(tmp_path / "cache"))
    builder = venv.EnvBuilder()
    builder.create(tmp_path / "env")
    python = Path(builder.ensure_directories(tmp_path / "env").env_exe)
    ask = [python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"]
    packages = Path(subprocess.check_output(ask, text=True).strip())

    def install(text):
        (packages / "new").write_text(text, encoding="utf-8")
        (packages / "new").replace(packages / "numpy.py")

    return python, install


def rules_in(python):
    diagnosis = diagnose(
        Document("import numpy as np\nprint(np.pi)"), SAFE.model_copy(update={"python": python})
    )
    assert diagnosis.notices == ()
    return [finding.rule for finding in diagnosis.findings]


def test_answers_are_kept_until_the_library_is_installed_anew(own_python):
    python, install = own_python
    assert rules_in(python) == []

    install("__version__ = '1.0'")
    assert rules_in(python) == ["library-attribute"]
    with patch.object(Installed, "_learn") as learn:
        assert rules_in(python) == ["library-attribute"]
    assert learn.call_count == 0

    install("__version__ = '2.0.1'\npi = 3.14")
    assert rules_in(python) == []


def test_a_library_that_fails_to_import_accuses_nobody(own_python):
    python, install = own_python
    install("raise OSError('half installed')")
    assert rules_in(python) == []


def test_a_cache_that_is_damaged_or_cannot_be_written_is_done_without(own_python, tmp_path, monkeypatch):
    python, install = own_python
    install("__version__ = '1.0'")
    rules_in(python)
    [kept] = (tmp_path / "cache").iterdir()
    kept.write_bytes(b'{"libraries": \xff')
    assert rules_in(python) == ["library-attribute"]

    monkeypatch.setenv("CAUSELINE_LIBRARY_CACHE", str(kept / "inside a file"))
    assert rules_in(python) == ["library-attribute"]


def test_causeline_itself_imports_no_library_and_a_plain_program_loads_no_knowledge_of_them():
    code = """
import sys
from causeline import Document, Settings, Stage, diagnose
settings = Settings(stages={Stage.SYNTAX, Stage.RULES})
diagnose(Document("print(1)"), settings)
print([name for name in sys.modules if name.endswith("libraries.operations")])
diagnose(Document("import pandas as pd\\nprint(pd.DataFrame({'a': [1]})['b'])"), settings)
print({"pandas", "numpy", "sklearn", "matplotlib"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["[]", "set()"]
