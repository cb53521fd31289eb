"""How the classifier is made: its training data, its training and its export."""
