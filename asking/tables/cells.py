"""Where a question writes what a cell holds: a category, a linked name, or one row's own name or number."""

import re
from collections import defaultdict
from collections.abc import Iterator

from asking import site
from asking.tables.labels import Stretch, column_called
from asking.tables.vocabulary import other_ways
from asking.tagging import Tagged
from asking.tagging.entries import EXACT, PART, SHORT, domain_of, listed_fields
from asking.tagging.mentions import Match, is_plain
from asking.tagging.tags import Tag
from asking.tokens import chunks
from core.models import User
from domains.catalog import SUBJECTS, Field, Kind, Role, Subject

_LONGEST = 10  # written words
_MOST_SOUGHT = 200
_SHORTEST_SLIP = 6  # letters

Cells = dict[Stretch, dict[Field, Match]]


def tagged_cells(tagged: Tagged, subject: Subject) -> Cells:
    found: Cells = defaultdict(dict)
    for tag in (tag for tag in tagged.tags if tag.sense.kind == "value" and tag.sense.subject == subject.name):
        field, match, here = subject.by_name[tag.sense.field], tag.sense.value, found[tag.start, tag.end]
        if _only_shares_a_stem(tagged, tag):
            continue
        if field not in here or here[field].closeness < match.closeness:
            here[field] = match
    return found


def _only_shares_a_stem(tagged: Tagged, tag: Tag) -> bool:
    """The word "and" is not Ande, and nobody's name has a plural."""
    typed, match = tagged.typed(tag.start, tag.end).casefold(), tag.sense.value
    is_a_name = SUBJECTS[tag.sense.subject].role_of(tag.sense.field) == Role.FULL_NAME and tag.end == tag.start + 1
    is_written = any(typed in re.findall(r"\w+", value.casefold()) for value in match.values)
    is_written |= not is_a_name and len(typed) > 4 and typed.removesuffix("s") in map(str.casefold, match.values)
    is_a_word = tag.end == tag.start + 1 and is_plain(tagged.tokens[tag.start : tag.end])
    return match.closeness < EXACT and (is_a_name or is_a_word) and not is_written


def cells_in(tagged: Tagged, subject: Subject, user: User, unexplained: set[int]) -> Cells:
    """Texts and IDs are too many to index, so they are looked up, around the words that nothing else explains."""
    found = tagged_cells(tagged, subject)
    for stretch, field, value in _stored(tagged, subject, user, unexplained):
        earlier = found[stretch].get(field)
        values = tuple(dict.fromkeys([*(earlier.values if earlier else ()), value]))
        found[stretch][field] = Match(values, EXACT, is_also_a_word=is_plain(tagged.tokens[slice(*stretch)]))
    for i in (i for i in unexplained if tagged.tokens[i].raw.isupper() and not found.get((i, i + 1))):
        found[i, i + 1] = _by_initials(tagged.tokens[i].raw, tagged, subject)
    for stretch, field, value in _said_otherwise(tagged, subject, unexplained):
        if field not in found[stretch] or found[stretch][field].closeness == PART:
            found[stretch][field] = Match((value,), SHORT, is_also_a_word=is_plain(tagged.tokens[slice(*stretch)]))
    return {stretch: _closest(matches) for stretch, matches in found.items() if matches}


def _stored(tagged: Tagged, subject: Subject, user: User, unexplained: set[int]) -> list[tuple[Stretch, Field, str]]:
    words, sought = chunks(tagged.tokens), defaultdict(list)
    for n, (start, _) in enumerate(words):
        for _, end in words[n : n + _LONGEST]:
            closes = end < len(tagged.tokens) and tagged.tokens[end].text in ").!"  # "Acme Ltd." and "Unit (North)"
            for stop in (end, end + closes) if not unexplained.isdisjoint(range(start, end)) else ():
                sought[tagged.typed(start, stop).lower()].append((start, stop))
    texts = sorted(sought, key=len)[:_MOST_SOUGHT]
    texts += [tagged.typed(*sought[text][0]) for text in texts if not text.isascii()]
    fields = [field for field in subject.fields if field.kind in (Kind.TEXT, Kind.ID) and field.is_stored and texts]
    held = site.held(user, subject, fields, texts)
    return [(stretch, field, value) for field, value in held for stretch in sought.get(value.lower(), ())]


def _by_initials(typed: str, tagged: Tagged, subject: Subject) -> dict[Field, Match]:
    """As "UK" is of United Kingdom."""
    found: dict[Field, Match] = {}
    for field in listed_fields(subject) if len(typed) > 1 else ():
        values = tagged.known.values(domain_of(subject, field))
        meant = [value for value in values if "".join(word[0] for word in value.split()) == typed]
        found |= {field: Match(tuple(meant), SHORT)} if len(meant) == 1 else {}
    return found


def _said_otherwise(tagged: Tagged, subject: Subject, unexplained: set[int]) -> Iterator[tuple[Stretch, Field, str]]:
    """As "French" is France, "women" are F, and "planed" is Planned."""
    tokens, sexes = tagged.tokens, column_called("sex", subject)
    stretches = [(i, end) for i in range(len(tokens)) for end in range(i + 1, min(i + 3, len(tokens)) + 1)]
    typed = {
        at: text for at in stretches if (text := tagged.typed(*at).casefold()) != "us" or tokens[at[0]].raw == "US"
    }
    said = {at: other_ways()[text] for at, text in typed.items() if text in other_ways()}
    slips = {(i, i + 1): tokens[i].text for i in unexplained if len(tokens[i].text) >= _SHORTEST_SLIP}
    for field in listed_fields(subject) if said or slips else ():
        values = {value.casefold(): value for value in tagged.known.values(domain_of(subject, field))}
        for at, ways in said.items():
            yield from ((at, field, values[way]) for way in ways if way in values and (way[1:] or field in sexes))
        for at, word in slips.items() if field.kind == Kind.CATEGORY and field.role != Role.FULL_NAME else ():
            yield from ((at, field, value) for key, value in values.items() if _undoubled(key) == _undoubled(word))


def _undoubled(word: str) -> str:
    return re.sub(r"([a-z])\1", r"\1", word)


def _closest(matches: dict[Field, Match]) -> dict[Field, Match]:
    is_whole = any(match.closeness > PART and match.values for match in matches.values())
    return {field: match for field, match in matches.items() if not is_whole or match.closeness > PART}
