"""Breaking prose into lines. rich breaks only at spaces, which Chinese doesn't have."""

import re
from collections.abc import Iterator

from rich.cells import cell_len, chop_cells
from rich.text import Text

_OPENING, _CLOSING = "（“《", "，。、；：？！）”》"
_CHINESE = "\u4e00-\u9fff"
# One Chinese character or one other word, with the punctuation that must stay on its line.
_UNIT = re.compile(rf"[{_OPENING}]*(?:[{_CHINESE}]|[^\s{_CHINESE}{_OPENING}{_CLOSING}]+)[{_CLOSING}]*\s*|.")


def wrapped(text: Text, width: int) -> Iterator[Text]:
    for line in text.divide(_breaks(text.plain, max(width, 2))):
        line.rstrip()
        yield line


def _breaks(text: str, width: int) -> Iterator[int]:
    start = used = 0
    for unit in _UNIT.findall(text):
        for part in chop_cells(unit, width) if cell_len(unit.rstrip()) > width else [unit]:
            if used and part.strip() and used + cell_len(part.rstrip()) > width:
                yield start
                used = 0
            start += len(part)
            used += cell_len(part)
