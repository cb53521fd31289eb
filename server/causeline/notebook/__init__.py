"""Notebooks. The stages know only plain Python, so this package stands around the pipeline.

`program` turns the cells into one plain program in which every line keeps its number, `analysis` has that
diagnosed, and `findings` puts the answer back in terms of what the student wrote.
"""
