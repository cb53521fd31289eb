"""Diagnoses of a statement that Python can't read. Each proposes changes, and a trial decides."""
