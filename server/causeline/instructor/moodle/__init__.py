"""Importing CodeRunner questions from Moodle. See docs/moodle.md.

An `export` is read, each question's `conversion` is checked by `trying` its model answer, and `importing`
puts the course together, with `advice` on what was left out.
"""
