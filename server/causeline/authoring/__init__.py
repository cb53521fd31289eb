"""Helping an instructor to write a course: a first example, and finding what is wrong with it."""
