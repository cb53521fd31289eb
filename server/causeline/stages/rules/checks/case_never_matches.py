"""A text is put in one case and then compared with one in another, as in `answer.lower() == "Yes"`."""

from collections.abc import Iterator

from causeline.core import Label, Line, Mistake, Term
from causeline.source.inference.comparisons import has_a_twin
from causeline.source.inference.texts import CASES, in_case
from causeline.source.inference.values import Trait
from causeline.source.program import Program
from causeline.source.queries import called_method, line_of


def check(program: Program) -> Iterator[Mistake]:
    for comparison in program.flow.comparisons:
        cases = (Trait.LOWER, Trait.UPPER) if comparison.is_partial else CASES
        mark, others = comparison.subject.marked(*cases), comparison.other.values
        written = others[0].constant if mark and others else None
        if not mark or not isinstance(written, str) or any(each.constant != written for each in others):
            continue
        wanted = in_case(written, mark.trait)
        if wanted == written or has_a_twin(program.scopes, comparison, wanted):
            continue
        # `letter in "aeiouAEIOU"` has both cases, and `"Ab" in text.lower()` can't be found at all.
        if comparison.is_among_letters and any(letter in written for letter in wanted if letter.isalpha()):
            continue
        yield program.mistake(
            "case-never-matches",
            Label.LOGIC_ERROR,
            comparison.test,
            value=comparison.subject.quoted(program.code),
            written=repr(written),
            wanted=repr(wanted),
            method=called_method(mark.node),
            method_line=Line(line_of(mark.node)),
            effect=Term(f"case.{mark.trait.name.lower()}"),
        )
