"""Running the student's program."""
