"""Notebooks, for stages that know only plain Python.

`program` turns the cells into one plain program in which every line keeps its number, and `findings` puts the
pipeline's answer back in terms of what the student wrote.
"""
