"""`causeline explain`: diagnoses one file, and then asks an LLM for a second opinion."""

import argparse
import sys
from typing import TYPE_CHECKING

from causeline.cli.arguments import add_explanation_options, add_python_option, add_run_option, given_path
from causeline.cli.exit_code import ExitCode
from causeline.cli.outcome import Checked, Refused, Tally, check_file, notes_on
from causeline.cli.settings import python_complaint, remarks_on, resolve_for
from causeline.cli.terminal import is_agreed_on_terminal, warn
from causeline.config.course import find_course_file
from causeline.config.endpoint import LlmError
from causeline.config.settings.resolver import Resolved
from causeline.explain.catalogue import phrase
from causeline.pipeline.context import load_context

if TYPE_CHECKING:
    from causeline.cli.text_format import TextReport

SUMMARY = "Check one file, and ask the LLM that you have set up for a second opinion."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The LLM is set by CAUSELINE_LLM_URL, CAUSELINE_LLM_MODEL and, if it needs one, CAUSELINE_LLM_KEY. "
        "Exits as `check` does, and with 2 if the LLM gave no answer."
    )
    parser.add_argument("path", type=given_path, metavar="FILE", help="a Python file or a notebook")
    parser.add_argument("--yes", action="store_true", help="agree, this once, to sending the program")
    add_run_option(parser)
    add_python_option(parser)
    add_explanation_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from causeline.cli.text_format import TextReport

    course_file, encoding = find_course_file(arguments.path), sys.stdout.encoding or "utf-8"
    resolved = resolve_for(arguments, course_file, encoding=encoding)
    settings = resolved.settings
    if complaint := python_complaint(arguments, resolved):
        warn(complaint)
        return ExitCode.COULD_NOT_CHECK
    warn(*remarks_on(arguments, resolved, ("model", "llm_url", "llm_model", "llm_daily_limit")))
    outcome = check_file(arguments.path, resolved)
    warn(*notes_on(outcome))
    if isinstance(outcome, Refused):
        return ExitCode.COULD_NOT_CHECK
    report = TextReport(settings.language)
    report.show(outcome)
    report.summarise(Tally().adding(outcome))
    if not _show_second_opinion(outcome, resolved, report, has_agreed=arguments.yes):
        return ExitCode.COULD_NOT_CHECK
    return ExitCode.ERRORS if outcome.diagnosis.label.is_error else ExitCode.CLEAN


def _show_second_opinion(
    checked: Checked, resolved: Resolved, report: "TextReport", has_agreed: bool
) -> bool:
    import asyncio

    from causeline.llm import wording
    from causeline.llm.escalation import escalate
    from causeline.llm.store import users_store

    document, language, store = checked.document, resolved.settings.language, users_store()

    async def agrees() -> bool:
        if has_agreed:
            warn(phrase("llm.asking", language, host=endpoint.host))
        elif is_agreed_on_terminal(wording.consent_question(endpoint, language), language):
            store.keep_consent(endpoint.host)
        else:
            return False
        return True

    # Not asyncio.run, whose handling of Ctrl-C can't interrupt the question on the terminal.
    loop = asyncio.new_event_loop()
    try:
        endpoint, context = resolved.endpoint(), load_context(document, resolved)
        opinion = loop.run_until_complete(escalate(context, checked.diagnosis, endpoint, store, agrees))
    except LlmError as error:
        warn(error.say(language))
        return False
    finally:
        loop.close()
    for suggestion in opinion.suggestions:
        report.aside(wording.title(suggestion, document, language), wording.explanation(suggestion, language))
    report.aside(
        "\n".join([*wording.remarks(opinion, language), wording.allowance(endpoint, store, language)])
    )
    return True
