"""The form that a reply must have."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from causeline.config.endpoint import LlmError
from causeline.core import Label

MOST_CLAIMS = 8
Form = TypeVar("Form", bound=BaseModel)


class Claim(BaseModel):
    label: str
    cause_line: int | None
    effect_line: int | None
    explanation: str
    exception: str | None = None
    """The traceback's last line as the LLM foresees it. The benchmark scores it; no student sees it."""


class Reply(BaseModel):
    errors: list[Claim]


def strict_object(**properties: object) -> dict[str, object]:
    """Return an object's schema. Strict servers want every key required, and simple ones follow no $ref."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


REPLY_SCHEMA = strict_object(
    errors={
        "type": "array",
        "maxItems": MOST_CLAIMS,
        "items": strict_object(
            label={"type": "string", "enum": [label.value for label in Label if label.is_error]},
            cause_line={"type": "integer"},
            effect_line={"type": "integer"},
            # Small models repeat themselves until they are stopped.
            explanation={"type": "string", "maxLength": 300},
            exception={"type": "string", "maxLength": 200},
        ),
    }
)


def read_reply(text: str, form: type[Form]) -> Form:
    """Parse the JSON in a reply. Without a schema, a model may think aloud, or add words and a fence."""
    answer = text.rpartition("</think>")[2] if text.lstrip().startswith("<think>") else text
    try:
        return form.model_validate_json(answer[answer.find("{") : answer.rfind("}") + 1])
    except ValidationError:
        raise LlmError("malformed") from None
