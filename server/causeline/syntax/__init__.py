"""The syntax stage."""

import ast

from causeline.document import Document
from causeline.mistake import Certainty, Mistake
from causeline.parsed import Parsed
from causeline.taxonomy import Label


def parse(document: Document) -> Parsed:
    try:
        compile(document.source, "<student>", "exec", dont_inherit=True)
    except SyntaxError as error:
        span = document.line_span(error.lineno or 1)
        mistake = Mistake(
            rule="invalid-syntax",
            label=Label.of_exception(type(error).__name__),
            certainty=Certainty.PROVEN,
            cause=span,
            effect=span,
            exception=f"{type(error).__name__}: {error.msg}",
        )
        return Parsed(mistakes=(mistake,), repaired=Document(""), tree=ast.parse(""))
    return Parsed(mistakes=(), repaired=document, tree=ast.parse(document.source))
