"""Findings that lie in one file, but were found by checking another, such as a module's importer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from causeline.core import Certainty, Document, Finding, Place, Span
from causeline.explain.places import Identity, moved, real_place
from causeline.lsp.folders import uri_key
from causeline.lsp.line_map import changed_lines
from causeline.lsp.view import View


@dataclass(frozen=True)
class Visitor:
    """A finding as its `host` file sees it: places in the checked file, the `origin`, now lie `inside`."""

    finding: Finding
    host: Document
    origin: Document
    origin_uri: str

    def in_text(self, text: Document) -> "Visitor | None":
        """Return it with its lines followed into the host's newer text. None once one of them was edited."""
        before, after = changed_lines(self.host.lines, text.lines)

        def is_edited(span: Span) -> bool:
            return not span.inside and span.line < before.stop and span.end_line >= before.start

        def followed(span: Span) -> Span:
            return span.shifted(after.stop - before.stop) if span.line >= before.stop else span

        if is_edited(self.finding.cause) or is_edited(self.finding.effect):
            return None
        return replace(self, finding=moved(self.finding, followed), host=text)


@dataclass
class Visitors:
    """Keeps what each open file's last run found in other files, so that no mark blinks between two runs."""

    _sent: dict[str, list[Visitor]] = field(default_factory=dict)

    def follow(self, view: View) -> set[Path]:
        """Take in a new answer, and return the real paths of the files whose visitors it changes."""
        if not view.has_failed and not (view.diagnosis and view.diagnosis.run):
            return set()
        return self._replace(view.uri, [each for found in view.findings for each in _visits(found, view)])

    def forget(self, uri: str) -> set[Path]:
        return self._replace(uri, [])

    def at(self, path: Path | None, own: View | None) -> list[Visitor]:
        """Return a file's visitors, one for each mistake. Those in `own`, its view if open, are left out."""
        found = [each for sent in self._sent.values() for each in sent if each.host.path == path]
        if not own:
            return _distinct(found, [])
        # An open file tells its own syntax errors, when the typing has paused.
        followed = (each.in_text(own.document) for each in found if not each.finding.label.is_compile_error)
        known = [(Identity.of(each, own.document), each) for each in own.findings]
        return _distinct(filter(None, followed), known)

    def _replace(self, uri: str, visitors: list[Visitor]) -> set[Path]:
        old = self._sent.pop(uri_key(uri), [])
        if visitors:
            self._sent[uri_key(uri)] = visitors
        return {each.host.path for each in (*old, *visitors) if each.host.path and old != visitors}


def _visits(finding: Finding, view: View) -> Iterable[Visitor]:
    ends = [span.inside for span in (finding.cause, finding.effect) if span.inside]
    for host, place in {each.document.path: each for each in reversed(ends)}.items():
        assert host and view.path
        origin = replace(view.document, path=view.path)
        yield Visitor(_seen_from(place, finding, origin), place.document, origin, view.uri)


def _seen_from(host: Place, finding: Finding, origin: Document) -> Finding:
    """Return a finding as one of the `host` place's file. That place leads to all those outside the file."""

    def turned(span: Span) -> Span:
        place = real_place(span, origin)
        return place.span if place.document.path == host.document.path else host.span.leading_to(place)

    return replace(moved(finding, turned), edits=())


def _distinct(visitors: Iterable[Visitor], known: Sequence[tuple[Identity, Finding]]) -> list[Visitor]:
    kept, seen = [], list(known)
    for visitor in sorted(visitors, key=lambda each: list(Certainty).index(each.finding.certainty)):
        identity, is_possible = Identity.of(visitor.finding, visitor.host), _is_possible(visitor.finding)
        if not any(other.matches(identity) and (is_possible or not _is_possible(by)) for other, by in seen):
            kept.append(visitor)
            seen.append((identity, visitor.finding))
    return kept


def _is_possible(finding: Finding) -> bool:
    return finding.certainty is Certainty.POSSIBLE
