"""Recognising a program that is run a cell at a time, by the comments that editors put between cells."""

import re

from causeline.source.program import Program

CELL_MARK = "# %%"
_ANY_MARK = re.compile(r"# ?(%%|In ?\[)")


def has_cells(program: Program) -> bool:
    """Whether the program is a notebook, whose reader looks at top-level values and reuses names."""
    return bool(_ANY_MARK.search(program.source))
