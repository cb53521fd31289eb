"""A program that was started in the terminal with `python -m`."""

import pytest

from causeline.lsp.terminal import TerminalRun


@pytest.mark.parametrize(
    ("command", "program", "arguments"),
    [
        ("python -m stock tea 'oat milk'", "stock.py", ("tea", "oat milk")),
        ("python -u -m shop.till 3 > out.txt", "shop/till.py", ("3",)),
        ("python -m shop stock.py", "shop/__main__.py", ("stock.py",)),
        ("python -m causeline run stock.py -m shop", "stock.py", ("-m", "shop")),
        ("python -m missing 3", None, ()),
    ],
)
def test_the_module_names_the_file_and_its_arguments(tmp_path, command, program, arguments):
    (tmp_path / "shop").mkdir()
    for name in ("stock.py", "shop/till.py", "shop/__main__.py"):
        (tmp_path / name).write_text("")
    run = TerminalRun(command, "", tmp_path, 0)

    assert (run.program([]), run.own_run().arguments) == (program and tmp_path / program, arguments)
