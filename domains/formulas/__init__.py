"""Formulas over a subject's fields. They become ORM expressions, and no part of one is ever run as code or as SQL.

text → a tree (`syntax`) → checked terms (`compiling`, `terms`, `dimensions`) → a field or a ratio (`declaring`)
"""
