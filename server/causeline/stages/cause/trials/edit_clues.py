"""The clues that an edit is the one that the author would make, before it is tried."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from math import log

from causeline.core.clues import Clues
from causeline.source.bare_code import without_comments
from causeline.source.patches import Mutation, Patch
from causeline.source.program import Program
from causeline.stages.cause.trials.case import Case
from causeline.stages.cause.trials.suspects import COMMON_WORDS
from causeline.stages.cause.trials.symptoms import symptom_of

SHARE, SUSPICION, TOKENS_CHANGED = "share", "suspicion", "tokens changed"

_TOKEN = re.compile(r"\w+|[<>=!+*/-]=|\*\*|//|[^\w\s]")
_LONGEST_SHAPE = 3
_NEARBY = 40  # characters

_Phrase = tuple[str, str, str]


def clues_of_edits(
    program: Program, case: Case, edits: Sequence[Mutation], suspicion: Mapping[int, float]
) -> dict[Mutation, Clues]:
    """Return each edit's clues. `suspicion` is the logarithm of each line's probability."""
    symptom, crowd = symptom_of(case.checks[0]), Counter(edit.line for edit in edits)
    reads = {variable.name: len(variable.reads) for variable in program.scopes.variable.values()}
    phrases = Counter(_phrases(_tokens(program.source)))
    nodes = {(program.start(n), program.end(n)): n for line in crowd for n in program.nodes_on[line]}
    found: dict[Mutation, Clues] = {}
    for edit in edits:
        patch, kind = edit.patches[0], edit.kind
        before, after = _tokens(program.source[patch.start : patch.end]), _tokens(patch.text)
        removed, added = _without(before, after), _without(after, before)
        names = [
            kind,
            f"{kind}, {symptom}",
            f"{kind} in {type(program.nodes_on[edit.line][0]).__name__}",
            f"{kind}: {_shape(removed, reads)} to {_shape(added, reads)}",
        ]
        if edit.line == case.effect:
            names.append(f"{kind} of the answer")
        if node := nodes.get((patch.start, patch.end)):
            places = f"on {type(node).__name__}", f"under {type(program.parent[node]).__name__}"
            names += [*places, *(f"{kind} {place}" for place in places)]
        found[edit] = {
            **dict.fromkeys(names, 1.0),
            **_familiarity(program.source, patch, before, after, phrases),
            SHARE: log(edit.share),
            SUSPICION: suspicion[edit.line],
            TOKENS_CHANGED: log(1 + len(added) + len(removed)),
            "tokens removed": log(1 + len(removed)),
            "edits of the line": log(crowd[edit.line]),
            "several places": len(edit.patches) > 1,
            "removes a variable's only use": any(reads.get(each) == 1 for each in removed),
            "uses an unused variable": any(reads.get(each) == 0 for each in added),
        }
    return found


def _tokens(code: str) -> list[str]:
    """Comments are left out, so that editing one can't change the order of the trials."""
    return _TOKEN.findall(without_comments(code))


def _without(tokens: Sequence[str], others: Sequence[str]) -> list[str]:
    left = list(tokens)
    for each in others:
        if each in left:
            left.remove(each)
    return left


def _shape(tokens: Sequence[str], variables: Container[str]) -> str:
    """Return some tokens without what is peculiar to one program."""

    def general(token: str) -> str:
        if token in variables:
            return "name"
        if token in COMMON_WORDS or token in ("0", "1") or not token[0].isalnum():
            return token
        return "number" if token.isdigit() else "word"

    kept = [each for each in tokens if each not in ("(", ")")]
    return " ".join(map(general, kept)) if len(kept) <= _LONGEST_SHAPE else "much"


def _familiarity(
    source: str, patch: Patch, before: Sequence[str], after: Sequence[str], phrases: Counter[_Phrase]
) -> Clues:
    """Return how like the rest of the program the old and the new code are. A slip tends to stand out."""
    left = _tokens(source[max(patch.start - _NEARBY, 0) : patch.start].rpartition("\n")[2])[-2:]
    right = _tokens(source[patch.end : patch.end + _NEARBY].partition("\n")[0])[:2]
    old, new = (set(_phrases([*left, *tokens, *right])) for tokens in (before, after))
    lost, gained = old - new, new - old
    return {
        "removes familiar code": sum(phrases[each] > 1 for each in lost) / max(len(lost), 1),
        "adds familiar code": sum(each in phrases for each in gained) / max(len(gained), 1),
    }


def _phrases(tokens: Sequence[str]) -> list[_Phrase]:
    return list(zip(tokens, tokens[1:], tokens[2:], strict=False))
