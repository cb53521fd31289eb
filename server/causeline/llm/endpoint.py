"""The LLM to ask, for callers of this package. The settings decide it, so it is defined with them."""

from causeline.config.endpoint import Endpoint, find_endpoint

__all__ = ["Endpoint", "find_endpoint"]
