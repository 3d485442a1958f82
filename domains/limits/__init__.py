"""Groups that are limited to some oil and gas fields, or from which columns are hidden.

`core.access.visible` applies both. These are for what does not come from a queryset: names, words and labels.
"""

from domains.limits.columns import hidden_names
from domains.limits.names import known_ids, known_links, known_names, known_values
from domains.limits.rows import within
from domains.limits.telling import coverage_note, hidden_refusal

__all__ = [
    "coverage_note",
    "hidden_names",
    "hidden_refusal",
    "known_ids",
    "known_links",
    "known_names",
    "known_values",
    "within",
]
