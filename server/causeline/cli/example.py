"""The options with which a student says what their program should do."""

import argparse
import re
from itertools import zip_longest

from causeline.config.examples import Example, as_input
from causeline.core import Note


def add_example_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "an example",
        "Check the file against a test of your own. For several lines or calls, repeat the option.",
    )
    group.add_argument("--input", action="append", metavar="TEXT", help="what is typed")
    group.add_argument(
        "--expect", action="append", metavar="TEXT", help="what should be printed, without prompts"
    )
    group.add_argument("--call", action="append", metavar="EXPR", help='a call to make, such as "double(4)"')
    group.add_argument(
        "--returns", action="append", metavar="LITERAL", help="what it should return, such as 8"
    )


def examples_in(arguments: argparse.Namespace) -> tuple[Example, ...] | Note:
    """Return an example for each call, or else for the one run; or why the options can't be used."""
    calls, results = arguments.call or [None], arguments.returns or []
    if not any((arguments.input, arguments.expect, arguments.call, results)):
        return ()
    if results and len(results) != len(calls):
        return Note("example.one-result-each" if arguments.call else "example.no-call")
    stdin = as_input(_lines(arguments.input)) if arguments.input else ""
    stdout = _lines(arguments.expect) if arguments.expect else None
    examples = tuple(
        Example(stdin=stdin, stdout=stdout, call=call, returns=result)
        for call, result in zip_longest(calls, results)
    )
    return next(filter(None, (each.problem for each in examples)), examples)


def _lines(given: list[str]) -> str:
    r"""Join the values of a repeated option. In a single one, `\n` stands for a line break."""
    if len(given) > 1 or "\n" in given[0]:
        return "\n".join(given).replace("\r\n", "\n")
    return re.sub(r"\\(\\?)n", lambda found: "\\n" if found[1] else "\n", given[0])
