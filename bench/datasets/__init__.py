"""The data sets: finding, reading and scoring each in its own way."""
