"""Failures that are the set-up's or a file's, not the student's program's or ours."""


class UnavailableError(Exception):
    """A stage lacks something that it needs. The message is for the user, and says what to do."""


class DocumentError(Exception):
    """A file can't be checked. The message says why, in whole sentences that leave out the file's name."""
