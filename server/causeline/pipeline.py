"""The one pipeline behind the editor, the command line and the benchmark."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache

from causeline.cancel import Cancel, CancelledError, raise_if_cancelled
from causeline.diagnosis import Diagnosis, Stage
from causeline.document import Document
from causeline.evidence import Evidence
from causeline.flow import follow
from causeline.mistake import Certainty
from causeline.model import Judgement, judge
from causeline.model.marking import mark
from causeline.parsed import Parsed
from causeline.rules import apply_rules
from causeline.settings import Settings
from causeline.syntax import parse


def analyse(
    document: Document, settings: Settings | None = None, cancel: Cancel | None = None
) -> Iterator[Diagnosis]:
    """Yield ever better diagnoses, each complete in itself. Once `cancel` is set, yield no more."""
    with suppress(CancelledError):
        yield from _diagnoses(document, settings or Settings(), cancel)


def diagnose(document: Document, settings: Settings | None = None, cancel: Cancel | None = None) -> Diagnosis:
    """The last diagnosis of `analyse`. Raises CancelledError if `cancel` is set before that."""
    *_, last = _diagnoses(document, settings or Settings(), cancel)
    return last


def _diagnoses(document: Document, settings: Settings, cancel: Cancel | None) -> Iterator[Diagnosis]:
    evidence = Evidence(document)
    parsed = _parse(evidence, settings)
    flow = cache(lambda: follow(parsed))
    rule_mistakes = None
    raise_if_cancelled(cancel)
    if Stage.RULES in settings.stages:
        with evidence.gathering(Stage.RULES):
            rule_mistakes = apply_rules(parsed, flow())
            evidence.mistakes += rule_mistakes
    raise_if_cancelled(cancel)
    yield evidence.diagnosis()

    if Stage.MODEL in settings.stages:
        with evidence.gathering(Stage.MODEL):
            judgement = judge(document, mark(parsed, flow(), rule_mistakes), settings.model, cancel)
            _weigh(evidence, judgement, is_alone=settings.stages == {Stage.MODEL})
        raise_if_cancelled(cancel)
        yield evidence.diagnosis()


def _parse(evidence: Evidence, settings: Settings) -> Parsed:
    """Every later stage needs a tree, even when this one may not report or has failed."""
    document = evidence.document
    with evidence.gathering(Stage.SYNTAX):
        parsed = parse(document)
    if Stage.SYNTAX not in evidence.stages:
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            return Parsed(mistakes=(), repaired=document, tree=ast.parse(document.source))
        return Parsed(mistakes=(), repaired=Document(""), tree=ast.parse(""))
    if Stage.SYNTAX in settings.stages:
        evidence.mistakes += parsed.mistakes
    else:
        evidence.stages.remove(Stage.SYNTAX)
    return parsed


def _weigh(evidence: Evidence, judgement: Judgement, *, is_alone: bool) -> None:
    """A suspicion is worth a student's time only when it is strong and nothing else was found."""
    evidence.probabilities = judgement.probabilities
    suspicion = judgement.suspicion
    if suspicion and is_alone:
        evidence.mistakes.append(replace(suspicion, certainty=Certainty.LIKELY))
    elif suspicion and suspicion.certainty is Certainty.LIKELY and not evidence.mistakes:
        evidence.mistakes.append(suspicion)
