"""Plain data that every other package shares: documents, labels, mistakes, candidates and diagnoses."""
