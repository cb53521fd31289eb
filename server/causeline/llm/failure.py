"""Why there is no second opinion."""

from causeline.explain.catalogue import phrase
from causeline.explain.voice import Language


class LlmError(Exception):
    """`reason` names a phrase of the catalogue. No fact is a server's own text, which may quote the key."""

    def __init__(self, reason: str, /, **facts: str | int) -> None:
        self.reason, self.facts = reason, facts
        super().__init__(self.say(Language.ENGLISH))

    def say(self, language: Language) -> str:
        return phrase(f"llm.failure.{self.reason}", language, **self.facts)
