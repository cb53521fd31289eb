"""What CodeRunner stores for an answer: the code itself, or JSON with a list for each field of a form."""

import json
from contextlib import suppress


def code_in(answer: str) -> str:
    """Return the answer's program, which the Scratchpad keeps as the first item of `answer_code`."""
    match _fields(answer):
        case {"answer_code": [str(code), *_]}:
            # JSON can spell half a surrogate pair, which no file can hold.
            return code.replace("\r\n", "\n").encode(errors="replace").decode()
    return answer


def is_form(answer: str) -> bool:
    """Whether the answer is made of other fields than a program, as a table's or a graph's is."""
    return bool(_fields(answer)) and code_in(answer) == answer


def _fields(answer: str) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(answer), dict):
            return fields
    return {}
