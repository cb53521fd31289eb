"""Holds an LLM's words to the hint depth, whatever it was told and whatever a comment talked it into."""

import ast
import re
import unicodedata
import warnings

from causeline.core.words import Piece, Words, printable
from causeline.explain.voice import Depth

_MOST_CHARACTERS = 500
_MOST_SENTENCES_WITH_NEW_CODE = {Depth.EXPLAIN: 0, Depth.FIX: 1}
_LONGEST_NEW_CODE = 80

_BLOCK = re.compile(r"(```|~~~).*?(\1|\Z)|^(?: {2,}|\t)[^\n]*", re.DOTALL | re.MULTILINE)
_SENTENCE = re.compile(r"(?:`[^`\n]*`|[^\n])+?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)
_LINK = re.compile(r"://|www\.|\w@\w|\]\(|\b(?:command|mailto):", re.IGNORECASE)
_OPERATOR = re.compile(r"\s*([=+*/%<>&|^]+)\s*|\s+(-)\s+")
_SIGN_OF_CODE = re.compile(r"[=+*/%<>&|^\[\]{}]|\w\(|[A-Za-z_]\w*\.[A-Za-z_]\w|\w−")
_ONE_TERM = re.compile(r"\w+(\(\))?|'[\w .]*'|\"[\w .]*\"|-?[\d.]+")


def within_depth(text: str, depth: Depth, known: str) -> Words | None:
    """Return the sentences that may be shown. `known` is the student's code and our words, seen already."""
    if depth is Depth.NUDGE:
        return None
    seen, allowed = _squeezed(known), _MOST_SENTENCES_WITH_NEW_CODE[depth]
    kept = ""
    for match in _SENTENCE.findall(_BLOCK.sub("\n", text[: 8 * _MOST_CHARACTERS])):
        # Code in neighbouring backticks is one piece of code.
        sentence = re.sub(r"`(\s*)`", r"\1", match.strip())
        if not sentence or _LINK.search(sentence) or len(kept + sentence) > _MOST_CHARACTERS:
            continue
        if new := _new_code(sentence, seen):
            if not allowed or len(new) > _LONGEST_NEW_CODE:
                continue
            allowed -= 1
        kept += ("" if kept.endswith(("。", "！", "？")) else " ") + sentence
    parts = enumerate(kept.strip().split("`"))
    pieces = tuple(Piece(printable(part), index % 2 == 1) for index, part in parts if part)
    return Words(pieces) if pieces else None


def _new_code(sentence: str, seen: str) -> str:
    """Return the code in a sentence, in backticks or not, that is more than a term and not yet seen."""
    parts = sentence.split("`")
    prose = unicodedata.normalize("NFKC", " ".join(parts[::2]))
    joined = _OPERATOR.sub(lambda match: match[1] or "−", prose)
    words = (word.strip(".,:;!?") for word in re.findall(r"[!-~−]+", joined))
    unmarked = [_unbracketed(word).replace("−", "-") for word in words if _SIGN_OF_CODE.search(word)]
    tails = (sentence.strip("."), sentence.partition(":")[2].strip(" ."))
    candidates = [*parts[1::2], *unmarked, *filter(_is_statement, tails)]
    return "".join(
        code for code in candidates if not _ONE_TERM.fullmatch(code) and _squeezed(code) not in seen
    )


def _unbracketed(word: str) -> str:
    """Return a word without the brackets of an aside."""
    word = word.lstrip("(")
    return word[:-1] if word.endswith(")") and word.count(")") > word.count("(") else word


def _is_statement(text: str) -> bool:
    """Whether a text is a statement such as `return total`. "It is text" is Python, but an expression."""
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(f"{text} pass" if text.endswith(":") else text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return any(not isinstance(statement, ast.Expr | ast.AnnAssign) for statement in body)


def _squeezed(code: str) -> str:
    return "".join(code.split()).replace('"', "'")
