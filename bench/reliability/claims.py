"""Checks what the English findings on a program say, against its text and against a plain run of it."""

import ast
import inspect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bench.reliability import witness
from causeline import Document, Finding, Settings
from causeline.core import Mistake
from causeline.explain import render
from causeline.explain.voice import Voice
from causeline.pipeline import finished_analysis
from causeline.sandbox import Run, Session
from causeline.sandbox.child.frames import PRELUDE, TEST

# The facts that are always the student's own code.
_QUOTING = (
    *("code", "owner", "first", "given", "test", "function", "maker", "written", "bound", "division"),
    *("use", "cell", "opening", "counter", "attribute", "method"),
)
_TYPES = {
    "a number": "int|float|bool",
    "a single number": "int|float|bool",
    "a decimal number": "float",
    "True or False": "bool",
    "text": "str",
    "a list": "list",
    "a tuple": "tuple",
    "a dictionary": "dict",
    "a set": "set",
    "a range": "range",
    "None": "NoneType",
    "a function": "function|builtin_function_or_method|method|method_descriptor|type",
}
_LINE = re.compile(r"\b[Ll]ines? (\d+(?:, \d+)*)\b(?! of the output)")
_CODE_ON_LINE = re.compile(r"`(?P<code>[^`]+)` on line (?P<line>\d+)")
_NEVER_SET = re.compile(r"(?:Nothing in this program gives|No variable or function here is called) `(\w+)`")
_STEPS = (
    ("after", re.compile(r"Line (?P<line>\d+) stored `(?P<value>.*)` in `(?P<name>.*)`\.")),
    ("after", re.compile(r"On line (?P<line>\d+), `(?P<name>\w+)` took the value `(?P<value>.*)`\.")),
    ("after", re.compile(r"After line (?P<line>\d+), `(?P<name>\w+)` held `(?P<value>.*)`\.")),
    ("call", re.compile(r"Line (?P<line>\d+) passed `(?P<value>.*)` to `\w+`, as `(?P<name>\w+)`\.")),
    ("return", re.compile(r"Line (?P<line>\d+) returned `(?P<value>.*)`\.")),
)
_STATE = re.compile(
    r"(?:^|(?<=[,.] )|(?<=, and ))`(?P<name>[^`]+)` is "
    rf"(?:`(?P<value>[^`]+)`|(?P<zero>0)\b|(?P<empty>empty)|(?P<kind>{'|'.join(_TYPES)})\b)"
)
_Question = tuple[str, int, int, str, str]


@dataclass(frozen=True)
class Claim:
    """`is_true` is None for a claim about a value that no plain run got to see."""

    rule: str
    about: str
    text: str
    is_true: bool | None


def check_claims(document: Document, settings: Settings) -> list[Claim]:
    """Return the checkable claims of a single file's findings, each with its verdict."""
    analysis = finished_analysis(document, settings)
    conclusion, winners = analysis.conclusion(), analysis.decision().winners
    findings = render(conclusion, Voice()).findings
    claims: list[Claim] = []
    for mistake, finding in zip(conclusion.mistakes, findings, strict=True):
        # After a syntax error, the later stages read and run a repaired text.
        texts = (document.source, analysis.parsed.program.source)
        claims += claims_on_text(finding, mistake, texts)
        winner = next((each for each in winners if each.mistake.effect == mistake.effect and each.run), None)
        if winner and analysis.observed:
            claims += claims_on_values(finding, analysis.session, analysis.observed.failure_of(winner).run)
    return claims


def claims_on_text(finding: Finding, mistake: Mistake, texts: Sequence[str]) -> Iterator[Claim]:
    """Yield the claims that a line exists, that code is in the program, and that a name is never set."""
    written, rule = texts[0], finding.rule
    for words in (finding.explanation.headline, *finding.explanation.details):
        prose = " ".join(piece.text for piece in words.pieces if not piece.is_code)
        for numbers in _LINE.findall(prose) if "output" not in prose else ():
            exists = all(1 <= int(each) <= written.count("\n") + 1 for each in numbers.split(", "))
            yield Claim(rule, "a line that exists", str(words), exists)
    for sentence in _statements(finding):
        for found in _CODE_ON_LINE.finditer(sentence):
            code = found["code"].removesuffix("()")
            is_there = any(_holds(_statement_at(text, int(found["line"])), code) for text in texts)
            yield Claim(rule, "code on a line", sentence, is_there)
        for name in _NEVER_SET.findall(sentence):
            yield Claim(rule, "a name that is never set", sentence, not _is_set(texts[-1], name))
    for key in _QUOTING:
        if isinstance(code := mistake.facts.get(key), str) and code and f"`{code}`" in finding.message:
            is_call = rule == "runaway-recursion" and key == "first"  # made of values, not quoted
            if not is_call:
                yield Claim(
                    rule, f"quoted code ({key})", code, any(_holds(written, code) for written in texts)
                )


