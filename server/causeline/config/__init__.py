"""What users configure: the course file, and the layers of settings."""
