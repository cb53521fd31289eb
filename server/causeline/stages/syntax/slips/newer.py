"""Code that is right in a newer Python."""

from collections.abc import Iterator
from dataclasses import replace

from causeline.stages.syntax.fragment import Fragment, Slip
from causeline.stages.syntax.slips.rewriting import Rewrite, rewritten_by

NEEDS_NEWER_PYTHON = "needs-newer-python"

_ADDED_IN = {
    (3, 10): (Rewrite(f"{NEEDS_NEWER_PYTHON}.match", r"^(?P<wrong>match) .+:$", "if", "match"),),
    (3, 11): (Rewrite(f"{NEEDS_NEWER_PYTHON}.groups", r"^except \*", "except", "except"),),
    (3, 12): (
        Rewrite(
            f"{NEEDS_NEWER_PYTHON}.generic", r"^class NAME (?P<wrong>\[ \**[A-Z]CODE?\]) [(:]", "", "class"
        ),
        Rewrite(f"{NEEDS_NEWER_PYTHON}.generic", r"\bdef NAME (?P<wrong>\[ \**NAME CODE?\]) \(", "", "def"),
        Rewrite(f"{NEEDS_NEWER_PYTHON}.alias", r"^type NAME (?:GROUP)?(?= = DOTTED(?! \())", "_", "type"),
    ),
    (3, 13): (
        Rewrite(
            f"{NEEDS_NEWER_PYTHON}.generic", r"\b(?:def|class) NAME (?P<wrong>\[ NAME = CODE\]) [(:]", ""
        ),
    ),
    (3, 14): (Rewrite(f"{NEEDS_NEWER_PYTHON}.template", r'(?<![\w."])(?i:t|rt|tr)(?=")', ""),),
    (3, 15): (Rewrite(f"{NEEDS_NEWER_PYTHON}.lazy", r"^(?P<wrong>lazy) (?:import|from)\b", "", "lazy"),),
}


def newer_syntax(fragment: Fragment, version: tuple[int, int] | None = None) -> Iterator[Slip]:
    """Yield slips for the features that Python gained after `version`, which is by default the fragment's."""
    version = version or fragment.python.version
    for added, rewrites in reversed(_ADDED_IN.items()):
        for slip in rewritten_by(rewrites if added > version else (), fragment):
            yield replace(slip, facts={**slip.facts, "needed": spelt(added), "version": spelt(version)})


def spelt(version: tuple[int, int]) -> str:
    return "{}.{}".format(*version)
