"""The words by which a question points back at what was said before it.

A frame keeps them as its cues "follow", "that", "same_time" and "possessed".
"""

from asking.tagging import Tagged
from asking.tokens import grammar


def goes_on(tagged: Tagged) -> bool:
    """As "and in May?" and "what about gas?" do."""
    return any(tag.sense.kind == "follow" or (tag.sense.kind == "and" and tag.start == 0) for tag in tagged.tags)


def is_possessed(tagged: Tagged) -> bool:
    """Some word has the Indonesian -nya."""
    return any(token.possessed for token in tagged.tokens)


def has_a_pronoun(tagged: Tagged) -> bool:
    words = {tagged.tokens[tag.start].text for tag in tagged.tags if tag.sense.kind == "that"}
    return bool(words - grammar("not_pointing")) or is_possessed(tagged)


def points_back(tagged: Tagged) -> bool:
    return goes_on(tagged) or has_a_pronoun(tagged) or any(tag.sense.kind == "same_time" for tag in tagged.tags)