def claims_on_values(finding: Finding, session: Session, failed: Run) -> list[Claim]:
    """Return the claims about values, judged by a run with the same input and none of Causeline's probes."""
    job = failed.job
    asked = [
        (each, question) for each in _statements(finding) for question in _questions(each, finding, failed)
    ]
    if not asked:
        return []
    call = f"watch({[question for _, question in asked]!r}, {(PRELUDE, TEST)!r})"
    observer = f"exec({inspect.getsource(witness) + call!r}, {{}})"
    typed = "".join(f"{text}\n" for _, text in failed.outcome.seen.typed)
    again = session.run(job, prelude=f"{job.prelude}\n{observer}", stdin=typed or job.stdin, watch=None)
    answers = re.findall(rf"{witness.MARK} (\d+) (\d)", again.outcome.stdout)
    is_same = again.line == failed.line and again.outcome.ending is failed.outcome.ending
    verdicts = {int(number): holds == "1" for number, holds in answers if is_same}
    return [
        Claim(
            finding.rule,
            f"a value ({question[0]})",
            sentence,
            verdicts.get(number),
        )
        for number, (sentence, question) in enumerate(asked)
    ]


def _statements(finding: Finding) -> list[str]:
    """Return the sentences that state something, which a question or a fix doesn't."""
    return [str(each) for each in (finding.explanation.headline, *finding.explanation.story)]


def _questions(sentence: str, finding: Finding, failed: Run) -> Iterator[_Question]:
    source = failed.job.source
    for moment, pattern in _STEPS:
        if (step := pattern.fullmatch(sentence)) and _is_harmless(
            name := step.groupdict().get("name", "_result")
        ):
            yield moment, *_lines_of(source, int(step["line"])), name, _pattern_for(step["value"])
    for state in _STATE.finditer(sentence) if failed.outcome.crash else ():
        if state["kind"]:
            pattern_text = f"({_TYPES[state['kind']]}):"
        elif state["value"]:
            pattern_text = _pattern_for(state["value"])
        else:
            pattern_text = r"\w+:(-?0(\.0)?|False)$" if state["zero"] else r"\w+:(''|\[\]|\(\)|\{\}|set\(\))$"
        if _is_harmless(state["name"]):
            yield "crash", *_lines_of(source, finding.effect.line), state["name"], pattern_text


def _pattern_for(shown: str) -> str:
    """Return a pattern for a shown value, where `…` stands for what was cut, and `<Card>` for an object."""
    parts = re.split(r"['\"]?…[\])}]*|<\w+>", shown)
    return r"\w+:" + ".*".join(map(re.escape, parts)) + ("$" if "…" not in shown else "")


def _is_harmless(code: str) -> bool:
    """Whether code is an expression that can be worked out once more without changing anything."""
    try:
        tree = ast.parse(code, mode="eval")
    except SyntaxError:
        return False
    calls = (node.func for node in ast.walk(tree) if isinstance(node, ast.Call))
    return all(getattr(each, "id", "") in ("len", "str", "int", "float", "range") for each in calls)


def _lines_of(source: str, line: int) -> tuple[int, int]:
    """Return the first and last line of the simple statement, or the header, that a line is part of."""
    try:
        statements = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    except (SyntaxError, ValueError):
        return line, line
    for node in statements:
        body = getattr(node, "body", None)
        last = max(body[0].lineno - 1, node.lineno) if body else node.end_lineno or node.lineno
        if node.lineno <= line <= last:
            return node.lineno, last
    return line, line


def _statement_at(source: str, line: int) -> str:
    first, last = _lines_of(source, line)
    return "\n".join(source.split("\n")[first - 1 : last])


def _holds(text: str, code: str) -> bool:
    """Whether a text has the code in it, apart from spaces and from an end that was cut off."""
    return "".join(code.removesuffix("…").replace("\\t", "").split()) in "".join(text.split())


def _is_set(source: str, name: str) -> bool:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return False
    updated = {node.target for node in nodes if isinstance(node, ast.AugAssign)}
    stored = (
        n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store) and n not in updated
    )
    defined = (n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef))
    return name in (*stored, *defined, *(n.arg for n in nodes if isinstance(n, ast.arg)))
