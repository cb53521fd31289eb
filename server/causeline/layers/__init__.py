"""Layered settings: the defaults, a lab's policy, the user's own choices, and the course file."""
