"""Runs jumbled cells in a real shell with the extension, and writes its internal errors to found.json."""

import json
import logging
import random
import sys
import traceback
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

sys.path.insert(0, str(Path(__file__).parents[1]))
from damage import damaged

# These are really run, so nothing that can be made of them may import, loop for ever or use a file.
CELLS = [
    "marks = [1, 2]\nname = '小é'; total = 0\n",
    "\n\nfor mark in marks:\n    total += mark\n    marks[mark]\n",
    "def mean(marks, by=0):\n    kept = [each for each in marks]\n    return sum(kept) / by\n",
    "total = mean(\n    marks,\n)\nname + total\n",
    "class Card:\n    def show(self):\n        return self.name\ncard = Card()\ncard.show()\n",
    "def again(n):\n    return again(n)\n@mean\ndef marks(): pass\n",
    "ages = {name: 1}\ndel name\nages['Bo'], (lambda: total.x)()\n",
    "%time total = int(name)\n",
    "%%time\n\nmarks = marks.sort()\nmarks[0]\n",
    "%%capture\ntotal = None\nf'{total + 1}'\n",
    "try:\n    int(name)\nexcept ValueError as error:\n    raise KeyError(marks) from error\n",
]
PIECES = [
    *"()[]'\\#:;,.=\t\n\f\r\xa0\u2028（é",
    "\r\n",
    "\\\n",
    "\n    ",
    "None",
    "await ",
    "return ",
    "del ",
]


class Faults(logging.Handler):
    def emit(self, record):
        if record.exc_info:
            found["faults"].append([*cells[-8:], "".join(traceback.format_exception(record.exc_info[1]))])


def publish(*_, **__):
    found["explained"] += 1


found, cells, rounds = {"faults": [], "explained": 0}, [], int(sys.argv[1])
logging.getLogger("causeline").addHandler(Faults())
logging.getLogger("causeline").setLevel(logging.DEBUG)
shell, chance = InteractiveShell.instance(), random.Random(rounds)
shell.display_pub.publish, shell.showtraceback = publish, lambda *_, **__: None
for turn in range(60 * rounds):
    if turn % 12 == 0:
        shell.reset()
        shell.run_cell(CELLS[0], store_history=True)
        shell.run_line_magic("reload_ext", "causeline")
    cell = chance.choice(CELLS)
    # A magic stays as it is, or it might become another.
    magic, code = cell.split(maxsplit=1) if cell.startswith("%") else ("", cell)
    head = cell.removesuffix(code) if magic else ""
    cells.append(head + damaged(chance, [code], PIECES) if chance.random() < 0.6 else cell)
    shell.run_cell(cells[-1], store_history=True)
Path("found.json").write_text(json.dumps(found), "utf-8")
