"""Whether Causeline holds up: on every program of a corpus, and through a long sitting in an editor."""
