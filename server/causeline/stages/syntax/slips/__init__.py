"""Diagnoses of a statement that Python can't read. Each proposes patches, and compiling them decides."""
