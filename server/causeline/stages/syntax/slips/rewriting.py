"""Slips as data: a pattern over a statement's code, and the rewrite that confirms it if Python accepts it.

A pattern is a regular expression over `Fragment.outline`. In it a space stands for the border between two
tokens, with or without white space, and each word of `_PARTS` for a piece of code. The group `wrong`, or else
the whole match, is marked and replaced. Every group becomes a fact, and so does the replacement, as `right`.
The groups `name` and `module` never match a keyword.
"""

import keyword
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from causeline.source.patches import Patch
from causeline.stages.syntax.fragment import HIDDEN, Fragment, Slip

_GROUP = r"[(\[{](?:[^][(){}]++|[(\[{](?:[^][(){}]++|[(\[{][^][(){}]*+[])}])*+[])}])*+[])}]"
_PARTS = {
    " ": r"\s*+(?!(?<=\w)\w)",
    "NAME": r"(?<!\w)[^\W\d]\w*+",
    "DOTTED": r"(?<!\w)(?<!\w\.)[^\W\d][\w.]*+",
    "TEXT": rf'(?:(?<!\w)[rRbBfF]{{1,2}})?"{HIDDEN}*+"',
    "GROUP": _GROUP,
    "CODE": rf"(?:[^][(){{}}]|{_GROUP})+?",  # with its brackets paired
    "ITEM": rf"(?:[^][(){{}},:;]|{_GROUP})+?",  # likewise, up to a comma or a colon
    "COMPARES": r"(?:[=!<>]=|[<>])",
}
_PART = re.compile("|".join(_PARTS))
# Patterns may backtrack, so their work on one statement needs a bound.
_LONGEST_STATEMENT = 1000
_KEYWORDS = frozenset(keyword.kwlist)
_MOST_SINGLE_TRIALS = 3


@dataclass(frozen=True)
class Rewrite:
    """One kind of slip. `name` is its rule, with any variant after a dot."""

    name: str
    pattern: str
    becomes: str | Mapping[str, str]
    """The replacement, with groups in braces. Or a replacement for each spelling, in small letters."""
    words: str = ""
    """If any are given, the statement starts with one of them."""
    is_sure: bool = False
    """The replacement is what the student meant, so the later stages may read it."""
    group: str = ""

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(_PART.sub(lambda part: f"(?:{_PARTS[part[0]]})", self.pattern))

    def slips(self, fragment: Fragment) -> Iterator[Slip]:
        """Yield a slip that rewrites every match, and then one for each match alone."""
        if self.words and fragment.word not in self.words.split():
            return
        found = [self._slip(match, fragment.text) for match in self._regex.finditer(fragment.outline)]
        found = [slip for slip in found if _KEYWORDS.isdisjoint(map(slip.facts.get, ("name", "module")))]
        if len(found) > 1:
            yield replace(found[0], patches=[patch for slip in found for patch in slip.patches])
        yield from found[:_MOST_SINGLE_TRIALS]

    def _slip(self, match: re.Match[str], text: str) -> Slip:
        start, end = match.span("wrong" if "wrong" in self._regex.groupindex else 0)
        facts = {name: _on_one_line(text[slice(*match.span(name))]) for name in self._regex.groupindex}
        facts["wrong"] = _on_one_line(text[start:end])
        if isinstance(self.becomes, str):
            right = self.becomes.format_map(facts)
        else:
            right = self.becomes[" ".join(match.string[start:end].lower().split())]
        # At the start of a statement, a space would be indentation.
        patches = [
            Patch(start, end, f" {right} ")
            if start
            else Patch(0, len(text) - len(text[end:].lstrip(" ")), f"{right} ".lstrip())
        ]
        rule, _, variant = self.name.partition(".")
        marked = (start, end) if start < end else match.span()
        facts.setdefault("right", right)
        return Slip(rule, *marked, patches, variant, facts, is_guess=not self.is_sure, group=self.group)


def any_of(spellings: Iterable[str]) -> str:
    """Return a pattern for the group `wrong`: one of these words or signs, whatever its case."""
    forms = (r"\s+".join(map(re.escape, each.split())) for each in sorted(spellings, key=len, reverse=True))
    return rf"(?!(?<=\w)\w)(?P<wrong>(?ai:{'|'.join(forms)}))(?!(?<=\w)\w)"


def rewritten_by(table: Iterable[Rewrite], fragment: Fragment) -> Iterator[Slip]:
    if len(fragment.text) <= _LONGEST_STATEMENT:
        for rewrite in table:
            yield from rewrite.slips(fragment)


def _on_one_line(code: str) -> str:
    return " ".join(code.split()) if "\n" in code else code.strip()
