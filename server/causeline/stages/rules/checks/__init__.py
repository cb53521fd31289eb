"""One module for each rule. Its `check(program)` yields mistakes, and its docstring says what it finds."""
