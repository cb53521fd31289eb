"""Questions to the user that have a yes and a no."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future

from lsprotocol import types

from causeline import Language
from causeline.explain.catalogue import phrase

Reply = Future[types.MessageActionItem | None]
Ask = Callable[[types.ShowMessageRequestParams], Reply]


def yes_or_no(text: str, topic: str, language: Language) -> types.ShowMessageRequestParams:
    """The buttons are the catalogue's phrases `yes` and `no` of the `topic`."""
    buttons = [types.MessageActionItem(phrase(f"{topic}.{key}", language)) for key in ("yes", "no")]
    return types.ShowMessageRequestParams(types.MessageType.Info, text, buttons)


def answer_in(
    reply: Reply | asyncio.Future[types.MessageActionItem | None], topic: str, language: Language
) -> bool | None:
    """None for a dismissal, and for the error with which an editor that can't show questions replies."""
    choice = None if reply.cancelled() or reply.exception() else reply.result()
    answers = {phrase(f"{topic}.yes", language): True, phrase(f"{topic}.no", language): False}
    return answers.get(choice.title) if choice else None
