"""A student's program, without running it: its text, tree, scopes and inferred values, and changes to it."""
