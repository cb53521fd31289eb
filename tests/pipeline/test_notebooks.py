import re
import threading

import pytest

from causeline import Assignment, CancelledError, CourseTest, Document, Language, Settings, Stage, diagnose
from causeline.explain.catalogue import load_catalogue
from causeline.pipeline.notebook.translation import translate

STAGES = frozenset(Stage) - {Stage.MODEL}
# Only a run can find this KeyError.
NOT_OF_THE_PROGRAM = ("line.", "run.", "interface.notebook.", "interface.llm.", "notebook.")
CRASH = "import json\nprint(json.loads('{}')['key'])"


def check(*cells, **settings):
    document = Document.from_cells(cells)
    return document, diagnose(document, Settings(**{"stages": STAGES, "trial_seconds": 0, **settings}))


def places(document, diagnosis):
    return [
        (each.label, document.line_in_cell(each.cause.line), document.line_in_cell(each.effect.line))
        for each in diagnosis.findings
    ]


@pytest.mark.parametrize(
    "cells",
    [
        ["%matplotlib inline\n%load_ext autoreload\n%timeit sum(range(9))", "!ls -l 'it", "!!pwd"],
        ["for n in range(2):\n    !echo {n} \\\n      more\nif n:\n    %pwd"],
        ["len?", "?len", "str.upper??", "x = [1]\nx?  # help", "str.*find*?"],
        ["pip install requests", "ls", "ls = [1]", "ls"],
        ["display(1)", "display('a', raw=True)"],
        ["%%time\nx = 1", "\n%%capture\n%%time\ny = x", "%time z = y + 1", "w = %time z * 2", "print(w + 1)"],
        ["%time for n in range(2): total = n", "%time xs = [1,\n  2]", "print(total, xs)"],
        ["%%html\n<b>it's (", "%%bash\necho $HOME", "%%timeit -n 1 x = 2\nx += 1"],
        ["x = 1", "from __future__ import annotations\ndef f(a: Later): pass", "global x\nx = 2"],
        ["x = 5", "x == 5  # shown", "def f(): pass\nf", "name = 'a'\n(name.upper())", "name.upper"],
        ["b = 3\nx = (7\n%b\n!= 2)\ny = 7 \\\n%b\nprint(x, y, dict(a=7 %b))"],
        ["text = '''\n!not a command\n%nor this\nwhy?\n'''\nassert text.count('\\n') == 4"],
        ["# what?\nx = 1  # why?", "  y = x\n  if y:\n      print(y)", ">>> print(y)"],
        [None, "", "# only a comment", None],
    ],
)
def test_what_jupyter_accepts_is_no_error_and_runs_to_the_end(cells):
    document, diagnosis = check(*cells, CRASH)

    assert places(document, diagnosis) == [("KeyError", (len(cells) + 1, 2), (len(cells) + 1, 2))]


@pytest.mark.parametrize(
    ("cells", "subject"),
    [
        (["files = !ls", "print(files[3].upper())"], "files = !ls"),
        (["t = %timeit -o 1 + 1", "print(t.best)"], "t = %timeit -o 1 + 1"),
        (["%%capture out\nprint(1)", "print(out.stdout)"], "%%capture out"),
        (["1 + 1", "print(_ + 1, Out[1], In[1], _1)"], "In"),
        (["[_ for _ in 'ab']", "print(_)"], "_"),
        (["get_ipython().run_line_magic('pwd', '')"], "get_ipython"),
        (["bar = display(1, display_id=True)\nbar.update(2)"], "display"),
        (["%run helpers.py", "print(helper(1))"], "%run helpers.py"),
        (["%pylab inline", "plot(arange(3))"], "%pylab inline"),
        (["%store -r marks", "print(marks)"], "%store -r marks"),
        (["!wget data.csv", "open('data.csv')"], "!wget data.csv"),
        (["!echo 1 > a.txt", "open('a.txt')"], "!echo 1 > a.txt"),
        (["%pip install jsons", "import jsons"], "%pip install jsons"),
        (["%%writefile maths.py\ndef (", "import maths"], "%%writefile maths.py"),
        (["%%bash\nmkdir data", "import os\nos.listdir('data')"], "%%bash"),
        (["async def f():\n    return 1", "x = await f()\nawait f()\nprint(x + 1)"], "await"),
        (["async def f():\n    yield 1", "async for x in f():\n    print([y async for y in f()])"], "await"),
    ],
)
def test_a_run_stops_without_blame_at_what_only_jupyter_can_do(cells, subject):
    _, diagnosis = check(*cells)

    assert diagnosis.findings == ()
    assert (diagnosis.run.status, diagnosis.run.subject) == ("stopped-by-guard", subject)
    assert f"uses `{subject}`, which only Jupyter can run" in str(diagnosis.run.words)


