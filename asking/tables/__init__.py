"""The proposer for the site's own tables, which people ask about as they would any spreadsheet.

It knows a table by its labels and cells alone, and reads a question in three steps:

    pieces (with `labels` and `cells`) → conditions (`comparisons`, `values`) → results (`figures`, `ordering`)

The outcome is a frame, lowered and followed up like the grammar's. What it cannot place is left to the grammar.
"""

from asking.tables.proposing import Found, propose

__all__ = ["Found", "propose"]
