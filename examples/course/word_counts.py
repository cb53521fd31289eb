def count_words(text):
    """Return a dictionary of how often each word occurs, in lower case."""


def show(counts):
    """Print a line such as "the: 2" for each word, in alphabetical order."""
