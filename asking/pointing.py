"""The words by which a question points back at what was said before it.

A frame keeps them as its cues "follow", "that", "same_time" and "possessed".
"""

from asking.tagging import Tagged
from asking.tagging.entries import PART
from asking.tagging.tags import Tag, tokens_of
from asking.tokens import grammar
from domains.catalog import SUBJECTS, Kind

_SHORT_FOLLOW_UP = 4  # words
_ASKS_ANEW = ("what", "how much")


def goes_on(tagged: Tagged) -> bool:
    """As "and in May?" and "what about gas?" do."""
    return any(tag.sense.kind == "follow" or (tag.sense.kind == "and" and tag.start == 0) for tag in tagged.tags)


def has_a_pronoun(tagged: Tagged) -> bool:
    """Or a word with the Indonesian -nya."""
    words = {tagged.tokens[tag.start].text for tag in tagged.tags if tag.sense.kind == "that"}
    return bool(words - grammar("not_pointing")) or any(token.possessed for token in tagged.tokens)


def points_back(tagged: Tagged) -> bool:
    return goes_on(tagged) or has_a_pronoun(tagged) or any(tag.sense.kind == "same_time" for tag in tagged.tags)


def only_points_back(tagged: Tagged) -> bool:
    """ "Who owns it?" has no topic of its own."""
    is_short = sum(token.is_word for token in tagged.tokens) <= _SHORT_FOLLOW_UP
    return is_short and (has_a_pronoun(tagged) or any(tag.sense.kind == "that" for tag in tagged.tags))


def asks_of_those(tagged: Tagged) -> bool:
    """ "How many of those were at K-2?" narrows the last answer, whatever else it names."""
    text = f" {' '.join(token.text for token in tagged.tokens)} "
    return any(f" {phrase} " in text for phrase in grammar("some_of"))


def asks_for_some(tagged: Tagged) -> bool:
    """ "How many came in?" and "yang sudah selesai?" ask for a part of some rows, and have no noun to say which."""
    leads = tokens_of(tag for tag in tagged.tags if tag.sense.kind in ("and", "follow"))
    first = next((i for i, token in enumerate(tagged.tokens) if i not in leads and token.is_word), None)
    if first is None:
        return False
    asking = [
        tag for tag in tagged.tags if tag.start == first and tagged.typed(first, tag.end).casefold() not in _ASKS_ANEW
    ]
    counts = [tag.end for tag in asking if tag.sense.kind in ("count", "amount", "which")]
    after = max(counts, default=first)
    word = tagged.tokens[after].text if after < len(tagged.tokens) else ""
    return word in grammar("some") or (bool(counts) and word in grammar("after_a_bare_count")) or asks_of_those(tagged)


def loose_pronouns(tagged: Tagged) -> list[int]:
    """Those that stand for nothing in the question itself, as the "their" of "ships and their owners" does."""
    places = {tag.end - 1 for tag in tagged.tags if tag.sense.kind == "that"}
    return [i for i in sorted(places) if _is_a_pronoun(tagged, i) and not _has_an_antecedent(tagged, i)]


def _is_a_pronoun(tagged: Tagged, i: int) -> bool:
    word = tagged.tokens[i].text
    if word in grammar("of_a_place"):
        return grammar("forms_of_be").isdisjoint(token.text for token in tagged.tokens[max(0, i - 1) : i + 3])
    if word == "that":
        return any(tag.start == i + 1 and tag.sense.kind == "field" and _is_a_thing(tag) for tag in tagged.tags)
    return word in grammar("pronouns") or (i > 0 and (tagged.tokens[i - 1].text, word) == ("that", "one"))


def _has_an_antecedent(tagged: Tagged, i: int) -> bool:
    """In "how many actions did it have?" the actions are not "it", which they may be from the next clause on."""
    earlier = [tag for tag in tagged.tags if tag.end <= i]
    if any(tag.sense.kind == "value" and tag.sense.value.closeness > PART and _is_a_thing(tag) for tag in earlier):
        return True
    nouns = [t.end for t in earlier if t.sense.kind == "hint" or (t.sense.kind == "field" and _is_a_thing(t))]
    between = tagged.tokens[min(nouns, default=i) : i]
    is_parted = any(token.text in grammar("opens_a_clause") or token.text in ",;:.?" for token in between)
    return bool(nouns) and (is_parted or tagged.tokens[i].text in grammar("possessives"))


def _is_a_thing(tag: Tag) -> bool:
    field = SUBJECTS[tag.sense.subject].by_name.get(tag.sense.field)
    return bool(field and (field.entity or field.kind == Kind.ID))
