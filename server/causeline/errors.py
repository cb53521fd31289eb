"""Failures that are the set-up's, not the student's program's or ours."""


class UnavailableError(Exception):
    """A stage lacks something that it needs. The message is for the user, and says what to do."""
