"""Verified questions: wordings whose meaning staff have approved, with their names and periods as slots."""
