"""What the terminal and the editor say of a second opinion in the same way."""

from collections.abc import Iterator

from causeline.config.endpoint import Endpoint
from causeline.core import Document, Language, Note, Span, Words
from causeline.explain import say
from causeline.explain.catalogue import phrase
from causeline.llm.checking import Suggestion
from causeline.llm.escalation import SecondOpinion
from causeline.llm.store import Store


def consent_question(endpoint: Endpoint, language: Language) -> str:
    return phrase("llm.consent", language, host=endpoint.host, model=endpoint.model)


def allowance(endpoint: Endpoint, store: Store, language: Language) -> str:
    return phrase("llm.left", language, left=store.left_today(endpoint), limit=endpoint.daily_limit)


def title(suggestion: Suggestion, document: Document, language: Language) -> str:
    def place(span: Span) -> str:
        cell, line = document.line_in_cell(span.line)
        return phrase("llm.cell-line" if cell else "llm.line", language, cell=cell or 0, line=line)

    key = "llm.title" if suggestion.cause == suggestion.effect else "llm.title-with-cause"
    return phrase(
        key, language, label=suggestion.label, effect=place(suggestion.effect), cause=place(suggestion.cause)
    )


def explanation(suggestion: Suggestion, language: Language) -> Words:
    return suggestion.words or say(Note(f"meaning.{suggestion.label}"), language)


def remarks(opinion: SecondOpinion, language: Language) -> Iterator[str]:
    yield phrase("llm.written-by", language, model=opinion.model)
    if not opinion.suggestions:
        yield phrase("llm.nothing", language)
    if opinion.dropped:
        yield phrase("llm.dropped", language, count=opinion.dropped)
    if opinion.is_cached:
        yield phrase("llm.cached", language)
