"""First pass: makes each statement readable on its own."""

import re
from collections.abc import Sequence
from dataclasses import replace

from causeline.stages.syntax.fragment import Fragment
from causeline.stages.syntax.parsed import Collector
from causeline.stages.syntax.placeholders import placeholder, rewritten
from causeline.stages.syntax.repair import mend
from causeline.stages.syntax.statements import Statement
from causeline.stages.syntax.tokens import Kind

_CLOSING_BRACES = re.compile(r"[};\s]+")
# After these, even where the statement starts is in doubt.
_SHAPELESS = (
    "missing-name",
    "two-statements",
    "unmatched-bracket",
    "invisible-character",
    "text-without-quotes",
    "invalid-syntax",
)


def mend_statements(
    statements: Sequence[Statement], report: Collector, *, cut_short: Sequence[Statement]
) -> list[Statement]:
    """The statements, repaired or replaced. Those that were `cut_short` follow, and are only replaced."""
    known_names = _variables(statements)
    mended = []
    unexplained_until = -1
    invalid_names: list[str] = []
    for index, statement in enumerate(statements):
        if not statement.is_broken:
            mended.append(statement)
            continue
        if report.has_habit("braces-for-block") and _CLOSING_BRACES.fullmatch(statement.text):
            mended.append(rewritten(statement, ""))
            continue
        following = statements[index + 1 : index + 2] or cut_short
        has_block = bool(following) and _depth(following[0]) > _depth(statement)
        if _is_only_echo(statement, invalid_names):
            report.lose(statement.text)
            mended.append(placeholder(statement, has_block=has_block))
            continue
        result = mend(Fragment(statement.text, has_block=has_block, known_names=known_names))
        first = result.slips[0]
        # Unreadable lines in a row are most likely one thing, such as pasted text.
        if first.rule == "invalid-syntax" or first.variant == "line":
            slips = () if statement.line == unexplained_until + 1 else result.slips
            unexplained_until = statement.end_line
        else:
            slips = result.slips
        for slip in slips:
            report.add_slip(slip, statement)
            if slip.rule == "invalid-name" and "name" in slip.facts:
                invalid_names.append(str(slip.facts["name"]))
            elif (slip.rule, slip.variant) == ("raised-digit", "name"):
                known_names |= {str(slip.facts["wrong"])}
        if result.text is None:
            report.lose(statement.text)
            new = placeholder(statement, has_block=has_block)
        else:
            text = result.text.lstrip(" ")
            new = replace(statement, indent=statement.indent + result.text.removesuffix(text), text=text)
        mended.append(replace(new, is_guess=new.is_guess or first.rule in _SHAPELESS))
    for statement in cut_short:
        report.lose(statement.text)
        mended.append(replace(placeholder(statement, has_block=False), is_broken=True, is_guess=True))
    return mended


def _is_only_echo(statement: Statement, invalid_names: Sequence[str]) -> bool:
    """Whether all that is wrong with it is that it uses names which were already reported."""
    text = statement.text
    for name in invalid_names:
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "_", text)
    return text != statement.text and not Fragment(text).verdict


def _depth(statement: Statement) -> int:
    """The indentation as the student sees it, odd spaces included."""
    line = statement.indent + statement.text
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _variables(statements: Sequence[Statement]) -> frozenset[str]:
    """Roughly the names that the program gives values, to tell them from the words of a sentence."""
    names = set()
    for statement in statements:
        tokens = statement.fragment.tokens
        if statement.fragment.word not in ("def", "class", "for", "import", "from", "with"):
            signs = [index for index, token in enumerate(tokens) if token.text == "="]
            tokens = tokens[: signs[0]] if signs and (signs[0] == 1 or not statement.is_broken) else ()
        names |= {token.text for token in tokens if token.kind is Kind.NAME}
    return frozenset(names - {"range", "len"})
