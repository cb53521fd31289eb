"""Reads what a CodeRunner template runs around the student's code, where that needs no Twig engine."""

import ast
import re
from dataclasses import dataclass

from causeline.source.compiler import tree_of

# This replaces the built-in. A prelude that defined the name would keep the rules from knowing input().
ECHOING_INPUT = """\
# As in CodeRunner, what is typed shows in the output.
def _echoing_input(prompt="", _read=input):
    line = _read(prompt)
    print(line)
    return line
__import__("builtins").input = _echoing_input
"""
SOURCE_NAME = "__student_answer__"

_TWIG = re.compile(r"\{[{%]")
_TWIG_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
_ANSWER = re.compile(r"^\{\{\s*STUDENT_ANSWER\s*\}\}[ \t]*$", re.MULTILINE)
_SLOT = re.compile(r"\{\{\s*TEST\.(testcode|extra)\s*\}\}(?:;(?=[ \t]*$))?", re.MULTILINE)
_STAND_IN = "__slot__"
# What the built-in templates need to run all of a question's tests in one go.
_MACHINERY = re.compile(
    rf"""^{SOURCE_NAME}\s*=.*$
    | ^SEPARATOR\s*=.*$
    | \{{%\s*if\ not\ loop\.last\s*%\}}\s*print\(SEPARATOR\)\s*\{{%\s*endif\s*%\}}
    | \{{%\s*(for\ TEST\ in\ TESTCASES|endfor)\s*%\}}""",
    re.MULTILINE | re.VERBOSE,
)
_STOCK_ECHO = re.compile(
    r"""\b(?P<saved>\w+)\ *=\ *input\s+def\ input\((?P<prompt>\w+)\ *=\ *(''|"")\):\s+
    (?P<line>\w+)\ *=\ *(?P=saved)\((?P=prompt)\)\s+print\((?P=line)\)\s+return\ (?P=line)\b""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Template:
    """The code that runs around the student's. `after` has a slot for each part of a test that it runs."""

    before: str = ""
    after: str = "{{ TEST.testcode }}"
    echoes_input: bool = False
    is_combinator: bool = True
    """Whether it runs all the tests in one process, as long as none of them has input."""

    @property
    def prelude(self) -> str:
        return (ECHOING_INPUT if self.echoes_input else "") + (f"{self.before}\n" if self.before else "")

    @property
    def has_private_code(self) -> bool:
        """Whether it runs more than imports that students never see in Moodle."""
        own = ast.parse(f"{self.before}\n{_SLOT.sub(_STAND_IN, self.after)}").body
        is_harmless = all(
            isinstance(e, ast.Import | ast.ImportFrom) or ast.unparse(e) == _STAND_IN for e in own
        )
        return not is_harmless or "extra" in _SLOT.findall(self.after)

    def test_code(self, code: str, extra: str) -> str:
        parts = {"testcode": code.rstrip(), "extra": extra.rstrip()}
        return _SLOT.sub(lambda slot: parts[slot[1]], self.after).strip("\n")


BUILT_IN = {"python3": Template(), "python3_w_input": Template(echoes_input=True)}


def has_twig(text: str) -> bool:
    return bool(_TWIG.search(text))


def read_template(text: str) -> Template | None:
    """Parse a template, or return None unless it is plain Python around the student's code and the test's."""
    is_combinator = "TESTCASES" in text
    text, echoes = _STOCK_ECHO.subn("", _MACHINERY.sub("", _TWIG_COMMENT.sub("", text)))
    parts = _ANSWER.split(text)
    if len(parts) != 2:
        return None
    before, after = (part.strip("\n").rstrip() for part in parts)
    is_plain = _is_plain_python(before) and _is_plain_python(_SLOT.sub(_STAND_IN, after))
    return Template(before, after, bool(echoes), is_combinator) if is_plain else None


def _is_plain_python(code: str) -> bool:
    if not (tree := tree_of(code)):
        return False
    # A slot inside a text would need Twig's escaping.
    slots = sum(isinstance(node, ast.Name) and node.id == _STAND_IN for node in ast.walk(tree))
    return not has_twig(code) and SOURCE_NAME not in code and slots == code.count(_STAND_IN)
