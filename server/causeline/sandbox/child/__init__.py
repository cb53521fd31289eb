"""The side of the runner that lives in the student's interpreter: Python 3.9+, standard library only.

Everything here is imported before a job starts and never during one, since by then `import random`
may well find the student's own file.
"""
