"""The run stage: what really happens, on the assignment's tests or in a rehearsal."""
