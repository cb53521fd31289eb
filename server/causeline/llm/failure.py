"""Why there is no second opinion, for callers of this package. The settings raise it too."""

from causeline.config.endpoint import LlmError

__all__ = ["LlmError"]
