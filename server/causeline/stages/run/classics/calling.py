"""Calls a student's function on many inputs in one job, and reads back what each call did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from causeline.source.literals import literal_in

_START, _END = "\x1e<", "\x1e>"
# The program may have redefined any built-in name, so this uses none.
_CALLER = """\
import sys
for _arguments in {argument_lists!r}:
    sys.stdout.write({start!r})
    try:
        _ending = [f"{{{function}(*_arguments)!r:.2000}}", ""]
    except {caught} as _error:
        _ending = ["None", f"{{_error!r:.200}}"]
    sys.stdout.write({end!r} + f"{{[*_ending, f'{{_arguments!r:.2000}}']!r}}\\n")
"""


class Opaque:
    """A value that is no literal, such as a generator."""


@dataclass(frozen=True)
class Result:
    """What one call did. `error` is the repr of its exception, if any."""

    value: Any = None
    arguments: Any = ()
    """As the call left them."""
    printed: str = ""
    error: str = ""
    has_ended: bool = True

    @property
    def has_answered(self) -> bool:
        return self.has_ended and not self.error


def calling_code(function: str, argument_lists: Sequence[tuple[Any, ...]], *, survives: bool) -> str:
    """Return statements that make the calls. Unless it `survives`, the first crash ends the job."""
    caught = "Exception" if survives else "()"
    return _CALLER.format(
        function=function, argument_lists=list(argument_lists), start=_START, end=_END, caught=caught
    )


def results_in(stdout: str) -> list[Result]:
    """Return a result for each call that began."""
    results = []
    for part in stdout.split(_START)[1:]:
        printed, _, ending = part.partition(_END)
        match _literal(ending.partition("\n")[0]):
            case [str(value), str(error), str(arguments)]:
                results.append(Result(_literal(value), _literal(arguments), printed, error))
            case _:
                results.append(Result(has_ended=False))
    return results


def _literal(text: str) -> Any:
    # A function that starts from an infinite "smallest so far" may return it.
    value = float(text) if text in ("inf", "-inf") else literal_in(text)
    return Opaque() if value is ... else value
