"""The site's own tables and columns: definitions that are rows, from which each process builds ordinary subjects.

definitions (`domains.models.own`) → a model with a field for each column (`tables`, `fields`) → a subject (`declaring`)
"""
