"""Constructions: questions in which one part is about other rows than the rest.

Each module has one function, `read(sentence)`. It returns the main part's reading, with the other part worked into its
frame, or None if the sentence is not built that way. To add one, copy `rather_than.py` and list it below.
"""

from asking.grammar.clauses import ClauseReader
from asking.grammar.constructions import (
    both,
    days_with,
    event_times,
    other_rows,
    rather_than,
    ratios,
    same_row,
    wells_with,
)
from asking.grammar.constructions.sentence import Sentence
from asking.grammar.reading import Reading

# The first that fits is taken.
CONSTRUCTIONS = (rather_than, ratios, days_with, event_times, other_rows, same_row, wells_with, both)


def read(reader: ClauseReader, places: list[int]) -> Reading | None:
    """What the first construction that fits makes of these tokens."""
    sentence = Sentence(reader, places)
    return next(filter(None, (construction.read(sentence) for construction in CONSTRUCTIONS)), None)
