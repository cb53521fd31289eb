"""The course file's JSON Schema, made from the models and the docstrings of their fields."""

import ast
import inspect
import json
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from causeline.config.course.constructs import CONSTRUCTS
from causeline.config.course.policy import rule_names, rules_that_can_be_off
from causeline.config.course.schema import FORMAT_VERSION, Course

SCHEMA_FILE = "causeline.schema.json"


class _ForToml(GenerateJsonSchema):
    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        """Leave null out of the schema: TOML has none, and such a key is just omitted."""
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        table, model = super().model_schema(schema), schema["cls"]
        docstrings = _docstrings(model)
        for name, field in model.model_fields.items():
            if name in docstrings and (key := table["properties"].get(field.alias or name)) is not None:
                key.setdefault("description", docstrings[name])
        return table


def _docstrings(model: type[BaseModel]) -> dict[str, str]:
    """Return the docstrings of a model's fields. pydantic's own way would read the source at every start."""
    found = {}
    for each in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        [definition] = ast.parse(inspect.getsource(each)).body
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    found[name] = " ".join(text.split())
    return found


def _inlined(node: Any, definitions: dict[str, Any]) -> Any:
    """Return a schema with its references written out, as editors drop a description beside a reference."""
    if isinstance(node, list):
        return [_inlined(each, definitions) for each in node]
    if not isinstance(node, dict):
        return node
    if len(node.get("allOf", ())) == 1:
        node = node["allOf"][0] | {key: value for key, value in node.items() if key != "allOf"}
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    return {
        key: _inlined(value, definitions)
        for key, value in sorted(node.items())
        if key != "$ref" and value is not None and not (key == "title" and isinstance(value, str))
    }


@cache
def course_schema() -> dict[str, Any]:
    made = Course.model_json_schema(schema_generator=_ForToml)
    schema = _inlined(made, made.pop("$defs"))
    top = schema["properties"]
    assignment = top["assignment"]["items"]["properties"]
    top["version"]["enum"] = [FORMAT_VERSION]
    top["rules_off"]["items"] = {"enum": rules_that_can_be_off()}
    for table in (top, assignment):
        table["hints"]["properties"] = {rule: {"type": "string"} for rule in rule_names()}
    for key in ("require", "forbid"):
        assignment[key]["items"] = {"anyOf": [{"enum": list(CONSTRUCTS)}, {"type": "string"}]}
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "causeline.toml", **schema}


def schema_text() -> str:
    return json.dumps(course_schema(), indent=2, ensure_ascii=False) + "\n"
