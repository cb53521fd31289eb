"""`Fault`: a crash inside a library that inference foresees."""

import ast
import builtins
from collections.abc import Hashable

from causeline.core import Fact

FROM_PANDAS_2 = range(2, 100)
BEFORE_PANDAS_3 = range(3)
Facts = dict[str, Fact | ast.AST]


class Fault(Exception):  # noqa: N818 - it is the program's error, not ours.
    """`exception` is the name of what the library would raise. `rule` and `variant` choose the words.

    A fact that is a node stands for its code.
    """

    def __init__(self, exception: str, rule: str, variant: str = "", /, **facts: Fact | ast.AST) -> None:
        super().__init__(rule)
        self.exception, self.rule, self.variant, self.facts = exception, rule, variant, facts
        self.cause: ast.AST | None = None
        self.step = ""
        """The term that tells what happened at the cause."""
        self.subject: Hashable = None
        """Faults with the same subject, such as one column, are one mistake."""
        self.pandas: range | None = None
        """The major versions of pandas that fail, unless all do."""

    def caused_by(self, node: ast.AST | None, step: str = "") -> "Fault":
        self.cause, self.step = node, step
        return self

    def about(self, subject: Hashable) -> "Fault":
        self.subject = subject
        return self

    def only_in(self, pandas: range | None) -> "Fault":
        self.pandas = pandas
        return self

    @property
    def kind(self) -> type:
        """The built-in class by which it can be caught. The libraries' own are all ValueErrors."""
        return getattr(builtins, self.exception, ValueError)
