"""What takes the place of code that can't be repaired."""

from dataclasses import replace

from causeline.stages.syntax.statements import Statement
from causeline.stages.syntax.tokens import Kind

UNKNOWN = "_"
"""Stands for a value that was lost. It is always among the lost names."""

_HEADERS = {
    "if": "if _:",
    "elif": "elif _:",
    "else": "else:",
    "while": "while _:",
    "for": "for _ in _:",
    "try": "try:",
    "except": "except _:",
    "finally": "finally:",
    "with": "with _:",
}


def placeholder(statement: Statement, *, has_block: bool) -> Statement:
    """Return an empty statement of the same kind, which keeps its block and the name that it defines."""
    fragment = statement.fragment
    word = fragment.word
    prefix = "async " if fragment.at(0).text == "async" else ""
    name = fragment.at(2 if prefix else 1)
    named = name.text if name.kind is Kind.NAME else UNKNOWN
    headers = {**_HEADERS, "def": f"{prefix}def {named}(*_, **__):", "class": f"class {named}(_):"}
    if has_block:
        headers |= {"match": "match _:", "case": "case _ if _:"}
    if word in headers and name.text != "=":
        return rewritten(statement, headers[word] + ("" if has_block else " pass"))
    if has_block:
        return replace(rewritten(statement, "if _:"), is_guess=True)
    if word == "return":
        return rewritten(statement, "return _")
    if fragment.at(0).kind is Kind.NAME and name.text == "=":
        return rewritten(statement, f"{word} = _")
    return rewritten(statement, "pass")


def rewritten(statement: Statement, code: str) -> Statement:
    """Return the statement with other code, over as many lines as before."""
    return replace(statement, text=code + "\n" * statement.text.count("\n"))
