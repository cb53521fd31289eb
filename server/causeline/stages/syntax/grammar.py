"""First pass: makes each statement readable on its own."""

import re
from collections.abc import Sequence
from dataclasses import replace

from causeline.stages.syntax.parsed import Collector
from causeline.stages.syntax.repair import repair_fragment
from causeline.stages.syntax.statements import Statement, placeholder, rewritten
from causeline.stages.syntax.tokens import Kind

_CLOSING_BRACES = re.compile(r"[};\s]+|\}\s*while\b[^{:]*")
# After these slips, even the start of the statement is uncertain.
_SHAPELESS = (
    "missing-name",
    "two-statements",
    "unmatched-bracket",
    "invisible-character",
    "text-without-quotes",
    "terminal-command",
    "foreign-word",
    "broken-line",
    "inline-block",
    "one-token-off",
    "invalid-syntax",
)


def repair_statements(
    statements: Sequence[Statement], collector: Collector, *, cut_short: Sequence[Statement]
) -> list[Statement]:
    """Return the statements, repaired or replaced. Those that were `cut_short` follow, only replaced."""
    known_names = _variables(statements)
    repaired = []
    unexplained_until = -1
    has_braces = False
    open_loops: set[str] = set()  # the indentation of each `do` or `repeat`, whose condition comes last
    invalid_names: list[str] = []
    for index, statement in enumerate(statements):
        has_braces |= statement.is_broken and statement.fragment.last.text == "{"
        if not statement.is_broken:
            repaired.append(statement)
            continue
        if has_braces and _CLOSING_BRACES.fullmatch(statement.text):
            repaired.append(rewritten(statement, ""))
            continue
        following = statements[index + 1 : index + 2] or cut_short
        has_block = bool(following) and _depth(following[0]) > _depth(statement)
        ends_loop = statement.indent in open_loops and statement.fragment.word.lower() in ("while", "until")
        if ends_loop and not has_block:
            open_loops.remove(statement.indent)
            collector.lose(statement.text)
            repaired.append(rewritten(statement, "pass"))
            continue
        if _is_follow_on_error(statement, invalid_names):
            collector.lose(statement.text)
            repaired.append(placeholder(statement, has_block=has_block))
            continue
        result = repair_fragment(replace(statement.fragment, has_block=has_block, known_names=known_names))
        first = result.slips[0]
        # Unreadable lines in a row are most likely one thing, such as pasted text.
        if first.rule in ("invalid-syntax", "one-token-off") or first.variant == "line":
            slips = () if statement.line == unexplained_until + 1 else result.slips
            unexplained_until = statement.end_line
        else:
            slips = result.slips
        for slip in slips:
            collector.add_slip(slip, statement)
            if slip.rule == "invalid-name" and "name" in slip.facts:
                invalid_names.append(str(slip.facts["name"]))
            elif (slip.rule, slip.variant) == ("foreign-loop", ""):
                open_loops.add(statement.indent)
            elif (slip.rule, slip.variant) == ("raised-digit", "name"):
                known_names |= {str(slip.facts["wrong"])}
        if result.text is None:
            collector.lose(statement.text)
            new = placeholder(statement, has_block=has_block)
        else:
            text = result.text.lstrip(" ")
            new = replace(statement, indent=statement.indent + result.text.removesuffix(text), text=text)
        repaired.append(replace(new, is_guess=new.is_guess or first.rule in _SHAPELESS))
    for statement in cut_short:
        collector.lose(statement.text)
        repaired.append(replace(placeholder(statement, has_block=False), is_broken=True, is_guess=True))
    return repaired


def _is_follow_on_error(statement: Statement, invalid_names: Sequence[str]) -> bool:
    """Whether a statement's only fault is that it uses invalid names which were already reported."""
    text = statement.text
    for name in invalid_names:
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "_", text)
    return text != statement.text and not statement.fragment.with_text(text).rejection


def _depth(statement: Statement) -> int:
    """Return the width of the indentation as the student sees it, odd spaces included."""
    line = statement.indent + statement.text
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _variables(statements: Sequence[Statement]) -> frozenset[str]:
    """Return roughly the names that the program assigns, to tell them from the words of a sentence."""
    names = set()
    for statement in statements:
        tokens = statement.fragment.tokens
        if statement.fragment.word not in ("def", "class", "for", "import", "from", "with"):
            signs = [index for index, token in enumerate(tokens) if token.text == "="]
            tokens = tokens[: signs[0]] if signs and (signs[0] == 1 or not statement.is_broken) else ()
        names |= {token.text for token in tokens if token.kind is Kind.NAME}
    return frozenset(names - {"range", "len", "open"})
