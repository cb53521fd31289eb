"""Learning to rank lines and trial edits: `gathering` runs the trials, and `fitting` learns from them."""
