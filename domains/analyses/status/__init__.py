"""How things stand, and what has changed: short answers that draw on every subject that the caller may read."""
