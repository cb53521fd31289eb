"""Errors in the set-up or in reading a file, as opposed to faults of the student's program or of ours."""


class UnavailableError(Exception):
    """A stage lacks something that it needs. The message is for the user, and says what to do."""


class DocumentError(Exception):
    """A file can't be checked. The message says why, in whole sentences that leave out the file's name."""
