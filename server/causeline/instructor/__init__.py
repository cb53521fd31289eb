"""An instructor's tools: writing and importing a course, generating tests, and the class report."""