def test_an_installed_library_that_is_missing_here_is_no_error():
    _, diagnosis = check("%pip install -q no-such-thing", "import no_such_thing")

    assert (diagnosis.findings, diagnosis.run.status) == ((), "library-missing")


def test_only_the_last_expression_of_a_cell_is_shown():
    cells = ["import pandas as pd\ndf = pd.DataFrame()", "df.dropna()", "df.dropna()\nprint(df)"]

    assert places(*check(*cells, run="never")) == [("LogicError", (3, 1), (3, 1))]


@pytest.mark.parametrize(
    ("language", "sentence"),
    [("en", "Line 2 of cell 2 stored `'2'` in `age`."), ("zh-cn", "第 2 个单元格的第 2 行")],
)
def test_a_cause_in_an_earlier_cell(language, sentence):
    document, diagnosis = check(None, "!ls\nage = input()", "", "print(age + 1)", language=language)

    assert places(document, diagnosis) == [("TypeError", (2, 2), (4, 1))]
    assert sentence in diagnosis.findings[0].message


def test_within_one_cell_lines_count_from_its_top():
    _, diagnosis = check("pass\n" * 9, "age = input()\nprint(age + 1)")

    assert re.findall(r"[Ll]ine (\d+)", diagnosis.findings[0].message) == ["1", "2"]
    assert "cell" not in diagnosis.findings[0].message


def test_a_line_of_output_keeps_its_number():
    assignment = Assignment(name="A", files=("*",), test=(CourseTest(stdout="a\nb\nc"),))
    _, diagnosis = check("print('a')", "print('b')", "print('x')", assignment=assignment)

    assert "Line 3 of the output should be `c`" in diagnosis.findings[0].message


@pytest.mark.parametrize("language", Language)
def test_no_text_names_a_line_of_the_program_in_words_of_its_own(language):
    catalogue = load_catalogue(language)
    texts = [text for key, text in catalogue.terms.items() if not key.startswith(NOT_OF_THE_PROGRAM)]
    for message in catalogue.messages.values():
        texts += [message.headline, *message.story, message.question, message.fix]

    # A place in some JSON, or an array's axis, is no line of the program.
    assert [text for text in texts if re.search(r"([Ll]ines?|第) \{(?!row}|column}|axis})", text)] == []


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["x = (1 +", "2)"], [("SyntaxError", 1), ("SyntaxError", 2)]),
        (["x = '''a", "print(x, nope)", "y = 1 # '''"], [("SyntaxError", 1), ("NameError", 2)]),
        (["if True:", "    print(1)"], [("IndentationError", 1)]),
        (["if True:\n    pass", "else:\n    pass"], [("SyntaxError", 2)]),
        (["x = 1 + \\", "2"], [("SyntaxError", 1)]),
        (["def f(a:\n    return a\n!ls\nsum = 0", "print(f(1), sum + 1)"], [("SyntaxError", 1)]),
        (["def f():\n    await f()"], [("SyntaxError", 1)]),
    ],
)
def test_each_cell_is_read_on_its_own(cells, expected):
    document, diagnosis = check(*cells)

    assert [(label, effect[0]) for label, _, effect in places(document, diagnosis)] == expected
    assert diagnosis.label == expected[0][0]


def test_pythons_own_words_count_within_the_cell():
    _, diagnosis = check("pass\n" * 9, "x = 1\nprint('a)")

    assert "(detected at line 2)" in diagnosis.findings[0].exception
    assert str(diagnosis.run.words) == "Not run to the end: Python can't read cell 2."


@pytest.mark.parametrize("cell", ["%time print(totl)", "  print(totl)", "x = await  totl", "totl.upper"])
def test_places_and_edits_fit_the_text_as_written(cell):
    document, diagnosis = check("total = 1", cell, run="never")
    [finding] = diagnosis.findings

    assert document.text_at(finding.effect) == document.text_at(finding.edits[0].span) == "totl"


