"""Scores `causeline.diagnose` on programs with known labels. Run it as `python -m bench`."""
