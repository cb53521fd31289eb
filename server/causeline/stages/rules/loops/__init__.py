"""Tells a loop that never ends from a menu, a clock or a long search, by the values of its passes.

`exits` finds the conditions that decide whether the loop ends, and the code that each depends on. `passes`
splits a run's log into the loop's passes. `evidence` shows that no condition will ever change: the values
that it depends on repeat, or its two sides move apart. `blame` chooses the line and the words.
"""
