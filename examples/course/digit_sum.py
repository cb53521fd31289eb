def digit_sum(n):
    """Return the sum of the digits of n. Use recursion, and no loop."""
