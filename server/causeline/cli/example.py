"""The options with which a student says what their program should do."""

import argparse
import re

from causeline.config.examples import Example, as_input


def add_example_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "an example", "Check the file against one test of your own. For several lines, repeat the option."
    )
    group.add_argument("--input", action="append", metavar="TEXT", help="what is typed")
    group.add_argument(
        "--expect", action="append", metavar="TEXT", help="what should be printed, without prompts"
    )
    group.add_argument("--call", metavar="EXPR", help='a call to make, such as "double(4)"')
    group.add_argument("--returns", metavar="LITERAL", help="what that call should return, such as 8")


def example_in(arguments: argparse.Namespace) -> Example | None:
    if all(each is None for each in (arguments.input, arguments.expect, arguments.call, arguments.returns)):
        return None
    return Example(
        stdin=as_input(_lines(arguments.input)) if arguments.input else "",
        stdout=_lines(arguments.expect) if arguments.expect else None,
        call=arguments.call,
        returns=arguments.returns,
    )


def _lines(given: list[str]) -> str:
    r"""Most shells pass `\n` on as two characters, though whoever types it means a line break."""
    if len(given) > 1 or "\n" in given[0]:
        return "\n".join(given).replace("\r\n", "\n")
    return re.sub(r"\\(\\?)n", lambda found: "\\n" if found[1] else "\n", given[0])
