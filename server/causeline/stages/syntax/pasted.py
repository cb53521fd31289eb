"""Whole lines that were pasted in and are no Python: a shell session, a traceback, another language."""

import re

from causeline.stages.syntax.parsed import Collector, mistake
from causeline.stages.syntax.statements import Statement
from causeline.stages.syntax.tokens import Kind, scan

# What was printed runs up to an empty line, or to a line that starts a block of the student's own.
_OUTPUT = r".*(?:\n+[ \t]+\S.*|\n(?!(?:def|class|if|for|while|try|with|import|from)\b)\S.*)*+"
_TO_LAST_BRACE = r"(?s:.*)\}.*"
# A key is a rule, with any variant after a dot. The group `mark` is what gives the lines away.
_PASTED = {
    "pasted-marks.conflict": r"(?P<mark><{7}|={7}(?==*$)|>{7}).*",
    "pasted-session.greeting": rf"(?P<mark>Python \d\.\d+\.\d+) [(|]{_OUTPUT}",
    "pasted-session": rf"(?P<mark>>>>){_OUTPUT}",
    "pasted-session.traceback": r"(?P<mark>Traceback \(most recent call last\):).*"
    r"(?:\n[ \t].*)*+(?:\n[\w.]+(?::.*)?$)?",
    "pasted-marks": r"(?P<mark>```).*",
    "foreign-comment.block": r"(?P<mark>/\*)(?:(?!\*/).)*+\n(?s:(?!\*/|/\*).)*+\*/[ \t]*$",
    "other-language": r"(?P<mark>public (?:class|static) \w+|using namespace \w+|(?:int|void) main(?= ?\())"
    rf"(?=[^:\n]*$){_TO_LAST_BRACE}",
}
_ANY_MARK = re.compile(
    r"^[ \t]*(?:<<<|===|>>>|```|/\*|Python |Traceback |public |using |int m|void m)", re.MULTILINE
)
_LINE_NUMBER = re.compile(r" *(\d+)(?:[.:|)]?[ \t]+\S|[.:|)]?[ \t]*$)")


def without_pasted_lines(source: str, collector: Collector) -> str:
    """Return the source with such lines emptied. Each rule gives one mistake, however often it applies."""
    if _is_numbered(source):
        first = re.search(r"\d+", source)
        assert first
        span = Statement(1, "", source).span(*first.span())
        collector.mistakes.append(mistake("pasted-marks", span, "numbers"))
        collector.lose(source)
        return "\n" * source.count("\n")
    if not _ANY_MARK.search(source):
        return source
    whole, lines, outline = Statement(1, "", source), source.split("\n"), _without_long_texts(source)
    found = [
        (match.start(), name, match)
        for name, pattern in _PASTED.items()
        for match in re.finditer(rf"^(?P<indent>[ \t]*+){pattern}", outline, re.MULTILINE)
    ]
    reported, position = set[str](), 0
    for start, name, match in sorted(found, key=lambda each: each[0]):
        if start < position:
            continue
        rule, _, variant = name.partition(".")
        span, position = whole.span(*match.span("mark")), match.end()
        count = match[0].count("\n")
        if rule not in reported:
            collector.mistakes.append(mistake(rule, span, variant, mark=match["mark"]))
        reported.add(rule)
        collector.lose(source[start:position])
        # A block that held nothing else must not look empty.
        kept = f"{match['indent']}pass" if match["indent"] and rule == "pasted-session" else ""
        lines[span.line - 1 : span.line + count] = [kept, *[""] * count]
    return "\n".join(lines)


def _is_numbered(source: str) -> bool:
    """Whether every line starts with its number, as in a listing from a book or a web page."""
    matches = [_LINE_NUMBER.match(line) for line in source.split("\n") if line.strip()]
    numbers = [int(match[1]) for match in matches if match and len(match[1]) < 5]
    is_listing = 1 < len(numbers) == len(matches) and any(map(str.isalpha, source))
    return is_listing and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _without_long_texts(source: str) -> str:
    """Return the source with each text of several lines overwritten, as a doctest has prompts by right."""
    characters = list(source)
    for token in scan(source):
        if token.kind in (Kind.TEXT, Kind.OPEN_TEXT) and "\n" in token.text:
            characters[token.start : token.end] = re.sub(r".", "x", token.text)
    return "".join(characters)
