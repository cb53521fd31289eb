"""scikit-learn's splits and models, and the functions of any library that pair two values row by row."""

import ast
import math
import re
from dataclasses import dataclass, field, replace

from causeline.core import Line
from causeline.source.inference.faults import Facts, Fault
from causeline.source.inference.libraries import arrays, columns
from causeline.source.inference.libraries.arguments import Call, NotUnderstoodError
from causeline.source.inference.libraries.data import (
    Cells,
    Data,
    Form,
    Items,
    Kind,
    Length,
    Thing,
    data_of,
    items_of,
)
from causeline.source.inference.libraries.knowledge import matches, section
from causeline.source.inference.values import NUMBER_KINDS, Detail, Value
from causeline.source.scopes import Scopes

MODEL_METHODS = ("fit", "predict", "predict_proba", "score", "transform", "fit_transform", "fit_predict")
_USUAL_TEST_SHARE = 0.25
# With so many, both parts of a split have some.
_MANY_GAPS = 20


def split(scopes: Scopes, call: Call) -> Items:
    if call.values[1:]:
        check_pair(scopes, call, "first:0", "second:1")
    if data_of(call.get("random_state")):
        raise Fault("InvalidParameterError", "data-as-seed", argument=call.keyword("random_state"))
    whole = next(filter(None, map(arrays.length_of, call.values)), Length())
    try:
        lengths = _lengths(call, whole)
    except NotUnderstoodError:
        lengths = [Length(), Length()]
    parts = []
    for value in call.values:
        data = data_of(value) or Data(Form.OTHER, call.node)
        for length, is_training in zip(lengths, (True, False), strict=True):
            part = data.filtered(call.node, replace(length, split=call.node, is_training=is_training))
            if is_training:
                part.cells = _most_of(data.cells)
                part.columns = data.columns and {name: _most_of(each) for name, each in data.columns.items()}
            parts.append(Value(data=part))
    return Items(parts)


def _most_of(cells: Cells) -> Cells:
    texts = cells.texts if cells.kind is Kind.TEXT else ()
    return Cells(cells.kind, texts, int(cells.gaps >= _MANY_GAPS))


def _lengths(call: Call, whole: Length) -> list[Length]:
    train, test = call.option("train_size"), call.option("test_size")
    if train is None and test is None:
        test = _USUAL_TEST_SHARE
    if not all(each is None or (type(each) is float and 0 < each < 1) for each in (train, test)):
        if type(test) is int and train is None and whole.count and 0 < test < whole.count:
            return [Length(whole.count - test), Length(test)]
        raise NotUnderstoodError
    counts: list[int | None] = [None, None]
    if (total := whole.count) is not None:
        first = total - math.ceil(test * total) if train is None else math.floor(train * total)
        counts = [first, total - first if test is None else math.ceil(test * total)]
    shares = (1 - test if train is None else train, 1 - train if test is None else test)
    return [
        Length(count, whole.whole, whole.share * share) for count, share in zip(counts, shares, strict=True)
    ]


def check_pairing(scopes: Scopes, call: Call, path: str) -> None:
    for pattern, parameters in section("pairs").items():
        if re.fullmatch(pattern, path) and not {"axis", "data"} & call.keywords.keys():
            first, second = parameters.split()
            if not path.startswith("sklearn"):
                shapes = [arrays.shape_of(call.need(each)) for each in (first, second)]
                # Others stretch a single value, or flatten their arguments.
                if not all(shape and len(shape) == 1 and shape[0].count != 1 for shape in shapes):
                    return
            check_pair(scopes, call, first, second)


def check_pair(scopes: Scopes, call: Call, first: str, second: str) -> None:
    """Raise a Fault if two arguments have different lengths."""
    values = call.get(first), call.get(second)
    one, other = (value and arrays.length_of(value) for value in values)
    if not one or not other or not one.differs_from(other):
        return
    nodes = call.written(first), call.written(second)
    for made in filter(None, (one.split, other.split)):
        if fault := _wrong_order(scopes, made):
            raise fault
    if not (one.split and other.split) or one.is_training == other.is_training:
        raise columns.length_fault(*nodes, one, other)
    at = 0 if one.is_training else 1
    facts = {"training": nodes[at], "testing": nodes[1 - at]}
    fault = Fault("ValueError", "split-parts-mixed", **facts, split_line=Line(one.split.lineno))
    # Predictions for the training rows are most often a slip, unless their name says that they are meant.
    training = data_of(values[at])
    if training and training.prediction and "train" not in ast.unparse(nodes[at]).lower():
        fault.caused_by(training.prediction).about(training.prediction)
    raise fault


def _wrong_order(scopes: Scopes, made: ast.Call) -> Fault | None:
    """Return the fault of storing a split's parts under names that say otherwise."""
    match scopes.parent[made]:
        case ast.Assign([ast.Tuple(targets) as received]):
            names = [ast.unparse(each) for each in targets]
            for position, name in enumerate(names):
                if ("train", "test")[1 - position % 2] in name.lower():
                    variant = "" if position % 2 else "training"
                    facts = {"names": ", ".join(names), "name": name}
                    return (
                        Fault("ValueError", "split-names", variant, **facts).caused_by(received).about(made)
                    )
    return None


