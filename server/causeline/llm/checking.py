"""Holding a reply's claims against the file and what is proved, and its words to the hint depth."""

import ast
import re
import unicodedata
from dataclasses import dataclass

from causeline.core import Certainty, Depth, Diagnosis, Document, Label, Piece, Span, Stage, Words, printable
from causeline.llm.question import MOST_CLAIMS, Claim, Reply
from causeline.source.compiler import tree_of

_MOST_CHARACTERS = 500
_MOST_SENTENCES_WITH_NEW_CODE = {Depth.EXPLAIN: 0, Depth.FIX: 1}
_LONGEST_NEW_CODE = 80

_BLOCK = re.compile(r"(```|~~~).*?(\1|\Z)|^(?: {2,}|\t)[^\n]*", re.DOTALL | re.MULTILINE)
_SENTENCE = re.compile(r"(?:`[^`\n]*`|[^\n])+?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)
_LINK = re.compile(r"://|www\.|\w@\w|\]\(|\b(?:command|mailto):", re.IGNORECASE)
_OPERATOR = re.compile(r"\s*([=+*/%<>&|^]+)\s*|\s+(-)\s+")
_SIGN_OF_CODE = re.compile(r"[=+*/%<>&|^\[\]{}]|\w\(|[A-Za-z_]\w*\.[A-Za-z_]\w|\w−")
_ONE_TERM = re.compile(r"\w+(\(\))?|'[\w .]*'|\"[\w .]*\"|-?[\d.]+")


@dataclass(frozen=True)
class Suggestion:
    """A claim that nothing refutes. `words` are None if none of the LLM's may be shown."""

    label: Label
    cause: Span
    effect: Span
    words: Words | None
    exception: str | None


def check(
    reply: Reply, document: Document, diagnosis: Diagnosis | None, depth: Depth
) -> tuple[Suggestion, ...]:
    findings = diagnosis.findings if diagnosis else ()
    known = "\n".join([document.source, *(finding.message for finding in findings)])
    kept: dict[tuple[Label, int], Suggestion] = {}
    for claim in reply.errors:
        cause, effect = _code_at(claim.cause_line, document), _code_at(claim.effect_line, document)
        label = _label(claim)
        if not (cause and effect and label) or (diagnosis and _is_refuted(label, effect.line, diagnosis)):
            continue
        if (label, cause.line) not in kept and len(kept) < MOST_CLAIMS:
            words = within_depth(claim.explanation, depth, known)
            kept[label, cause.line] = Suggestion(label, cause, effect, words, claim.exception or None)
    return tuple(kept.values())


def _label(claim: Claim) -> Label | None:
    """Return a claim's label. Without a schema, a model may write "Logic Error", or any exception's name."""
    name = claim.label.replace(" ", "")
    if name == Label.NO_ERROR or not name.endswith("Error"):
        return None
    return Label.LOGIC_ERROR if name == Label.LOGIC_ERROR else Label.of_exception(name)


def _code_at(line: int | None, document: Document) -> Span | None:
    if line is None or not 1 <= line <= len(document.lines):
        return None
    text = document.lines[line - 1].strip()
    return document.line_span(line) if text and not text.startswith("#") else None


def _is_refuted(label: Label, line: int, diagnosis: Diagnosis) -> bool:
    # The student's own tests prove nothing, as they may leave out anything.
    if (run := diagnosis.run) and run.assignment is not None and run.tests_passed == run.tests_total > 0:
        return True
    # Another file's syntax error shows here only at its import.
    rejected = (each.effect for each in diagnosis.findings if each.label.is_compile_error)
    compiles = not any(not effect.inside or effect.line == line for effect in rejected)
    if label.is_compile_error and Stage.SYNTAX in diagnosis.stages and compiles:
        return True
    proved = {
        finding.label
        for finding in diagnosis.findings
        if finding.certainty is Certainty.PROVEN and finding.effect.line == line
    }
    return bool(proved) and label not in proved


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
    tree = tree_of(f"{text} pass" if text.endswith(":") else text)
    return any(not isinstance(each, ast.Expr | ast.AnnAssign) for each in (tree.body if tree else ()))


def _squeezed(code: str) -> str:
    return "".join(code.split()).replace('"', "'")
