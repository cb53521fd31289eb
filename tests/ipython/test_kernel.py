"""`%load_ext causeline` in a real kernel."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

PATIENCE = 120
RIDGE = "from sklearn.linear_model import Ridge\n"
TABLE = "import pandas as pd\ndf = pd.DataFrame({'name': ['Ann', 'Bo'], 'age': [17, 25]})"


@dataclass
class Output:
    number: int = 0
    kinds: tuple = ()
    error: str | None = None
    printed: str = ""
    text: str = ""
    html: str = ""

    @property
    def cause(self):
        """The cell and the line that the excerpt marks as the cause, or else as the failure."""
        marks, cell, line = [], None, None
        for row in self.text.split("\n"):
            if match := re.fullmatch(r" *cell (\d+)", row):
                cell = int(match[1])
            elif match := re.match(r" *(\d+) \|", row):
                line = int(match[1])
            elif re.match(r" *\| .*(the cause|\^)", row):
                marks.append(("the cause" not in row, cell, line))
        return min(marks)[1:]


class Kernel:
    def __init__(self, folder):
        self.folder, self.manager = folder, KernelManager()
        # This very Python, whatever kernels are installed.
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        self.manager._kernel_spec = KernelSpec(argv=command)
        isolation = [str(Path(__file__).parents[1] / "isolation"), os.environ.get("PYTHONPATH")]
        own = {"LC_ALL": "C.UTF-8", "PYTHONPATH": os.pathsep.join(filter(None, isolation))}
        for name in ("IPYTHONDIR", "CAUSELINE_SETTINGS", "CAUSELINE_POLICY", "CAUSELINE_TRUST_STORE"):
            own[name] = str(folder / f".{name}")
        self.manager.start_kernel(cwd=str(folder), env=os.environ | own)
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(PATIENCE)

    def stop(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def run(self, code, **options):
        output = Output()

        def take(message):
            kind, content = message["msg_type"], message["content"]
            output.kinds += (kind,) * (kind in ("error", "display_data"))
            output.error = content.get("ename", output.error)
            output.printed += content.get("text", "")
            if kind == "display_data":
                output.text += content["data"]["text/plain"]
                output.html += content["data"].get("text/html", "")

        reply = self.client.execute_interactive(
            code, output_hook=take, timeout=PATIENCE, stop_on_error=False, **options
        )
        output.number = reply["content"]["execution_count"]
        return output

    def run_all(self, *cells):
        return [self.run(cell) for cell in cells]


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    kernel = Kernel(tmp_path_factory.mktemp("notebook"))
    (kernel.folder / "pets.csv").write_text("name,age\nAda,3\n")
    yield kernel
    kernel.stop()


@pytest.fixture
def bare(started):
    forget = "get_ipython().history_manager.input_hist_raw[:] = [''] * len(_ih)"
    # A reset collects garbage many times over, which takes a second once libraries are loaded.
    started.run_all("%unload_ext causeline", "import gc; gc.freeze()", "%reset -f", forget)
    yield started
    (started.folder / "causeline.toml").unlink(missing_ok=True)


@pytest.fixture
def kernel(bare):
    assert bare.run("%load_ext causeline").kinds == ()
    return bare


# The cells, then which of them holds the cause and on what line, and a part of the explanation.
CAUSES = {
    "a value from another cell": (["x = 1\nage = '20'", "print(x)", "print(age + 1)"], 0, 2, "stored `'20'`"),
    "a cell that was run again": (["n = 2", "n = 0", "n = 5", "n = 0", "print(10 / n)"], 3, 1, "`n`"),
    "a line that was skipped": (["n = 0", "int('a')\nn = 2", "1 / n"], 0, 1, "would have changed"),
    "a name in a failed cell": (["a = 1\nint('a')\ntotal = 2", "print(total)"], 0, 2, "never got its value"),
    "a name in an unreadable cell": (["total = 1\nif total\n  pass", "total"], 0, 2, "never got its value"),
    "a name whose own line failed": (["total = int('a')", "total"], 0, 1, "the line that sets it failed"),
    "a cell that was never run": (["print(marks)"], 0, 1, "run that cell first"),
    "a deleted name": (["marks = 1", "del marks", "print(marks)"], 1, 1, "was deleted"),
    "a misspelt name": (["%env A=1\ntotal = 1", "print(totl)", "print(totl)"], 2, 1, "`total`"),
    "a list that was sorted": (["xs = [2, 1]", "\n\nxs = xs.sort()", "\n  xs[0]"], 1, 3, "`None`"),
    "a function that only prints": (["def f(n):\n    print(n)", "y = f(1)", "y + 1"], 0, 2, "print"),
    "a function that was mended": (
        ["def f(n):\n    return n", "def f(n):\n    print(n)", "y = f(1)", "y + 1"], 1, 2, "print"
    ),
    "an argument": (["def f(n):\n    return 1 / n", "k = 0", "f(k)"], 1, 1, "passed `0`"),
    "a loop too far": (["xs = [5, 6]", "for i in range(len(xs) + 1):\n    xs[i]"], 1, 1, "[5, 6]"),
    "a key": (["ages = {'alice': 1}", "ages['Alice']"], 1, 1, "'alice'"),
    "a removed key": (["d = {'a': 1}", "d.pop('a')", "d['a']"], 1, 1, "'a'"),
    "recursion": (["def f(n):\n    return f(n - 1)", "f(3)"], 0, 2, "f"),
    "magics": (["!echo a \\\n  b\n%pwd\nn = 0", "%pwd\n!echo a \\\n b\n1 / n"], 0, 4, "`n`"),
    "a timed line": (["%time n = 0", "%time y = 1 / n"], 0, 1, "`n`"),
    "a timed cell": (["%%time\nk = 1\nn = 0", "%%time\n\nk = 2\n1 / n"], 0, 3, "`n`"),
    "a captured cell": (["%%capture\nn = 0", "%%capture\nk = 2\n1 / n"], 0, 2, "`n`"),
    "await": (["import asyncio\nn = 0", "await asyncio.sleep(0)\n1 / n"], 0, 2, "`n`"),
    "a dropped column": ([TABLE + "\ndf = df.drop(columns='age')\nk = 1", "df['age']"], 0, 3, "no longer"),
    "a drop that was run twice": ([TABLE, *["df.drop(columns='age', inplace=True)"] * 2], 1, 1, "same cell"),
    "dates": ([TABLE, "df['d'] = pd.to_datetime(df.age).dt.date", "df['d'].astype(float)"], 1, 1, "`date`"),
    "lists": ([TABLE, "df['l'] = [[1, 2]] * 2", "df['l'].mean()"], 1, 1, "type `list`"),
    "a value that is no number": ([TABLE, "df['n'] = ['1', '?']", "df['n'] > 2"], 1, 1, "values is `'?'`"),
    "a column whose line failed": (
        [TABLE, "df['x'] = df['ages'] / 2", "df = df.dropna()", "df['x']"], 1, 1, "never got the column"
    ),
    "a column that never was": ([TABLE, *["df['x'] = df['x'] * 2"] * 2], 2, 1, "no column called"),
    "a conversion that failed": (
        [TABLE, "df['name'] = df['name'].astype(flaot)", "df['name'] > 1"], 2, 1, "changed `df['name']`"
    ),
    "an older function": (
        ["def g():\n    return None", "v = g()", "def g():\n    return 5", "v + 1"], 1, 1, "older version"
    ),
    "an older class": (
        ["class A:\n    n = 1", "a = A()", "class A:\n    size = 1", "a.size"], 3, 1, "older `A`"
    ),
    "a conversion that was run twice": (
        [TABLE, *["df['name'] = df['name'].str.len()"] * 2], 1, 1, "same cell"
    ),
    "a map that was run twice": (
        [TABLE, *["df['name'] = df['name'].map({'Ann': 0, 'Bo': 1})"] * 2, "df['name'].astype(int)"],
        2, 1, "its own result",
    ),
    "a label that was filtered out": ([TABLE, "df = df[df.age > 20]", "df['age'][0]"], 2, 1, "from 2 to 1"),
    "a model that was replaced": (
        [f"{RIDGE}m = Ridge().fit([[1]], [1])", "m = Ridge()", "m.predict([[1]])"],
        1, 1, "in place of the one that was fitted",
    ),
    "renamed rows": ([TABLE, "df.rename({'age': 'years'}, inplace=True)", "df['years']"], 1, 1, "rows"),
    "a near column": ([TABLE, "df['Age'].mean()"], 1, 1, "`'age'`"),
    "a filter": ([TABLE, "old = df[df.age > 90]", "old['name'].iloc[0]"], 1, 1, "left no rows"),
    "and": ([TABLE, "df[(df['age'] > 1) and (df.name == 'Bo')]"], 1, 1, "`&`"),
    "shapes": (["import numpy as np\na = np.ones((2, 3))", "b = np.ones((4, 3))", "a + b"], 2, 1, "(4, 3)"),
    "a chain": ([TABLE, "df.groupby('name')[['age']].mean()['name']"], 1, 1, "the table's index"),
    "a chain's rows": ([TABLE, "df.head(1).iloc[4]"], 1, 1, "Its shape is `(1, 2)`"),
    "a chain's truth": ([TABLE, "df[df.name.isna() and df.age > 1]"], 1, 1, "`&`"),
    "rows and a column": ([TABLE, "df.loc[df.age > 2, 'Age']"], 1, 1, "It has one called `'age'`"),
    "a stored result": ([TABLE, "df['x'] = df.age.head(1).tolist()"], 1, 1, "got 2 and 1 rows"),
    "a split text": (["s = 'a b'", "s.split()[5]"], 1, 1, "['a', 'b']"),
    "an unknown operand": (["s = 'a b'", "s.partition(' ')[5]"], 1, 1, "`s.partition(' ')` has no position"),
    "a function's result": (
        [TABLE, "def f(t):\n    return t[['name']]", "t = f(df)", "t['age']"], 2, 1, "`f(df)` left it out"
    ),
    "a function's change": (["xs = [1]", "def f(v):\n    v.clear()", "f(xs)", "xs[0]"], 2, 1, "held `[]`"),
    "a global": (["n = 0", "n = 1", "def f():\n    global n\n    n = 0", "f()", "1 / n"], 2, 3, "`n`"),
    "one of two lines": (["n = 0", "n = 1", "if n:\n    n = 2\n    n = 0", "1 / n"], 3, 1, "`n`"),
    "an interrupted cell": (["n = 0\nraise KeyboardInterrupt\nn = 4", "1 / n"], 0, 1, "would have changed"),
    "how a file was read": (
        [TABLE, "t = pd.read_csv('pets.csv', usecols=['name'])", "t['age']"], 1, 1, "never"
    ),
    "a library that is missing": (["import no_such_library"], 0, 1, "for its own kernel"),
    "a timed syntax error": (["%time print 1"], 0, 1, "brackets"),
    "a file": (["open('marks.txt')"], 0, 1, "marks.txt"),
    "__file__": (["print(__file__)"], 0, 1, "A notebook has no `__file__`"),
    "a syntax error": (["x = 1", "%pwd\nif x\n    pass"], 1, 2, "`:`"),
}  # fmt: skip


@pytest.mark.parametrize("name", CAUSES)
def test_a_failure_is_explained_under_its_traceback(kernel, name):
    cells, cell, line, words = CAUSES[name]
    outputs = kernel.run_all(*cells)

    assert outputs[-1].kinds == ("error", "display_data")
    assert words in outputs[-1].text
    assert outputs[-1].cause == (outputs[cell].number, line), outputs[-1].text


def test_cells_from_before_the_loading_count(bare):
    first, second, _, last = bare.run_all("n = 0", "def f():\n    return 1 / n", "%load_ext causeline", "f()")

    assert last.cause == (first.number, 1)
    assert f"in cell [{second.number}], line 2" in last.text


def test_the_cell_that_loads_it_is_explained(bare):
    output = bare.run("%load_ext causeline\nn = 0\n1 / n")

    assert output.cause == (output.number, 2)


def test_nothing_is_run_again_and_nothing_changes(kernel):
    spy = """
