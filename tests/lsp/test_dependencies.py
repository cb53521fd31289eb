"""Which changes to other files outdate a diagnosis. The projects are the pipeline's own."""

import pytest

from causeline import Document, Settings
from causeline.lsp.dependencies import Change, Dependencies
from causeline.pipeline.context import load_context
from causeline.source.program import Program
from causeline.source.project import load_project

HELPER = "import deep\n"
COURSE = """version = 1
[[assignment]]
name = "A"
files = ["week/a.py"]
test = [{ file = "checks/first.py" }, { folder = "pairs" }]
"""


@pytest.fixture
def depends(workspace):
    workspace = workspace.resolve()
    (workspace / "week").mkdir()
    for name, text in {"helper.py": HELPER, "deep.py": "", "unused.py": ""}.items():
        (workspace / "week" / name).write_text(text)

    def depends(text, changed, new_text=None):
        document = Document(text, workspace / "week/a.py")
        project = load_project(Program.of(document), workspace, {}).document
        context = load_context(document, Settings(root=workspace))
        change = Change((workspace / changed).resolve(), None if new_text is None else Document(new_text))
        return Dependencies(context, project if project.parts else None).is_touched_by(change)

    return depends


@pytest.mark.parametrize(
    ("text", "changed", "expected"),
    [
        ("", "causeline.toml", True),
        ("", "other/causeline.toml", False),
        ("import helper", "week/helper.py", True),
        ("import helper", "week/deep.py", True),
        ("import helper", "week/unused.py", False),
        ("import helper", "week/a.py", False),
        ("import helper", "week", True),
        ("import missing", "week/missing.py", True),
        ("from shapes import (\n    circle,\n)", "week/shapes/circle.py", True),
        ("", "tests/test_new.py", True),
        ("", "conftest.py", True),
        ("", "other/conftest.py", False),
        ("input()", "week/samples/1.ans", True),
        ("input()", "other/1.ans", False),
        ("open('../marks.csv')", "marks.csv", True),
        ("open(input() + '.txt')", "week/ana.txt", True),
        ("print(1)", "week/ana.txt", False),
        ("open(input())", ".git/index", False),
        ("open(input())", "week/__pycache__/helper.pyc", False),
        ("open(input())", "../outside.txt", False),
    ],
)
def test_which_changes_matter(depends, text, changed, expected):
    assert depends(text, changed) is expected


def test_a_text_that_is_at_hand_decides(depends):
    assert not depends("import helper", "week/helper.py", HELPER)
    assert depends("import helper", "week/helper.py", HELPER + "x = 1")
    assert not depends("", "week/test_b.py", "import b")
    assert depends("", "week/test_b.py", "import a")


def test_a_courses_test_files_and_folders_matter(workspace, depends):
    (workspace / "causeline.toml").write_text(COURSE)

    assert depends("", "checks/first.py")
    assert depends("", "pairs/1.in")
    assert not depends("", "checks/second.py")
