"""How often a finding can only repeat Python's message, and for which messages."""

import re
from collections import Counter
from collections.abc import Sequence

from bench.benchmark import Figures, Outcome, Table
from bench.metrics import share
from causeline import Certainty, Finding, Label

# The rules that say that something failed, and perhaps where, but not why.
FALLBACKS = frozenset(
    {"crash", "mended-crash", "library-error", "invalid-syntax", "model-suspicion", "unexplained"}
)
_MOST_MESSAGES = 10
_PARTICULARS = re.compile(r"'[^']*'|\"[^\"]*\"|\d+")


def tables(outcomes: Sequence[Outcome]) -> dict[str, Table]:
    """Return the share of fallbacks among crash and syntax findings, and their commonest messages."""
    diagnoses = filter(None, (prediction.diagnosis for _, prediction in outcomes))
    findings = [
        finding
        for diagnosis in diagnoses
        for finding in diagnosis.findings
        if finding.certainty is not Certainty.POSSIBLE and finding.label is not Label.LOGIC_ERROR
    ]
    if not findings:
        return {}
    shares = {
        "crashes": _figures([each for each in findings if not each.label.is_compile_error]),
        "syntax errors": _figures([each for each in findings if each.label.is_compile_error]),
    }
    counts = Counter(_message(each) for each in findings if each.rule in FALLBACKS)
    commonest = {message: {"findings": count} for message, count in counts.most_common(_MOST_MESSAGES)}
    return {"fallbacks": shares} | ({"messages behind the fallbacks": commonest} if commonest else {})


def _figures(findings: Sequence[Finding]) -> Figures:
    hits = [each.rule in FALLBACKS for each in findings]
    return {"findings": len(hits), "fallbacks": sum(hits), "share": share(hits)}


def _message(finding: Finding) -> str:
    """Return Python's message without its names and numbers, so that messages of one kind count together."""
    message = (finding.exception or finding.label.value).partition("\n")[0]
    return f"{finding.rule}: {_PARTICULARS.sub('…', message)}"
