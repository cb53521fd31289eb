"""Plain data that every other package shares: documents, labels, mistakes, candidates and diagnoses."""

from causeline.core.cancel import Cancel, CancelledError, raise_if_cancelled
from causeline.core.diagnosis import (
    Conclusion,
    Diagnosis,
    Finding,
    RunStatus,
    RunSummary,
    Stage,
    TestResult,
    Verdict,
)
from causeline.core.document import Cell, Document, Part, Place, Span
from causeline.core.drawing import Drawing, Figure
from causeline.core.errors import DocumentError, UnavailableError
from causeline.core.levels import Depth, Language, LlmUse, RunLevel, lowest
from causeline.core.mistake import Certainty, Edit, Fact, Line, Mistake, Note, Term
from causeline.core.spelling import near_key, near_word
from causeline.core.taxonomy import Label
from causeline.core.words import Piece, Words, counted, printable
