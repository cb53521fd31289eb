"""Which of a program's functions are classic exercises, going by their names, docstrings and parameters."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from causeline.source.program import Program
from causeline.source.queries import (
    called,
    calls_of,
    is_unwritten,
    mentions,
    only_value,
    positional_parameters,
)
from causeline.stages.run.classics.bank import Exercise, by_name, exercises
from causeline.stages.run.classics.naming import described_by, keys_to_try, says_more, telling_words, words_in

_MOST_CALLS_READ = 20
_COMMENT = re.compile(r"(?:^|\s)#")
_KINDS_BY_WORD = {
    **dict.fromkeys(("string", "word", "sentence", "phrase"), "text"),
    **dict.fromkeys(("list", "tuple", "sequence"), "list"),
    "dictionary": "dictionary",
    **dict.fromkeys(("node", "head", "root", "tree", "graph", "file", "filename", "path", "df"), "other"),
    **dict.fromkeys(("stack", "queue", "self", "student", "link"), "other"),
}
_KINDS_BY_ANNOTATION = {"int": "number", "float": "number", "str": "text", "dict": "dictionary"}


@dataclass(frozen=True)
class Reading:
    """An exercise that a function may be, with the arguments that it would then take."""

    exercise: Exercise
    form: str
    is_sure: bool
    """Whether the function can hardly be meant as anything else."""


def recognised(program: Program) -> dict[ast.FunctionDef, list[Reading]]:
    """Return the top-level functions that look like classic exercises, each with its possible readings."""
    found = {}
    for variable in program.scopes.module.variables.values():
        function = variable.bindings[-1] if variable.bindings else None
        is_plain = len(variable.definitions) == len(variable.bindings)
        if is_plain and isinstance(function, ast.FunctionDef) and _takes_plain_arguments(function):
            found[function] = list(_readings(program, function))
    return {function: readings for function, readings in found.items() if readings}


def _takes_plain_arguments(function: ast.FunctionDef) -> bool:
    arguments = function.args
    is_wrapped = any("cache" not in ast.unparse(each) for each in function.decorator_list)
    return bool(arguments.args) and not (
        arguments.vararg or arguments.kwarg or arguments.kwonlyargs or is_wrapped
    )


def _readings(program: Program, function: ast.FunctionDef) -> Iterator[Reading]:
    parameters = positional_parameters(function)
    required = len(parameters) - len(function.args.defaults)
    is_recursive = mentions(function, function.name)
    for exercise, is_sure in _named(function):
        for form in exercise.forms:
            sample = exercise.argument_lists(form)[0]
            # A recursion may carry an index or a total along. Any other extra parameter makes a variant.
            is_filled = len(sample) == len(parameters) or (is_recursive and len(sample) == required)
            if is_filled and _suits(program, function, sample):
                yield Reading(exercise, form, is_sure and len(sample) == len(exercise.parameters))


def _named(function: ast.FunctionDef) -> Iterator[tuple[Exercise, bool]]:
    """Yield the exercises that the name or the docstring points to, and whether it does so unambiguously."""
    index = by_name()
    matches = ([each for key in keys for each in index.get(key, ())] for keys in keys_to_try(function.name))
    parameters = [telling_words(each.arg) or [each.arg] for each in positional_parameters(function)]
    found: dict[str, tuple[Exercise, bool]] = {}
    for exercise, is_sure in next(filter(None, matches), []):
        telling = words_in(" ".join(exercise.telling_parameters))
        is_told = all(words[0] in telling for words in parameters)
        if not found.get(exercise.key, (None, False))[1]:
            found[exercise.key] = exercise, is_sure or is_told
    if described := described_by(ast.get_docstring(function) or ""):
        own = [word for words in parameters for word in words]
        for exercise in exercises():
            if says_more(described, (*exercise.vocabulary, *own)):
                found.pop(exercise.key, None)
            elif any(words <= described for words in exercise.descriptions):
                # Everyday words, as in "the sum of the list", also describe much else.
                is_sure = exercise.key in found or says_more(described, own)
                found[exercise.key] = exercise, is_sure
    return iter(found.values())


def _suits(program: Program, function: ast.FunctionDef, sample: Sequence[object]) -> bool:
    """Whether nothing in the program says that the function takes other kinds of argument."""
    calls = calls_of(program.scopes, function)[:_MOST_CALLS_READ]
    for position, (parameter, value) in enumerate(zip(positional_parameters(function), sample, strict=False)):
        given = (call.args[position] for call in calls if position < len(call.args))
        kinds = {_kind_passed(program, each) for each in given} - {None} or {_kind_declared(parameter)} - {
            None
        }
        if kinds and kind_of(value) not in kinds:
            return False
    return True


def _kind_passed(program: Program, argument: ast.expr) -> str | None:
    node = only_value(program.scopes, argument) or argument
    with suppress(ValueError, TypeError, RecursionError):
        return kind_of(ast.literal_eval(node)) if ast.literal_eval(node) != [] else None
    return None


def _kind_declared(parameter: ast.arg) -> str | None:
    if parameter.annotation:
        outer = ast.unparse(parameter.annotation).partition("[")[0].lower()
        return _KINDS_BY_ANNOTATION.get(outer) or _KINDS_BY_WORD.get(outer)
    last = re.split("_|(?=[A-Z])", parameter.arg)[-1]
    # `words` is a list, where `word` is a text.
    return None if last.endswith("s") else _KINDS_BY_WORD.get("".join(words_in(last)))


def kind_of(value: object) -> str:
    match value:
        case int() | float():
            return "number"
        case str():
            return "text"
        case dict():
            return "dictionary"
        case list() | tuple():
            return "rows" if any(isinstance(item, list | tuple | dict) for item in value) else "list"
    return "other"


def with_helpers(program: Program, function: ast.FunctionDef) -> list[ast.FunctionDef]:
    """Return the function, and then the top-level functions that it uses, directly or not."""
    found, scopes = [function], program.scopes
    for each in found:
        used = (scopes.variable[node] for node in ast.walk(each) if node in scopes.variable)
        for variable in dict.fromkeys(used):
            if variable.scope is scopes.module:
                helpers = (node for node in variable.definitions[-1:] if isinstance(node, ast.FunctionDef))
                found += [helper for helper in helpers if helper not in found]
    return found


def can_be_judged(function: ast.FunctionDef) -> bool:
    """Whether the function is written, and answers from its arguments rather than from input or chance."""
    match [each for each in function.body if not isinstance(getattr(each, "value", None), ast.Constant)]:
        case [] | [ast.Pass() | ast.Raise() | ast.Return(None | ast.List([]) | ast.Dict([]))]:
            return False
    outside = ("input", "open", "randint", "random", "choice", "shuffle", "randrange")
    reaches_out = any(called(node) in outside for node in ast.walk(function) if isinstance(node, ast.Call))
    is_a_stub = not any(
        mentions(each, argument.arg) for each in function.body for argument in function.args.args
    )
    return not is_unwritten(function) and not reaches_out and not (is_a_stub and function.args.args)


def has_a_comment(program: Program, function: ast.FunctionDef) -> bool:
    """Whether a comment stands in the function or right above it, where it may describe a variant."""
    lines = program.document.lines[max(function.lineno - 2, 0) : function.end_lineno]
    return any(_COMMENT.search(line) for line in lines)