@dataclass
class Fits:
    """How many columns each model was fitted to, by the call that made it. None is for any doubt."""

    widths: dict[ast.Call, tuple[int, ast.expr] | None] = field(default_factory=dict)
    has_unknown: bool = False
    """Whether something was fitted that may be, or may hold, any of those models."""

    def check(self, call: Call, model: Thing, method: str) -> None:
        """Note a fitting, or raise a Fault if another method gets another number of columns."""
        is_plain = matches("models", "needs_numbers", model.path.removesuffix("()"))
        if not model.made or not is_plain:
            self.has_unknown |= "fit" in method and not re.search("Encoder|Imputer|Vectorizer", model.path)
            return
        shape = (given := call.get("X:0")) and arrays.shape_of(given)
        width = shape[1].count if shape and len(shape) == 2 else None
        fitted = self.widths.get(model.made)
        if "fit" in method:
            is_only = model.made not in self.widths or (fitted and fitted[0] == width)
            self.widths[model.made] = (width, call.written("X:0")) if width and is_only else None
        elif width and fitted and fitted[0] != width and not self.has_unknown:
            facts: Facts = {"value": call.written("X:0"), "fitted": fitted[1], "width": fitted[0]}
            raise Fault("ValueError", "other-features", "counted", **facts, count=width)


def require_fitted(scopes: Scopes, call: Call, model: Thing, method: str) -> None:
    """Raise a Fault if the first thing that is done with a new model is to ask it for an answer."""
    kind, owner = model.path.removesuffix("()"), getattr(call.node.func, "value", call.node)
    if not model.made or method not in ("predict", "score") or not matches("models", "needs_numbers", kind):
        return
    variable, made = scopes.variable.get(owner), scopes.parent[model.made]
    if (
        not variable
        or variable.is_read_from_inside
        or not re.search("(Regress(or|ion)|Classifier|SV[CR])$", kind)
    ):
        return
    if isinstance(made, ast.Assign) and made.targets == variable.bindings[-1:]:
        earlier = (each for each in variable.reads if made.lineno <= each.lineno <= owner.lineno)
        if all(each is owner for each in earlier):
            raise Fault("NotFittedError", "model-not-ready", type=kind.rpartition(".")[2]).about(model.made)


def model_result(scopes: Scopes, call: Call, model: Thing, method: str) -> Detail | None:
    """Return what a model's method gives. `model` has the path of its class, or none if that is unknown."""
    kind = model.path.removesuffix("()")
    given = call.need("X:0")
    data, shape = data_of(given), arrays.shape_of(given)
    needs_numbers = matches("models", "needs_numbers", kind)
    if needs_numbers and given.kind in NUMBER_KINDS:
        raise Fault("ValueError", "needs-a-list", "rows", function=method, first=call.written("X:0"))
    if shape and len(shape) == 1 and (needs_numbers or matches("models", "needs_rows_and_columns", kind)):
        raise _flat_fault(call, data, shape, method)
    if (
        shape
        and len(shape) == 2
        and (shape[1].count or 0) > 1
        and matches("models", "needs_one_column", kind)
    ):
        facts: Facts = {"value": call.written("X:0"), "shape": arrays.spelt(shape)}
        raise Fault("ValueError", "wrong-dimensions", "not-flat", **facts)
    if data and needs_numbers:
        columns.require_numbers(data, method)
        if matches("models", "needs_all_values", kind) and not (
            model.made and model.made.keywords and "neighbors" in kind
        ):
            columns.require_all_values(data, method)
    is_supervised = not re.search(
        "preprocessing|cluster|decomposition|impute|feature_extraction|manifold", kind
    )
    if method in ("fit", "score") and is_supervised:
        check_pair(scopes, call, "X:0", "y:1")
    target = call.get("y:1")
    if method == "fit" and matches("models", "classifies", kind) and target and _has_fractions(target):
        raise Fault(
            "ValueError", "fractions-as-classes", value=call.written("y:1"), model=kind.rpartition(".")[2]
        )
    if method == "fit":
        return model
    if method == "score" or not (rows := arrays.length_of(given)):
        raise NotUnderstoodError
    if "predict" in method:
        return Data(
            Form.ARRAY if kind.startswith("sklearn.") else Form.OTHER, call.node, rows, prediction=call.node
        )
    if shape and matches("models", "keeps_width", kind) and not {"set_output", "set_config"} & scopes.words:
        return arrays.array(call.node, shape)
    if not kind.startswith("sklearn."):
        raise NotUnderstoodError
    return Data(Form.OTHER, call.node, rows)


def _has_fractions(value: Value) -> bool:
    if items := items_of(value):
        return any(isinstance(each.constant, float) and each.constant % 1 for each in items.values)
    data = data_of(value)
    return data is not None and any(each.kind is Kind.FRACTION for each in columns.all_cells(data).values())


def _flat_fault(call: Call, data: Data | None, shape: tuple[Length, ...], method: str) -> Fault:
    target = call.get("y:1")
    if target and len(arrays.shape_of(target) or ()) == 2:
        facts = {"first": call.written("X:0"), "second": call.written("y:1")}
        return Fault("ValueError", "wrong-dimensions", "swapped", function=method, **facts)
    fault = Fault("ValueError", "wrong-dimensions", value=call.written("X:0"), shape=arrays.spelt(shape))
    cause = data.flattened if data else None
    return fault.caused_by(cause).about(cause)
