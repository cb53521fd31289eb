"""Turns a question's test cases into tests that pass and fail as they do in CodeRunner.

The export doesn't tell whether a `\\t` is a tab, nor always whether a test needs those before it. So a case
has several readings, the likeliest first, among which the model answer can choose.
"""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product

from pydantic import ValidationError

from causeline.config.course import Comparison, CourseTest
from causeline.config.course.comparison import is_number
from causeline.config.course.complaints import own_words
from causeline.instructor.moodle.export import Case
from causeline.instructor.moodle.templates import SOURCE_NAME, Template
from causeline.source.external_names import names_defined_by
from causeline.source.scopes import Scopes

# CodeRunner spells out control characters on both sides before it compares, and saves them so.
_SPELT_OUT = r"\\(?:t|r|x[01][0-9a-f])"
_QUOTED = r"""(?<!\w)'[^'\n]*'|"[^"\n]*"|\\\\"""


class UnconvertibleError(Exception):
    """A question or a test can't be converted. The message is a clause that calls it "it"."""


def readings_of(
    cases: Mapping[int, Case],
    wanted: Collection[int],
    template: Template,
    comparison: Comparison | None,
    notes: list[str],
) -> Iterator[list[CourseTest]]:
    """Yield the readings of each `wanted` case. One that shows a hidden case's code is hidden itself."""
    is_shared = template.is_combinator and not any(case.stdin for case in cases.values())
    earlier: list[Case] = []
    for number, case in cases.items():
        try:
            _test([case], case.expected, template, comparison)
        except UnconvertibleError as reason:
            notes += [f"Moodle's test {number} is left out: {reason}."] * (number in wanted)
            continue
        if number in wanted:
            runs = _runs(case, earlier, template) if is_shared else [[case]]
            tests = [
                _test(run, spell(_expected(run, comparison)), template, comparison)
                for run, spell in product(runs, [str] if comparison is Comparison.REGEX else _SPELLINGS)
            ]
            yield list(dict.fromkeys(tests))
        earlier.append(case)


def _runs(case: Case, earlier: Sequence[Case], template: Template) -> list[list[Case]]:
    """Return the case alone, after the visible ones and after all. Those that lack a name come last."""

    def names(each: Case) -> frozenset[str]:
        return names_defined_by(template.test_code(each.code, each.extra))

    scopes = Scopes(ast.parse(template.test_code(case.code, case.extra)))
    used = {node.id for node in scopes.nodes() if isinstance(node, ast.Name) and node not in scopes.variable}
    needed = used.intersection(name for each in earlier for name in names(each))
    visible = [each for each in earlier if each.is_visible]
    runs = [[case], [*visible, case], [*earlier, case]]
    return sorted(runs, key=lambda run: bool(needed.difference(*map(names, run))))


def _expected(run: Sequence[Case], comparison: Comparison | None) -> str:
    *before, last = run
    outputs = [each.expected.rstrip() for each in before if comparison is not Comparison.REGEX]
    return "\n".join((*filter(None, outputs), last.expected))


def _as_controls(text: str, kept: str = r"\\\\") -> str:
    """Return the text with the control characters themselves, except in what the pattern `kept` matches."""
    pattern = f"{kept}|(?P<control>{_SPELT_OUT})"
    return re.sub(pattern, lambda m: ast.literal_eval(f"'{m[0]}'") if m["control"] else m[0], text)


# Within quotes it is most likely a `repr`, which prints the backslash.
_SPELLINGS = (lambda text: _as_controls(text, _QUOTED), str, _as_controls)


def _test(
    run: Sequence[Case], expected: str, template: Template, comparison: Comparison | None
) -> CourseTest:
    code = "\n".join(filter(str.strip, (template.test_code(each.code, each.extra) for each in run)))
    if SOURCE_NAME in code:
        raise UnconvertibleError("it reads the student's source, for which there are `require` and `forbid`")
    # PHP's == compares two texts as numbers if each is one, so 5.0 passes for 5.
    is_numeric = comparison is not Comparison.REGEX and all(is_number(each.expected.strip()) for each in run)
    try:
        return CourseTest(
            stdin=ending_its_line(run[-1].stdin),
            code=code or None,
            stdout=expected,
            compare=Comparison.NUMBERS if is_numeric else comparison,
            tolerance=0.0 if is_numeric else None,
            hidden=not all(each.is_visible for each in run),
        )
    except ValidationError as error:
        raise UnconvertibleError(complaint(error)) from error


def ending_its_line(text: str) -> str:
    return text if not text or text.endswith("\n") else f"{text}\n"


def complaint(error: ValidationError) -> str:
    first = error.errors()[0]
    subject = f"its `{first['loc'][0]}`" if first["loc"] else "it"
    return f"{subject} {own_words(first)}"
