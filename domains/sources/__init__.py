"""Ranked sources: finding one by name, reordering them, and comparing and settling what they gave.

The journal does the ranking itself, as it works a row out from its layers.
"""
