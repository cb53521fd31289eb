"""`Program`: a student's text with its tree, scopes and inferred values. Every stage works on this one."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import TypeVar, cast
from weakref import WeakValueDictionary

from causeline.core import Certainty, Document, Fact, Label, Mistake, Part
from causeline.source.external_names import ExternalNames, find_external_names
from causeline.source.inference import FindDisk, Flow, follow
from causeline.source.inference.visits import Visit
from causeline.source.liveness import Liveness
from causeline.source.patches import Mutation, Patch
from causeline.source.python import OUR_PYTHON, Python
from causeline.source.queries import is_exit
from causeline.source.scopes import Scopes

Node = TypeVar("Node", bound=ast.AST)
Placed = ast.stmt | ast.expr
_Patchable = Placed | ast.arg

_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.ListComp)
# Weak, so that a text is parsed once for all the stages of an analysis, and forgotten with it.
_scopes_by_text: WeakValueDictionary[tuple[str, tuple[Part, ...]], Scopes] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Program:
    """Code that parses. Programs with the same text share one tree, so nothing may change a node."""

    document: Document
    scopes: Scopes
    given_names: frozenset[str] = frozenset()
    """Names that are defined before the program starts. "*" among them stands for any name."""
    lost_names: frozenset[str] = frozenset()
    """Names in code that a syntax repair had to drop, which may have given them values."""
    observed: Sequence[Visit] | None = None
    """Operations that a real run did. If given, the rules see these instead of inferred ones."""
    find_disk: FindDisk | None = None
    """Gives the files that the program would find, once inference meets a table that is read from one."""
    python: Python = OUR_PYTHON
    """The Python that is to run it."""

    @classmethod
    def of(cls, document: Document | str, python: Python = OUR_PYTHON) -> "Program | None":
        """Return the program for a document or a text, or None if it can't be parsed.

        A text that is still in use is not parsed again, so it is found even if only its own Python reads it.
        """
        document = Document(document) if isinstance(document, str) else document
        scopes = _scopes_by_text.get(key := (document.source, document.parts))
        if not scopes and (tree := python.tree_of(document.source)):
            scopes = _scopes_by_text[key] = Scopes(tree, document.parts)
        return cls(document, scopes, python=python) if scopes else None

    @classmethod
    def of_valid(cls, source: str) -> "Program":
        """Return the program for a text that is known to parse. Raises SyntaxError if it doesn't."""
        return cls.of(source) or cls(Document(source), Scopes(ast.parse(source)))

    @classmethod
    def blank(cls, document: Document) -> "Program":
        """Return a program with the document's path and number of lines, and no code."""
        return cls(replace(document, text="\n" * (len(document.lines) - 1)), Scopes(ast.Module([], [])))

    @property
    def source(self) -> str:
        return self.document.source

    @property
    def tree(self) -> ast.Module:
        return self.scopes.tree

    @property
    def parent(self) -> Mapping[ast.AST, ast.AST]:
        return self.scopes.parent

    @cached_property
    def external(self) -> ExternalNames:
        return find_external_names(self.scopes, self.given_names, self.lost_names, self.python)

    @cached_property
    def flow(self) -> Flow:
        if self.observed is not None:
            return Flow(self.scopes, self.external, self.observed)
        return follow(self.scopes, self.external, self.find_disk)

    @cached_property
    def liveness(self) -> Liveness:
        return Liveness(self.scopes)

    # Finding nodes

    def nodes(self, *kinds: type[Node]) -> Iterator[Node]:
        """Yield the nodes of exactly these classes, class by class, each in the order of the text."""
        for kind in kinds:
            yield from cast("Sequence[Node]", self._nodes_by_kind.get(kind, ()))

    def statements(self) -> Iterator[ast.stmt]:
        return (node for node in self.scopes.placed if isinstance(node, ast.stmt))

    @cached_property
    def nodes_on(self) -> Mapping[int, list[Placed]]:
        """The statements and expressions that start on each line."""
        by_line: dict[int, list[Placed]] = {}
        for node in self.scopes.placed:
            by_line.setdefault(node.lineno, []).append(node)
        return by_line

    def failures(self, kind: type[Exception]) -> Iterator[Visit]:
        """Yield the operations that would raise that exception, each once."""
        return (visit for visit in self.flow.failures if isinstance(visit.error, kind))

    @cached_property
    def has_way_out(self) -> bool:
        """Whether the program raises or exits anywhere."""
        return any(isinstance(node, ast.Raise) or is_exit(node) for node in self.scopes.nodes())

    @cached_property
    def name_counts(self) -> Counter[str]:
        return Counter(node.id for node in self.nodes(ast.Name))

    @cached_property
    def _nodes_by_kind(self) -> Mapping[type, list[ast.AST]]:
        grouped: dict[type, list[ast.AST]] = defaultdict(list)
        for node in self.scopes.nodes():
            grouped[type(node)].append(node)
        return grouped

    # Reporting a mistake

    def code(self, node: ast.AST) -> str:
        """Return the student's own text for a node on one line, to quote in a message."""
        return self.document.code(node)

    def mistake(
        self,
        rule: str,
        label: Label,
        node: ast.AST,
        cause: ast.AST | None = None,
        variant: str = "",
        /,
        **facts: Fact,
    ) -> Mistake:
        """Return a likely mistake that shows at `node`, which is also its cause unless another is given."""
        return Mistake(
            rule=rule,
            label=label,
            certainty=Certainty.LIKELY,
            cause=self.document.node_span(cause or node),
            effect=self.document.node_span(node),
            variant=variant,
            facts={"code": self.code(node), **facts},
        )

    def crash(
        self, rule: str, visit: Visit, cause: ast.AST | None = None, variant: str = "", /, **facts: Fact
    ) -> Mistake:
        """Return the mistake for one of the `failures`, with the calls that lead to it."""
        mistake = self.mistake(rule, visit.label, visit.node, cause, variant, **facts)
        if visit.label is Label.OTHER_ERROR:
            mistake = replace(mistake, facts={**mistake.facts, "exception": type(visit.error).__name__})
        return replace(mistake, calls=tuple(map(self.document.node_span, visit.context.calls)))

    # Changing the text. Positions are offsets into `source`.

    def start(self, node: _Patchable) -> int:
        return self.offset(node.lineno, node.col_offset)

    def end(self, node: _Patchable) -> int:
        return self.offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def offset(self, line: int, byte: int) -> int:
        return self.line_start(line) + self.document.byte_span(line, byte, line, byte).column

    def line_start(self, line: int) -> int:
        return self._line_starts[line - 1]

    def indentation(self, line: int) -> str:
        text = self.document.lines[line - 1]
        return text[: len(text) - len(text.lstrip())]

    def text(self, node: _Patchable) -> str:
        return self.source[self.start(node) : self.end(node)]

    def operand(self, node: ast.expr) -> str:
        """Return an expression's text, in brackets unless it holds together beside any operator."""
        return self.text(node) if isinstance(node, _ATOMS) else f"({self.text(node)})"

    def patch(self, node: _Patchable, text: str) -> Patch:
        return Patch(self.start(node), self.end(node), text)

    def replace(self, kind: str, node: Placed, text: str, share: float = 1.0) -> Mutation:
        return Mutation(kind, node.lineno, (self.patch(node, text),), share)

    def swap(self, kind: str, first: ast.expr, second: ast.expr) -> Mutation:
        patches = self.patch(first, self.text(second)), self.patch(second, self.text(first))
        return Mutation(kind, first.lineno, patches)

    def between(self, kind: str, left: ast.expr, right: ast.expr, old: str, new: str) -> Iterator[Mutation]:
        """Yield the mutation that replaces an operator, which has no position of its own in the tree."""
        start = self.source.find(old, self.end(left), self.start(right))
        if start >= 0:
            line = self.source.count("\n", 0, start) + 1
            yield Mutation(kind, line, (Patch(start, start + len(old), new),))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.document.lines)]
