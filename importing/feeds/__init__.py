"""Saved imports that run on a schedule, and remember how far they got.

scheduling → running → a reader (folders, databases, historians) → parcels → storing (an import, or a wait)
"""
