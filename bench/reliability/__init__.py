"""Tests that Causeline holds up: on every program of a corpus, and through a long editing session."""
