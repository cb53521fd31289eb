"""Holding a reply's claims against the file, and against what is proved."""

from dataclasses import dataclass

from causeline.core.diagnosis import Diagnosis, Stage
from causeline.core.document import Document, Span
from causeline.core.mistake import Certainty
from causeline.core.taxonomy import Label
from causeline.core.words import Words
from causeline.explain.voice import Depth
from causeline.llm.reply import MOST_CLAIMS, Claim, Reply
from causeline.llm.withholding import within_depth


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
    if (run := diagnosis.run) and run.tests_passed == run.tests_total > 0:
        return True
    if label.is_compile_error and Stage.SYNTAX in diagnosis.stages and not diagnosis.label.is_compile_error:
        return True
    proved = {
        finding.label
        for finding in diagnosis.findings
        if finding.certainty is Certainty.PROVEN and finding.effect.line == line
    }
    return bool(proved) and label not in proved
