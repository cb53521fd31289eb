"""What a course takes away. It needs nobody's consent, so the pipeline applies it for every caller."""

import re
from contextlib import suppress
from pathlib import Path

from causeline.config.course import CourseError, load_course
from causeline.config.course.policy import Policy
from causeline.config.settings import Settings
from causeline.core.diagnosis import Stage
from causeline.core.levels import LlmUse, RunLevel, lowest
from causeline.explain.voice import Depth

_EXAM_LINE = re.compile(rb"""(?:^|[\r\n])\W*exam["' \t]*=["' \t]*true""", re.IGNORECASE)
_NUDGE_LINE = re.compile(rb"""(?:^|[\r\n])\W*depth["' \t]*=\W*nudge""", re.IGNORECASE)


def read_policy(course_file: Path | None) -> tuple[Policy | None, str | None]:
    """With the reason, if the file can't be used. The policy is then a strict guess at what it meant."""
    if not course_file:
        return None, None
    try:
        return load_course(course_file), None
    except CourseError as error:
        content = b""
        with suppress(OSError):
            # Without its zero bytes, UTF-16 is near enough to ASCII.
            content = course_file.read_bytes().replace(b"\0", b"")
        policy = Policy(llm=LlmUse.NEVER, exam=bool(_EXAM_LINE.search(content)))
        limit = {"depth": Depth.NUDGE} if _NUDGE_LINE.search(content) else {}
        return policy.model_copy(update=limit), str(error)


def under_policy(settings: Settings, policy: Policy | None) -> Settings:
    """The settings within their own limits and the course's. Doing this twice changes nothing."""
    if policy:
        chosen = settings.model_fields_set
        settings = settings.model_copy(
            update={
                "language": settings.language
                if "language" in chosen
                else policy.language or settings.language,
                "depth": settings.depth or policy.depth,
                "depth_limit": lowest(settings.depth_limit, policy.depth),
                "run_limit": lowest(settings.run_limit, policy.run),
                "llm": lowest(settings.llm, policy.llm if "llm" in policy.model_fields_set else None),
                "rules_off": tuple(dict.fromkeys(settings.rules_off + policy.rules_off)),
                "predefined": tuple(dict.fromkeys(settings.predefined + policy.predefined)),
                "exam": settings.exam or policy.exam,
            }
        )
    if settings.exam:
        syntax_only = {"stages": settings.stages & {Stage.SYNTAX}, "llm": LlmUse.NEVER}
        limits = {"run_limit": RunLevel.NEVER, "depth_limit": Depth.NUDGE}
        settings = settings.model_copy(update=syntax_only | limits)
    return settings.model_copy(
        update={
            "run": lowest(settings.run, settings.run_limit),
            "depth": lowest(settings.depth or Depth.EXPLAIN, settings.depth_limit),
        }
    )
