"""Running the pipeline on a data set, and saving what was measured."""
