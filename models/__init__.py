"""The classifier and the recipe that trains it."""