def test_a_notebook_without_code_and_a_cancelled_one():
    cancel = threading.Event()
    cancel.set()

    assert check(None)[1].label == "NoError"
    with pytest.raises(CancelledError):
        diagnose(Document.from_cells(["x = 1"]), cancel=cancel)


LINES = [
    *("ls", "ls -l\n", "\n  pwd", "ls\n\n", "# a\nls", "pip install x # c", "pip install a\npip install b"),
    *("time x = 5", "time = 5", "time(3)", "time.sleep(1)", "cd ..", "cd /tmp", "cd..", "ls, a = 1, 2"),
    *(
        "ls *.csv",
        "ls == 1",
        "env A=1",
        "matplotlib inline",
        "load_ext autoreload",
        "timeit f(1)",
        "lsd",
        "cp a b",
    ),
]


@pytest.mark.parametrize("above", ["", "import time, matplotlib.pyplot as plt\nls = 1"])
def test_a_magic_without_its_sign_is_read_as_ipython_reads_it(above, tmp_path):
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    shell = InteractiveShell(ipython_dir=str(tmp_path), config=Config({"HistoryManager": {"enabled": False}}))
    shell.user_ns.update(dict.fromkeys(["time", "plt", "ls"] if above else []))
    theirs = [cell for cell in LINES if "run_line_magic" in shell.transform_cell(cell)]
    ours = [
        cell for cell in LINES if translate(cell.split("\n"), 1, [above]).lines != tuple(cell.split("\n"))
    ]

    assert ours == theirs


def test_what_a_bare_time_runs_is_python():
    assert places(*check("time age = input()", "print(age + 1)")) == [("TypeError", (1, 1), (2, 1))]


def test_a_command_that_shares_its_cell_needs_its_sign():
    [finding] = check("# set up\npip install pandas")[1].findings

    assert (finding.label, finding.edits[0].text) == ("SyntaxError", "%")
    assert "Write `%pip`" in finding.message


@pytest.mark.parametrize(
    ("cell", "run"),
    [
        ("import os\nprint(os.path.dirname(__file__))", "never"),
        ("import os\nprint(os.path.dirname(__file__))", "safe"),
        ("import pandas\nwith open(__file__ + '.csv') as f:\n    print(f)", "safe"),
        ("def here():\n    return __file__\nprint(here())", "safe"),
    ],
)
def test_a_notebook_has_no_file(cell, run):
    document, diagnosis = check(cell, run=run)

    assert (diagnosis.label, places(document, diagnosis)) == ("NameError", [("NameError", (1, 2), (1, 2))])
    assert "A notebook has no `__file__`" in diagnosis.findings[0].message


@pytest.mark.parametrize(
    "cell",
    [
        "try:\n    here = __file__\nexcept NameError:\n    here = '.'\nprint(here)",
        "print(__file__ if '__file__' in globals() else '.')",
        "if '__file__' in dir():\n    print(__file__)",
        "__file__ = 'a'\nprint(__file__)",
        "import os\nprint(os.__file__, '__file__')",
    ],
)
def test_a_guarded_file_is_fine(cell):
    assert check(cell)[1].findings == ()


@pytest.mark.parametrize(
    ("cell", "rules"),
    [
        ("df.sort_index()\ndf.sort_index(level=0)", []),
        ("str(df)\ndf.to_string()", []),
        ("df.dropna()\ndf.head()", ["discarded-result"]),
    ],
)
def test_calls_that_are_tried_side_by_side_discard_nothing(cell, rules):
    _, diagnosis = check("import pandas as pd\ndf = pd.DataFrame({'a': [1]})", cell, run="never")
    assert [finding.rule for finding in diagnosis.findings] == rules


def test_a_function_with_a_result_may_reuse_a_name_from_another_cell():
    timing = "def timed():\n    result = sum(range(9))\n    return 0.1\nprint(timed())"
    assert check("result = 1\nprint(result)", timing, run="never")[1].findings == ()


@pytest.mark.parametrize("timed", ["%timeit df['b'] = 2", "%%timeit\ndf['b'] = 2"])
def test_a_column_that_timed_code_adds_is_not_missing(timed):
    made = "import pandas as pd\ndf = pd.DataFrame({'a': [1]})"

    assert check(made, "%timeit df['a'] == 2", "df['b']", run="never")[1].label == "KeyError"
    assert check(made, timed, "df['b']", run="never")[1].findings == ()
