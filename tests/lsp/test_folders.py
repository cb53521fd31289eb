import pytest

from causeline import Document
from causeline.lsp.folders import folder_holding, may_depend_on, path_of


def test_a_file_belongs_to_the_innermost_folder_that_really_holds_it(workspace):
    folders = [workspace, workspace / "week"]

    assert folder_holding(workspace / "week/a.py", folders) == workspace / "week"
    assert folder_holding(workspace / "weekend/a.py", folders) == workspace
    assert folder_holding(path_of(f"{workspace.as_uri()}/../a.py"), folders) is None
    assert folder_holding(path_of("untitled:Untitled-1"), folders) is None


@pytest.mark.parametrize(
    ("text", "changed", "depends"),
    [
        ("", "causeline.toml", True),
        ("", "other/causeline.toml", False),
        ("import deleted", "week/deleted.py", True),
        ("from helper import f", "week/imported_by_helper.py", True),
        ("import helper", "other/b.py", False),
        ("import math", "week/helper.py", False),
        ("open('../marks.csv')", "marks.csv", True),
        ("import helper", "week/a.py", False),
    ],
)
def test_which_changes_matter(workspace, text, changed, depends):
    (workspace / "week").mkdir()
    (workspace / "week/helper.py").touch()

    assert may_depend_on(Document(text, workspace / "week/a.py"), workspace / changed) is depends
