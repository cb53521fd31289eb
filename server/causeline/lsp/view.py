"""What the student is shown of one version of a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from causeline.config.examples import Example
from causeline.config.settings.resolver import Resolved
from causeline.core import Conclusion, Depth, Diagnosis, Document, Finding, Label, Language, Words
from causeline.explain import render
from causeline.pipeline.context import Context, load_context
from causeline.sandbox.real_run import OwnRun
from causeline.source.project.layout import real_path


@dataclass(frozen=True)
class CellFile:
    """To an editor, each cell of a notebook is a file of its own."""

    uri: str
    version: int


@dataclass(frozen=True)
class Hint:
    """The depth that the student asked for. It holds for the `kinds` of mistake that were then on show."""

    depth: Depth
    kinds: frozenset[tuple[Label, str]]

    def is_for(self, finding: Finding) -> bool:
        return (finding.label, finding.rule) in self.kinds


@dataclass(frozen=True)
class View:
    """`diagnosis` is None while the findings are only an earlier text's, and when the analysis `has_failed`.

    `cell_files` are a notebook's Python cells, by number.
    """

    uri: str
    version: int
    document: Document
    resolved: Resolved
    findings: tuple[Finding, ...] = ()
    diagnosis: Diagnosis | None = None
    cell_files: Mapping[int, CellFile] = field(default_factory=dict)
    hint: Hint | None = None
    is_answered: bool = False
    has_failed: bool = False
    conclusion: Conclusion | None = None
    examples: tuple[Example, ...] = ()
    own_run: OwnRun | None = None

    @cached_property
    def path(self) -> Path | None:
        """The file's real path, by which a project knows it."""
        return self.document.path and real_path(self.document.path)

    @property
    def language(self) -> Language:
        return self.resolved.settings.language

    @property
    def depth(self) -> Depth | None:
        return self.hint.depth if self.hint else None

    @cached_property
    def context(self) -> Context:
        return self._unhinted.at_level(depth=self.depth)

    @cached_property
    def _unhinted(self) -> Context:
        context = load_context(self.document, self.resolved)
        return replace(context, examples=self.examples, own_run=self.own_run)

    def showing(self, conclusion: Conclusion) -> "View":
        """Return the view with a conclusion in words."""
        diagnosis = render(conclusion, self._unhinted.voice)
        if self.hint:
            pairs = zip(diagnosis.findings, render(conclusion, self.context.voice).findings, strict=True)
            findings = tuple(deep if self.hint.is_for(deep) else plain for plain, deep in pairs)
            diagnosis = replace(diagnosis, findings=findings)
        return replace(
            self, findings=diagnosis.findings, diagnosis=diagnosis, conclusion=conclusion, is_answered=True
        )

    @cached_property
    def next_hint(self) -> Hint | None:
        """The next hint that the course allows and that tells something new, if there is one."""
        depths, kinds = list(Depth), frozenset((each.label, each.rule) for each in self.findings)
        is_hinted = self.hint and kinds <= self.hint.kinds
        start = depths.index((self.context if is_hinted else self._unhinted).voice.depth)
        for depth in depths[start + 1 : depths.index(self.context.settings.depth_limit) + 1]:
            if self.conclusion and kinds and self._at(depth) != self.findings:
                return Hint(depth, kinds)
        return None

    def asked_for(self, finding: Finding) -> list[Words]:
        """Return the sentences of a finding that the last hint has added."""
        if not self.hint or not self.hint.is_for(finding) or finding not in self.findings:
            return []
        before = self._at(list(Depth)[max(list(Depth).index(self.context.voice.depth) - 1, 0)])
        told = before[self.findings.index(finding)].explanation.details
        return [words for words in finding.explanation.details if words not in told]

    def _at(self, depth: Depth) -> tuple[Finding, ...]:
        assert self.conclusion
        return render(self.conclusion, self.context.at_level(depth=depth).voice).findings
