"""How an instructor's own programs are run."""

import argparse

from causeline import Depth, Language, Settings
from causeline.cli.choices import remarks_on, resolve_for
from causeline.cli.terminal import say
from causeline.run.guarded import find_interpreter


def instructors_settings(arguments: argparse.Namespace) -> Settings:
    """The options, the user's file and the machine's policy hold. A course's limits are for its students."""
    resolved = resolve_for(arguments, course_file=None)
    say(*remarks_on(arguments, resolved))
    find_interpreter(resolved.settings.python)
    # Explanations stand among the command's own words, which are English.
    return resolved.settings.model_copy(update={"language": Language.ENGLISH, "depth": Depth.EXPLAIN})
