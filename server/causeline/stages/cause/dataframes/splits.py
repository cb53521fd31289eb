"""The parts of a train and test split, received in the wrong order, or paired up wrongly later."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from causeline.core import Label, Line, Mistake
from causeline.source.program import Program
from causeline.source.queries import called
from causeline.source.scopes import Scopes
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import replacing
from causeline.stages.cause.dataframes.hypothesis import Hypothesis, hypothesis, said
from causeline.stages.cause.dataframes.provenance import operands_of
from causeline.stages.cause.dataframes.values import option, words_in

_PAIRING = ("fit", "score", "confusion_matrix", "classification_report", "roc_curve")
_ROW_BY_ROW = ("predict", "predict_proba", "transform", "fit_transform")


def hypotheses(context: CrashContext) -> Iterator[Hypothesis]:
    for event in context.trace.upstream(*operands_of(context)):
        match context.scopes.parent.get(event.node):
            case ast.Assign([ast.Tuple(targets) as received]) if called(event.node) == "train_test_split":
                names = [context.code(each) for each in targets]
                if (meant := _in_order(names)) and meant != names:
                    facts = {"names": ", ".join(names), "meant": ", ".join(meant), "said": said(context)}
                    fixed = ast.Tuple([ast.Name(name) for name in meant], ast.Store())
                    mistake = context.blame("split-order", received, **facts)
                    yield hypothesis(mistake, repairs=[replacing(received, fixed)], needs_proof=True)


def _in_order(names: list[str]) -> list[str] | None:
    """Return the names as a split orders them, each training part first, if they tell which is which."""
    training = [name for name in names if "train" in words_in(name)]
    others = [name for name in names if name not in training]
    if len(training) != len(others):
        return None
    return [name for pair in zip(training, others, strict=True) for name in pair]


@dataclass(frozen=True)
class _Part:
    """One part of a split. `doubtful` is a prediction for the training rows whose name doesn't say so."""

    split: ast.Call
    is_training: bool
    doubtful: ast.Assign | None = None


def mixed_parts(program: Program) -> Iterator[Mistake]:
    """Yield each call that pairs training data with test data. This reads code that no run got to."""
    scopes = program.scopes
    for call in program.nodes(ast.Call):
        if called(call) not in _PAIRING and not called(call).endswith(("_score", "_error")):
            continue
        parts = {each: part for each in call.args if (part := _part_of(scopes, each))}
        training = [each for each, part in parts.items() if part.is_training]
        testing = [each for each, part in parts.items() if not part.is_training]
        if len(training) == len(testing) == 1 and parts[training[0]].split is parts[testing[0]].split:
            part, names = parts[training[0]], {"training": training[0], "testing": testing[0]}
            facts = {"split_line": Line(part.split.lineno)} | {key: program.code(names[key]) for key in names}
            yield program.mistake("split-parts-mixed", Label.VALUE_ERROR, call, part.doubtful, **facts)


def _part_of(scopes: Scopes, node: ast.expr) -> _Part | None:
    match node:
        case ast.Call(ast.Attribute(), [given]) if called(node) in _ROW_BY_ROW:
            return _part_of(scopes, given)
        case ast.Attribute(owner, "values") | ast.Subscript(owner, ast.List() | ast.Name()):
            return _part_of(scopes, owner)
    if not (binding := _binding_of(scopes, node)):
        return None
    match scopes.statement_of(binding):
        case ast.Assign([ast.Tuple(targets)], ast.Call() as split) if binding in targets:
            is_training = [*targets].index(binding) % 2 == 0
            return _Part(split, is_training) if _is_uneven(split) else None
        case ast.Assign([ast.Name(name)], value) as statement:
            part = _part_of(scopes, value)
            is_doubtful = called(value).startswith("predict") and "train" not in words_in(name)
            return replace(part, doubtful=statement) if part and is_doubtful else part
    return None


def _binding_of(scopes: Scopes, read: ast.expr) -> ast.AST | None:
    """Return the binding that gave a name its value, if it does so on every path to this read."""
    variable, line = scopes.variable.get(read), getattr(scopes.statement_of(read), "lineno", 0)
    if not variable or variable.scope is not scopes.scope_of[read] or variable.is_set_from_inside:
        return None
    earlier = [each for each in variable.bindings if getattr(each, "lineno", line) < line]
    if not earlier:
        return None
    statement, around = scopes.statement_of(earlier[-1]), [read, *scopes.ancestors(read)]
    block = getattr(scopes.parent[statement], "body", ())
    is_on_the_way = statement in block and any(outer in block for outer in around)
    return earlier[-1] if is_on_the_way else None


def _is_uneven(call: ast.Call) -> bool:
    """Whether a call splits data into unequal parts. Mixing up two halves wouldn't stop the program."""
    sizes = [each.value for name in ("test_size", "train_size") if (each := option(call, name))]
    shares = [getattr(size, "value", None) for size in sizes]
    return called(call) == "train_test_split" and all(type(s) is float and s != 0.5 for s in shares)
