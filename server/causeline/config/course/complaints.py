"""What is wrong in a TOML table, and how to mend it, for any pydantic model and any depth of tables."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from causeline.core import near_word

KeyPath = tuple[str | int, ...]
"""The keys, and the positions in lists, that lead to a value."""

REMEDIES = {
    "string_type": "must be text; put it in quotes",
    "bool_type": "must be true or false, without quotes",
    "int_type": "must be a whole number, without quotes",
    "float_type": "must be a number, without quotes or a unit",
    "finite_number": "must be an ordinary number",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "string_too_short": "is empty; write something between the quotes",
    "too_long": "has too many items; keep at most {max_length}",
}
_SAME_AS = {"bool_parsing": "bool_type", "float_parsing": "float_type", "path_type": "string_type"} | (
    dict.fromkeys(("int_parsing", "int_from_float"), "int_type")
)


class KeyedError(ValueError):
    """A table's validator blames one `key`. The message completes a sentence about that key."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


@dataclass(frozen=True)
class Complaint:
    path: KeyPath
    text: str


def complaints(error: ValidationError, model: type[BaseModel], data: object) -> list[Complaint]:
    """Return one complaint for each key at fault. `data` is what `model` refused."""
    found: dict[KeyPath, Complaint] = {}
    meant: set[KeyPath] = set()
    for problem in error.errors():
        path = _path(problem, data)
        found.setdefault(path, Complaint(path, f"{_subject(path, model)} {_remedy(problem, path, model)}"))
        if problem["type"] == "extra_forbidden" and (near := _near_key(path, model)):
            meant.add((*path[:-1], near))
    # A misspelt key is also a missing one, and a list of bad items is also too short.
    echoes = {path[:length] for path in found for length in range(len(path))}
    echoes |= {problem["loc"] for problem in error.errors() if problem["type"] == "missing"} & meant
    return [complaint for path, complaint in found.items() if path not in echoes]


def _path(problem: ErrorDetails, data: Any) -> KeyPath:
    """Return the path of the key at fault, without pydantic's own steps, such as the branch of a union."""
    path: list[str | int] = []
    for step in problem["loc"]:
        is_item = isinstance(data, list) and isinstance(step, int) and step < len(data)
        if is_item or (isinstance(data, dict) and step in data):
            path.append(step)
            data = data[step]
    if problem["type"] == "missing":
        path.append(problem["loc"][-1])
    cause = problem.get("ctx", {}).get("error")
    return (*path, cause.key) if isinstance(cause, KeyedError) else tuple(path)


def _subject(path: KeyPath, model: type[BaseModel]) -> str:
    """Return a path in words, such as "`returns` of test 2 of assignment 1"."""
    parts: list[str] = []
    for length, step in enumerate(path, 1):
        if isinstance(step, str):
            parts.append(f"`{step}`")
        elif isinstance(path[length - 2], str) and _table_at(path[:length], model):
            parts[-1] = f"{path[length - 2]} {step + 1}"
        else:
            parts.append(f"item {step + 1}")
    return " of ".join(reversed(parts)) or "the file"


def _remedy(problem: ErrorDetails, path: KeyPath, model: type[BaseModel]) -> str:
    kind, facts = _SAME_AS.get(problem["type"], problem["type"]), problem.get("ctx", {})
    heading = ".".join(step for step in path if isinstance(step, str))
    field = _keys(_table_at(path[:-1], model)).get(str(path[-1])) if path else None
    example = f"{path[-1]} = {json.dumps(field.examples[0])}" if field and field.examples else ""
    match kind:
        case "extra_forbidden":
            return f"is not a known key; {_instead(path, model)}"
        case "missing":
            return f"is missing; add {f'a line such as {example}' if example else 'it'}"
        case "too_short":
            least = facts["min_length"]
            such = f", as in {example}" if example else ""
            return f"{'is empty' if least == 1 else 'is too short'}; list at least {least}{such}"
        case "tuple_type" | "list_type" | "set_type" | "frozen_set_type":
            form = f"[[{heading}]]" if _table_at(path, model) else example or "items in square brackets"
            return f"must be a list; write it as {form}"
        case "model_type" | "dict_type":
            form = f"[[{heading}]]" if path and isinstance(path[-1], int) else f"[{heading}]"
            return f"must be a table; start it with the heading {form}"
        case "enum" | "literal_error":
            return "must be " + str(facts["expected"]).replace("'", '"')
        case _ if kind in REMEDIES:
            return REMEDIES[kind].format_map({name: f"{fact:g}" for name, fact in _numbers(facts)})
    return own_words(problem).replace("Input should", "must").rstrip(".")


def own_words(problem: ErrorDetails) -> str:
    """Return the message of one of our validators, without pydantic's prefix."""
    return problem["msg"].removeprefix("Value error, ")


def _numbers(facts: dict[str, Any]) -> Iterator[tuple[str, float]]:
    return ((name, fact) for name, fact in facts.items() if isinstance(fact, int | float))


def _instead(path: KeyPath, model: type[BaseModel]) -> str:
    if near := _near_key(path, model):
        return f"write `{near}`"
    # The commonest slip in TOML: a key written below a heading belongs to that heading's table.
    if homes := [home for home, table in _tables(model) if path[-1] in _keys(table)]:
        place = f"under the heading {homes[-1]}" if homes[-1] else "at the top, above the first heading"
        return f"it belongs {place}"
    return f"the keys there are {', '.join(_keys(_table_at(path[:-1], model)))}"


def _near_key(path: KeyPath, model: type[BaseModel]) -> str | None:
    return near_word(str(path[-1]), _keys(_table_at(path[:-1], model)))


def _keys(table: type[BaseModel] | None) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in table.model_fields.items()} if table else {}


def _model_in(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _table_at(path: KeyPath, model: type[BaseModel]) -> type[BaseModel] | None:
    table: type[BaseModel] | None = model
    is_name_next = False
    for step in path:
        if is_name_next or isinstance(step, int):
            is_name_next = False
            continue
        field = (table.model_fields | _keys(table)).get(step) if table else None
        table = _model_in(field.annotation) if field else None
        is_name_next = bool(field and get_args(field.annotation)[:1] == (str,))  # tables by name
    return table


def _tables(
    model: type[BaseModel], keys: Sequence[str] = (), heading: str = ""
) -> Iterator[tuple[str, type[BaseModel]]]:
    """Yield each table with its heading, outermost first."""
    yield heading, model
    for key, field in _keys(model).items():
        if (inner := _model_in(field.annotation)) and key not in keys:
            name = ".".join((*keys, key))
            yield from _tables(
                inner, (*keys, key), f"[[{name}]]" if ... in get_args(field.annotation) else f"[{name}]"
            )
