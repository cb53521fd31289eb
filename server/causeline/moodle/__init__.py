"""Turning a Moodle XML export of CodeRunner questions into a course folder."""
