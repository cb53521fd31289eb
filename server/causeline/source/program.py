"""What a rule gets to look at, and how it reports."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from causeline.core.document import Document
from causeline.core.mistake import Certainty, Fact, Mistake
from causeline.core.taxonomy import Label
from causeline.source.inference import Flow
from causeline.source.inference.visits import Visit
from causeline.source.queries import is_exit
from causeline.source.scopes import Scopes

Node = TypeVar("Node", bound=ast.AST)


@dataclass(frozen=True)
class Program:
    document: Document
    flow: Flow

    @property
    def scopes(self) -> Scopes:
        return self.flow.scopes

    def nodes(self, *kinds: type[Node]) -> Iterator[Node]:
        for kind in kinds:
            yield from (node for node in self._nodes_by_kind.get(kind, ()) if isinstance(node, kind))

    def failures(self, kind: type[Exception]) -> Iterator[Visit]:
        """The operations that would raise that exception, each once."""
        return (visit for visit in self._failures if isinstance(visit.error, kind))

    def code(self, node: ast.AST) -> str:
        return self.document.code(node)

    def crash(
        self, rule: str, visit: Visit, cause: ast.AST | None = None, variant: str = "", /, **facts: Fact
    ) -> Mistake:
        mistake = self.mistake(rule, visit.label, visit.node, cause, variant, **facts)
        if visit.label is Label.OTHER_ERROR:
            mistake = replace(mistake, facts={**mistake.facts, "exception": type(visit.error).__name__})
        return replace(mistake, calls=tuple(map(self.document.node_span, visit.context.calls)))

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
        return Mistake(
            rule=rule,
            label=label,
            certainty=Certainty.LIKELY,
            cause=self.document.node_span(cause or node),
            effect=self.document.node_span(node),
            variant=variant,
            facts={"code": self.code(node), **facts},
        )

    @cached_property
    def has_way_out(self) -> bool:
        """Whether it raises or exits anywhere."""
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

    @cached_property
    def _failures(self) -> list[Visit]:
        """One that also succeeds may be guarded by a test that we can't follow, so it doesn't count."""
        succeeding = {(visit.node, visit.action) for visit in self.flow.visits if not visit.error}
        failures: dict[ast.AST, Visit] = {}
        for visit in self.flow.visits:
            is_doubtful = visit.context.is_conditional and (visit.node, visit.action) in succeeding
            if visit.error and not visit.is_caught and not is_doubtful:
                failures.setdefault(visit.node, visit)
        return list(failures.values())
