"""Watched answers. `observing` asks a question again, `checking` finds what changed, and `sending` tells of it."""