import gc, weakref, pandas as pd
calls = []
def noting(name):
    return lambda *arguments: calls.append(name) or 1
class Spy:
    size = shape = dtype = property(noting("property"))
    __repr__, __len__, __eq__, __gt__, __getitem__ = map(noting, range(5))
def step():
    calls.append("step")
    return 0
spy, numbers, column = Spy(), iter([1, 2, 3]), pd.Series([Spy()])
Spy.__getattr__ = noting("attribute")
calls.clear()
gone = Spy()
watched = weakref.ref(gone)
del gone
names = set(globals())
"""
    outputs = kernel.run_all(
        spy, "kept = [spy, numbers]", "1 / step(), spy.size, spy[0], len(spy), column > 1"
    )
    new = "{n for n in globals() if n[0] != '_'} - names"
    state = kernel.run(f"print(calls, next(numbers), watched(), sorted({new}))")

    assert outputs[-1].text
    assert state.printed == "['step'] 1 None ['kept', 'names']\n"


@pytest.mark.parametrize(
    "cell", ["x = 1", "raise KeyboardInterrupt", "raise SystemExit", "%nothing", "%run no.py"]
)
def test_it_is_quiet_where_there_is_nothing_to_explain(kernel, cell):
    assert kernel.run(cell).text == ""


@pytest.mark.parametrize(
    "part", ["ipython.crashed_cell", "ipython.recorder.held", "stages.cause.blame_builtins"]
)
def test_a_fault_of_ours_stays_out_of_the_cell(kernel, part):
    kernel.run(f"from unittest.mock import patch\nfault = patch('causeline.{part}', side_effect=OSError)")
    kernel.run("fault.start();")
    good, bad = kernel.run_all("print(2)", "xs = []\nxs[0]")
    kernel.run("fault.stop();")

    assert (good.printed, good.kinds, bad.error, bad.printed) == ("2\n", (), "IndexError", "")
    assert bad.kinds.count("error") == 1


def test_another_files_lines_are_not_taken_for_the_cells(kernel):
    (kernel.folder / "other.ipy").write_text("n = 0\nk = 1\nk / n")
    output = kernel.run("a = 1\n%run other.ipy\nb = 2")

    assert (output.error, output.text) == ("ZeroDivisionError", "")


def test_a_text_is_not_taken_for_a_name(kernel):
    assert "would have changed" not in kernel.run_all("a = int('x')", "'a' + 1")[-1].text


def test_a_failed_line_about_another_column_is_not_mentioned(kernel):
    drop, index = "df = df.drop(columns='age')", "df.set_index('name', inplace=True)"
    text = kernel.run_all(TABLE, drop, drop, index, index)[-1].text

    assert "same cell" in text
    assert "would have changed" not in text


def test_a_failed_line_is_marked_as_a_whole(kernel):
    assert "| ------------ the cause" in kernel.run_all("n = int('a')", "n")[-1].text


def test_an_editors_own_code_is_passed_over(kernel):
    first, hidden = kernel.run("n = 0"), kernel.run("n = 0\n1 / n", store_history=False)

    assert hidden.kinds == ("error",)
    assert kernel.run("1 / n").cause == (first.number, 1)


def test_an_exceptions_own_words_are_not_asked_for_again(kernel):
    cell = "asked = []\nclass Bad(Exception):\n    __str__ = lambda self: asked.append(1) or 'bad'\nraise Bad"
    explained, with_us = kernel.run_all(cell, "print(asked)")
    *_, without_us = kernel.run_all("%unload_ext causeline", cell, "print(asked)")

    assert explained.text
    assert with_us.printed == without_us.printed


def test_loading_twice_and_unloading(kernel):
    kernel.run_all("%load_ext causeline", "%reload_ext causeline")
    assert kernel.run("1 / 0").kinds == ("error", "display_data")

    kernel.run("%unload_ext causeline")
    assert kernel.run("1 / 0").kinds == ("error",)
    assert kernel.run("print('run_code' in vars(get_ipython()))").printed == "False\n"


def test_a_students_text_stays_text(kernel):
    html = kernel.run("tag = '<img src=x>'\nint(tag)  # </pre><b>").html

    assert "&lt;img src=x&gt;" in html
    assert "<img" not in html and "<b>" not in html


def test_the_magic_chooses_a_language_and_a_depth(kernel):
    first = kernel.run("xs = [2, 1].sort()\nxs[0]")

    assert kernel.run("%causeline fix").text not in ("", first.text)
    assert "单元格" in kernel.run("%causeline zh-CN").text
    assert "It takes: en" in kernel.run("%causeline en").printed + kernel.run("%causeline more").printed


def test_a_course_limits_the_depth(kernel):
    (kernel.folder / "causeline.toml").write_text('depth = "nudge"')
    first = kernel.run("n = 0\n1 / n")
    again = kernel.run("%causeline fix")

    assert "stored" not in first.text
    assert (again.text, "nudge" in again.printed) == (first.text, True)


def test_in_an_exam_only_syntax_errors_are_shown(kernel):
    (kernel.folder / "causeline.toml").write_text("exam = true")

    assert kernel.run("n = 0\n1 / n").kinds == ("error",)
    assert kernel.run("if n\n    pass").kinds == ("error", "display_data")


def test_neither_the_package_nor_the_extension_imports_ipython():
    code = "import sys, causeline; a = 'causeline.ipython' in sys.modules; import causeline.ipython"
    answer = subprocess.check_output([sys.executable, "-c", f"{code}; print(a, 'IPython' in sys.modules)"])

    assert answer.split() == [b"False", b"False"]
