def merge(left, right):
    """Return the items of two sorted lists as one sorted list, without sorting."""
