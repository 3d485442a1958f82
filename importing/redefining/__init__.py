"""Changing the site's own definitions, and taking a change back.

`edits` say what is wanted, `planning` checks it and tells what it would do, and `changing` does it, with a history.
Where a column's type or unit changes, its values are read anew (`converting`) and written to a new place (`carrying`).
The old values stay beside them, in a former column, for as long as the change can be undone.
"""
