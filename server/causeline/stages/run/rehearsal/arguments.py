"""Guesses a program's command line, from what it does with `sys.argv` or declares to argparse."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from causeline.sandbox import Run
from causeline.source.queries import called, is_call_of, is_name, literals_of
from causeline.source.scopes import Scopes
from causeline.stages.run.rehearsal.case import Case, Fault, Guessed
from causeline.stages.run.rehearsal.guesses import Guesser, Style
from causeline.stages.run.rehearsal.shape import Shape, Use, combined
from causeline.stages.run.rehearsal.uses import UseTracker

_MOST_ARGUMENTS = 12
_OUT_OF_SIGHT = frozenset({"getopt", "gnu_getopt", "OptionParser", "add_subparsers", "fileinput"})
_NUMBER_TYPES = {"int": Use.WHOLE_NUMBER, "float": Use.DECIMAL_NUMBER}
_TAKING_A_VALUE = ("store", "append", "extend")


@dataclass(frozen=True)
class Argument:
    """One of argparse's arguments. A `count` of None is as many as the style likes."""

    flag: str | None
    shape: Shape
    count: int | None
    is_required: bool


@dataclass(frozen=True)
class CommandLine:
    """`words` are the shapes of `sys.argv[1:]`. `counts` are how many to try, first as many as are read."""

    tainted: Mapping[ast.AST, Shape]
    words: Sequence[Shape] = ()
    counts: Sequence[int] = ()
    declared: Sequence[Argument] = ()

    def added_to(self, guessed: Guessed) -> Guessed:
        inputs = [*guessed.inputs, *self.words, *(each.shape for each in self.declared)]
        return replace(
            guessed, tainted={**guessed.tainted, **self.tainted}, inputs=inputs, has_arguments=True
        )

    def run(self, style: Style, run_with: Callable[[tuple[str, ...]], Run]) -> Run:
        """Return a run on guessed arguments. A wrong number of them stands only if the program demands it."""
        guesser = Guesser(style)
        if self.declared:
            return run_with(tuple(self._declared_words(guesser)))
        words = tuple(guesser.line(shape, 0) for shape in self.words)
        count = self.counts[(style.choice or 0) % len(self.counts)]
        run = run_with(words[:count])
        if (crash := run.outcome.crash) and crash.exception in ("IndexError", "ValueError"):
            as_read = run_with(words[: self.counts[0]])
            return as_read if run.line in as_read.outcome.seen.lines else run
        return run

    def _declared_words(self, guesser: Guesser) -> Iterator[str]:
        # An option may take the words after it, so those without a flag come first.
        for each in sorted(self.declared, key=lambda each: each.flag is not None):
            if each.is_required or guesser.style.choice != 1:
                yield from filter(None, [each.flag])
                count = guesser.style.size if each.count is None else each.count
                yield from (guesser.line(each.shape, turn) for turn in range(count))


def find_command_line(scopes: Scopes) -> CommandLine | None:
    """Return what the program expects on its command line, or None if nothing, or if that can't be seen."""
    if scopes.words.isdisjoint({"argv", "add_argument"}) or not scopes.words.isdisjoint(_OUT_OF_SIGHT):
        return None
    return _from_argparse(scopes) if "add_argument" in scopes.words else _from_argv(scopes)


def _from_argv(scopes: Scopes) -> CommandLine | None:
    tracker, by_start = UseTracker(scopes), {0: Shape()}
    for node in filter(_is_argv, scopes.placed):
        match parent := scopes.parent[node]:
            case ast.Subscript(slice=ast.Slice(ast.Constant(int(start)), None, None)) if (
                start < _MOST_ARGUMENTS
            ):
                tracker.shape_of(parent, by_start.setdefault(start, Shape()))
            case _:
                tracker.shape_of(node, by_start[0])
    # Once words are taken out of the list, their positions say nothing.
    if any(not shape.uses.isdisjoint({Use.OPAQUE, Use.AS_LIST}) for shape in by_start.values()):
        return None
    needed, tested = 0, list[int]()
    for start, shape in by_start.items():
        ends = [place + 1 for place in shape.parts if isinstance(place, int) and place >= 0]
        ends += [4 * bool(shape.any_part), 2 * (-1 in shape.parts)]
        needed = max(needed, max(ends) + start - 1 if max(ends) else 0)
        tested += (length + start - 1 for length in _lengths_tested(tracker, shape))
    unpacked = [shape.length + start - 1 for start, shape in by_start.items() if shape.length]
    needed = max(unpacked, default=needed)
    counts = [each for each in dict.fromkeys((needed, *tested)) if 0 <= each <= _MOST_ARGUMENTS]
    if not any(counts) or needed > _MOST_ARGUMENTS:
        return None
    words = [_word_at(position + 1, by_start) for position in range(max(counts))]
    return CommandLine(tracker.tainted, words, counts)


