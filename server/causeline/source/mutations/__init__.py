"""Mutation operators: small changes to a program, for trial edits, the test generator and training."""
