from causeline.lsp.folders import folder_holding, path_of


def test_a_file_belongs_to_the_innermost_folder_that_really_holds_it(workspace):
    folders = [workspace, workspace / "week"]

    assert folder_holding(workspace / "week/a.py", folders) == workspace / "week"
    assert folder_holding(workspace / "weekend/a.py", folders) == workspace
    assert folder_holding(path_of(f"{workspace.as_uri()}/../a.py"), folders) is None
    assert folder_holding(path_of("untitled:Untitled-1"), folders) is None
