"""Lines that are meant for a terminal or a notebook."""

import re
from collections.abc import Iterator

from causeline.source.patches import Patch
from causeline.stages.syntax.fragment import Fragment, Slip

_COMMAND = r"""(?P<command>
    (?:pip|pipx|conda|uv|poetry|brew|apt|apt-get|npm|pip3[.\d]*)(?=\s+(?:-|(?:un)?install|list|show|freeze
        |add|run|create|activate|update|upgrade)\b|\s+--?\w)
  | (?:python[.\d]*|py|python\.exe|ipython|idle)(?=\s+(?:--?\w|\S.*\.pyw?\b|pip\b))
  | git(?=\s+(?:add|commit|push|pull|clone|init|status|checkout|log|diff)\b)
  | (?:cd|ls|mkdir|rm|nano|vim|pytest|mypy)(?=(?:\s+-+\w+)*\s+[^\s=(]+\s*$)
  | (?:cat|touch|code|source|black|dir)(?=\s+[\w-]*[./\\][^\s=(]*\s*$)
  | cd(?=\.\.|\s+["'~/])
  | (?:sudo|chmod|jupyter|streamlit|flask|django-admin)(?=\s+[-+\w])
  | \.[/\\][\w./\\-]+
)"""
# A terminal's own prompt is often copied with the command.
_PROMPT = r"(?:\(\w+\)\s*)?(?:(?:PS\s)?[A-Z]:\\[^>\n]*>|[\w.-]+@[^$%\n]*[$%]|[$%>](?=\s))\s*"
_FORMS = {
    "": re.compile(rf"(?:{_PROMPT})?{_COMMAND}", re.VERBOSE),
    "prompt": re.compile(rf"(?![%>])(?P<command>{_PROMPT})(?:[\w.]|$)(?!.*=)"),
    "notebook": re.compile(
        r"(?P<command>%%?[a-z]{2,}|!(?:pip|python|conda|ls|cd|wget|curl|git|apt|mkdir))\b"
    ),
    "notebook-prompt": re.compile(r"(?P<command>(?:In\s|Out)\[[\d ]*\]:)"),
}


def command(fragment: Fragment) -> Iterator[Slip]:
    for variant, form in _FORMS.items():
        if (match := form.match(fragment.text)) and match["command"] not in fragment.known_names:
            end, facts = fragment.last.end, {"command": match["command"].strip()}
            patches = [Patch(0, len(fragment.text), "_")]
            yield Slip("terminal-command", 0, end, patches, variant, facts, is_guess=True, group="command")