def _is_argv(node: ast.AST) -> bool:
    is_named = is_name(node, "argv") or (isinstance(node, ast.Attribute) and node.attr == "argv")
    return is_named and isinstance(getattr(node, "ctx", None), ast.Load)


def _lengths_tested(tracker: UseTracker, shape: Shape) -> Iterator[int]:
    """Yield the lengths at and beside those that the program compares the list's length with."""
    scopes = tracker.scopes
    for node in (node for node, held in tracker.tainted.items() if held is shape):
        call = scopes.parent[node]
        if is_call_of(call, "len") and isinstance(comparison := scopes.parent[call], ast.Compare):
            bounds = (
                n for side in (comparison.left, *comparison.comparators) for n in literals_of(scopes, side)
            )
            yield from (bound + step for bound in bounds if isinstance(bound, int) for step in (0, 1, -1))


def _word_at(position: int, by_start: Mapping[int, Shape]) -> Shape:
    shapes = [shape.at(position - start) for start, shape in by_start.items() if start <= position]
    return combined([*shapes, *filter(None, [by_start[0].parts.get(-1)])])


def _from_argparse(scopes: Scopes) -> CommandLine | None:
    tracker, declared = UseTracker(scopes), []
    for call in (
        node for node in scopes.placed if isinstance(node, ast.Call) and called(node) == "add_argument"
    ):
        names = [str(name) for each in call.args for name in literals_of(scopes, each)]
        options = {each.arg: each.value for each in call.keywords}
        values = {key: literals_of(scopes, value) for key, value in options.items()}
        if not names or None in options:
            return None
        action = next(iter(values.get("action", ())), "store")
        if action in ("help", "version"):
            continue
        shape = Shape(compared=values.get("choices", []))
        shape.uses.update(
            [_NUMBER_TYPES.get(getattr(options["type"], "id", ""), Use.OPAQUE)] if "type" in options else []
        )
        shape.uses.difference_update([Use.OPAQUE] if is_name(options.get("type", call), "str") else [])
        nargs = next(iter(values.get("nargs", ())), "?")
        count = nargs if isinstance(nargs, int) else 1 if nargs == "?" else None
        longest = max(names, key=len).lstrip("-").replace("-", "_")
        name = next(iter(values.get("dest", ())), longest)
        for read in (node for node in scopes.placed if isinstance(node, ast.Attribute) and node.attr == name):
            tracker.shape_of(read, shape if nargs == "?" else shape.wrapped())
        if "choices" in options:
            shape = (
                Shape(compared=list(map(str, literals_of(scopes, options["choices"]))))
                if values["choices"]
                else shape
            )
        flag = names[0] if names[0].startswith("-") else None
        is_required = getattr(options.get("required"), "value", False) is True or not flag
        declared.append(Argument(flag, shape, count if action in _TAKING_A_VALUE else 0, is_required))
    return CommandLine(tracker.tainted, declared=declared) if declared else None


def fault_for_arguments(case: Case) -> Fault | None:
    """Return the fault for a crash that is about the command line itself, or None for any other."""
    if not case.guessed.has_arguments:
        return None
    if "parse_args" in case.scopes.words and "NoneType" in case.crash.message:
        return Fault.GUESS  # An option that was left out.
    if "parse_args" in case.scopes.words and case.is_a("TypeError") and "str" in case.crash.message:
        return Fault.LIKELY if case.uses_a_guess else None  # even if an option's default gets past
    match case.scopes.statement_of(case.node):
        case ast.Assign([ast.Tuple()], words) if _is_argv(words) and "unpack" in case.crash.message:
            # Another unpacking may be for another command, with another number of arguments.
            stores = (node for node in case.scopes.placed if isinstance(node, ast.Assign))
            return Fault.IF_ALWAYS if sum(_is_argv(each.value) for each in stores) == 1 else Fault.GUESS
    match case.node:
        case ast.Subscript(words, index) if case.is_a("IndexError") and _is_argv(words):
            # With enough arguments the program turns away before this line, or it would have had them.
            is_searched = any(shape.compared for shape in case.guessed.inputs)
            return Fault.IF_ALWAYS if isinstance(index, ast.Constant) or not is_searched else Fault.GUESS
    return None
