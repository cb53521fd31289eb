"""A second opinion from an LLM. It is off until an endpoint is set, and no part of the pipeline."""
