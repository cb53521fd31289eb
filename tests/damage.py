"""Damages texts and bytes by seeded chance, for the property tests."""

import re
from pathlib import Path

PROGRAMS = [
    re.sub(r" *#! .*", "", block).replace("⇥", "\t")
    for page in sorted((Path(__file__).parent / "programs").glob("*/*.md"))
    for block in re.findall(r"^```python\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
]
PIECES = [
    *"()[]{}'\"`\\#:;,.=*@%!?~ \t\n\r\f\0\x1b\xa0\u2028\u200b\u202e\ufeff\u3000\ud800²（，“小é😀",
    *("'''", 'f"{', "\r\n", "\\\n", "\n    ", ":=", "->", "...", "**", "1e999", "0x", "09", "9" * 40, "-1"),
    *("if ", "else", " for ", " in ", "def ", "class ", "return ", "lambda ", "yield ", "await ", "del "),
    *("global ", "import ", "match ", "case ", "try:", "except", "not ", "None", "[]", "{}", "input()"),
]
TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)


def damaged(chance, texts=PROGRAMS, pieces=PIECES):
    """Most changes to single tokens break the syntax, and most changes to lines and words don't."""
    text = chance.choice(texts)
    for _ in range(chance.choice([1, 1, 2, 5])):
        unit = chance.choice(
            [TOKEN.findall, TOKEN.findall, list, lambda text: text.splitlines(keepends=True)]
        )
        parts = unit(text) or [""]
        at = chance.randrange(len(parts))
        words = [index for index, part in enumerate(parts) if part.isalnum()] or [at]
        match chance.randrange(8):
            case 0:
                del parts[at]
            case 1:
                del parts[at:]
            case 2:
                parts.insert(at, chance.choice(pieces))
            case 3:
                parts[at] = chance.choice(pieces)
            case 4:
                parts.insert(at, chance.choice(unit(chance.choice(texts)) or [""]))
            case 5:
                parts.insert(chance.randrange(len(parts)), parts.pop(at))
            case _:
                parts[chance.choice(words)] = chance.choice(
                    [parts[chance.choice(words)], "None", "[]", "''", "0"]
                )
        text = "".join(parts)
    return text


def noise(chance):
    return "".join(chance.choices([*PIECES, *["x", "print", " ", "\n"] * 5], k=chance.randrange(30)))


def saved(chance, text):
    """Return a text's bytes, mostly in UTF-8 and whole."""
    encoding = chance.choice([*["utf-8"] * 9, "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "gbk", "cp1252"])
    data = text.encode(encoding, "replace")
    return damaged_bytes(chance, data) if chance.random() < 0.1 else data


def damaged_bytes(chance, data):
    at = chance.randrange(len(data) + 1)
    return data[:at] + chance.choice([b"", *[chance.randbytes(2) + data[at + chance.randrange(4) :]] * 3])
