"""What people leave out of a name or a date, written out so that every proposer reads it alike."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from asking.memory import Memory
from asking.tagging import Tagged
from asking.tagging.dates import calendar_unit, resolve
from asking.tagging.entries import EXACT, PART, spellings_of
from asking.tagging.mentions import words_for
from asking.tagging.tags import Tag, tokens_of
from asking.tagging.words import lexicon
from asking.tokens import chunks, grammar, vocabulary
from domains.catalog import Entity, split_words
from domains.query.spec import CALENDAR_BUCKETS

_PARTS = re.compile(r"[^\W\d_]+|\d+")
_TAIL = re.compile(r"[a-z]{1,2}\d{1,3}")
_PREFIX = re.compile(r"[a-z]{2,5}")
_LONGEST_GAP = 7  # tokens between a month and its year
_SETS_APART = ("compare", "and", "or", "change", "fall", "rise", "share", "not", "between", "since", "gt", "lt")


class Edit(NamedTuple):
    start: int  # tokens
    end: int
    text: str


def written_out(tagged: Tagged, before: Memory) -> str:
    text, tokens = tagged.text, tagged.tokens
    tails = list(_tails(tagged, before))
    tails += [edit for edit in _shorthand(tagged) if all(edit.start != tail.start for tail in tails)]
    edits = [*_taken_back(tagged, before), *(tails or _parted_year(tagged) or _the_same_period(tagged))]
    for start, end, full in sorted(edits, reverse=True):
        text = text[: tokens[start].start] + full + text[tokens[end - 1].end :]
    return text


def _taken_back(tagged: Tagged, before: Memory) -> list[Edit]:
    """The "no," of "no, February" is said of the last question, and denies nothing in this one."""
    words = [token.text for token in tagged.tokens]
    mark = next((i for i, word in enumerate(words[:-1]) if word in ",.!"), 0)
    is_said = " ".join(words[:mark]) in grammar("takes_back") and not tagged.tokens[mark + 1].is_number
    return [Edit(0, mark + 1, "")] if is_said and before.frames else []


def _the_same_period(tagged: Tagged) -> list[Edit]:
    """After a sentence about February, "for the month" is for that month."""
    words = [token.text for token in tagged.tokens]
    ends = [tag.end for tag in tagged.tags if tag.sense.kind == "period"]
    return [
        Edit(tag.start - 1, tag.start, "that")
        for tag in tagged.tags
        if tag.sense.kind == "bucket"
        and words[tag.start - 2 : tag.start] in (["for", "the"], ["in", "the"], ["during", "the"], ["over", "the"])
        and all(token.is_mark for token in tagged.tokens[tag.end :])
        and ends
        and "." in words[max(ends) : tag.start]
        and all(_is_one(tag.sense.value, each, tagged) for each in tagged.tags if each.sense.kind == "period")
    ]


def _is_one(unit: str, period: Tag, tagged: Tagged) -> bool:
    try:
        days = resolve(period.sense.value, tagged.today, False)
    except ValueError:
        return False
    first, last = days.first_day, days.last_day
    return bool(first and unit in CALENDAR_BUCKETS and calendar_unit(unit, first) == (first, last))


def _tails(tagged: Tagged, before: Memory) -> Iterator[Edit]:
    """The "B2" of "MRB-B1 and B2", and of the follow-up "and B2?"."""
    whole = [tag for tag in tagged.tags if tag.sense.kind == "value" and tag.sense.value.closeness > PART]
    names = {tag.end: tag.sense.value.values for tag in whole if tag.sense.value.closeness == EXACT}
    coded = [tag for tag in whole if len(tagged.typed(tag.start, tag.end)) > 1]  # "B" may be a grade as well
    for start, end in chunks(tagged.tokens):
        if any(tag.start <= start < tag.end for tag in coded) or _is_a_date_or_amount(tagged, start, end):
            continue
        typed = tagged.typed(start, end)
        is_joined = start and tagged.tokens[start - 1].text in (*words_for("joins_a_list"), ",", "sama")
        family = names.get(start - 1, ()) if is_joined else ()
        if not family and not (typed.isdecimal() and len(typed) < 3 and typed[0] != "0"):  # "and 11?" may be a day
            family = _followed_up(tagged, start, end, before)
        if len(found := {name for each in family for name in _siblings(tagged, each, typed)}) == 1:
            names[end] = tuple(found)
            yield Edit(start, end, *found)


def _shorthand(tagged: Tagged) -> Iterator[Edit]:
    """What stands for one name of the site's, or for a word, and means nothing else."""
    names = tokens_of(tag for tag in tagged.tags if tag.sense.kind == "value" and tag.sense.value.closeness > PART)
    words = tokens_of(tag for tag in tagged.tags if tag.sense.kind != "value")
    for start, end in chunks(tagged.tokens):
        typed = tagged.typed(start, end).casefold()
        if not names.isdisjoint(range(start, end)):
            continue
        if _TAIL.fullmatch(typed) and not any(t.start <= start and end <= t.end for t in tagged.tags):
            found = [name for name in tagged.known.names(Entity.WELL) if _ends_in(name, typed)]
        elif _PREFIX.fullmatch(typed) and start not in words and typed not in lexicon().known:
            found = _field_of_the_prefix(tagged, typed, end)
        else:
            found = _machines_numbered(tagged, start, typed) if typed.isdecimal() and len(typed) == 3 else []
        if len(found := found or split_words(vocabulary("spellings")["with_digits"].get(typed, ""))) == 1:
            yield Edit(start, end, *found)


def _ends_in(name: str, tail: str) -> bool:
    return name.casefold().endswith(tail) and name[-len(tail) - 1 : -len(tail)] in ("-", "_", " ")


def _field_of_the_prefix(tagged: Tagged, prefix: str, end: int) -> list[str]:
    """ "MRB" is the field whose wells are just those called MRB-something. "MRB 99" is a well that is not known."""
    is_numbered = any(a == end and any(t.is_number for t in tagged.tokens[a:b]) for a, b in chunks(tagged.tokens))
    if is_numbered and not any(tag.sense.kind == "period" and tag.start == end for tag in tagged.tags):
        return []
    known, length = tagged.known, len(prefix)
    wells = {
        name
        for name in known.names(Entity.WELL)
        if name[:length].casefold() == prefix and not name[length:][:1].isalpha()
    }
    fields = known.linked(Entity.FIELD, Entity.WELL, wells) if len(wells) > 1 else []
    return fields if len(fields) == 1 and set(known.linked(Entity.WELL, Entity.FIELD, fields)) == wells else []


def _machines_numbered(tagged: Tagged, start: int, number: str) -> list[str]:
    """ "Pump 204" is P-204, and "compressor 204" is K-204 or C-204."""
    machine = tagged.tokens[start - 1].text if start else ""
    if machine not in words_for("equipment") or _is_a_date_or_amount(tagged, start, start + 1):
        return []
    initials = {word[0].casefold() for word in spellings_of(machine)}
    return [
        name for name in tagged.known.names(Entity.ASSET) if _ends_in(name, number) and name[0].casefold() in initials
    ]


def _is_a_date_or_amount(tagged: Tagged, start: int, end: int) -> bool:
    """So is the "10" of "W-01 and 10 March", but not the "02" of "W-01 and 02 in March"."""
    following = [token.text for token in tagged.tokens[end : end + 1]]
    if tagged.tokens[start].raw == "a" and following not in ([], ["?"]):
        return True
    kinds = ("period", "clock", "number", "unit") if following not in (["in"], ["di"]) else ()
    longer = any(tag.sense.kind in kinds and tag.start <= end < tag.end and tag.start <= start for tag in tagged.tags)
    counted = any(tag.sense.kind in ("unit", "bucket") and tag.start == end for tag in tagged.tags) and bool(kinds)
    is_a_period = any(tag.sense.kind == "period" and (tag.start, tag.end) == (start, end) for tag in tagged.tags)
    return longer or counted or is_a_period


def _followed_up(tagged: Tagged, start: int, end: int, before: Memory) -> list[str]:
    """The last question's names, if this one has nothing but "and" or "what about" beside the tail."""
    leads = tokens_of(tag for tag in tagged.tags if tag.sense.kind in ("and", "follow", "compare") and tag.end <= start)
    others = (token for i, token in enumerate(tagged.tokens) if i not in leads and not start <= i < end)
    return before.names if all(token.is_mark or token.text in grammar("around_a_tail") for token in others) else []


def _siblings(tagged: Tagged, name: str, tail: str) -> list[str]:
    """The stored names that differ from this one only in their last letters and digits."""
    parts, new = _PARTS.findall(name), _PARTS.findall(tail)
    kept, old = parts[: -len(new)], parts[-len(new) :]
    if not kept or [(len(part), part.isdecimal()) for part in old] != [(len(part), part.isdecimal()) for part in new]:
        return []
    domains = {entry.domain for entry in tagged.known.by_key(name) if entry.domain in tagged.known.of_names}
    entries = tagged.known.by_key("-".join([*kept, *new]))
    return [each.value for each in entries if each.domain in domains and each.closeness == EXACT and each.value != name]


def _parted_year(tagged: Tagged) -> list[Edit]:
    """ "May oil last year" is of one period, where "May oil against last year" is of two."""
    periods = sorted((tag for tag in tagged.tags if tag.sense.kind == "period"), key=lambda tag: tag.start)
    edits: list[Edit] = []
    for one, other in pairwise(periods):
        month, year = (one, _year_of(other, tagged)) if _lacks_a_year(one) else (other, _year_of(one, tagged))
        is_free = not edits or edits[-1].start < one.start
        if year and is_free and _lacks_a_year(month) and _go_together(tagged, one, other):
            dated = f"{tagged.typed(month.start, month.end)} {year}"
            edits += [Edit(tag.start, tag.end, dated if tag is month else "") for tag in (one, other)]
    return edits


def _lacks_a_year(tag: Tag) -> bool:
    when = tag.sense.value
    point = when.right or when.left
    return bool(point and point.month and not (point.year or point.fixed or point.strictly_past or when.mode))


def _year_of(tag: Tag, tagged: Tagged) -> int | None:
    when, point = tag.sense.value, tag.sense.value.left
    if not point or when.right or when.mode or point.part:
        return None
    if point.fixed:
        return point.fixed[0].year if point.fixed == calendar_unit("year", point.fixed[0]) else None
    return point.year if point.months == 12 else None


def _go_together(tagged: Tagged, one: Tag, other: Tag) -> bool:
    gap = range(one.end, other.start)
    is_parted = any(tagged.tokens[i].text in ",.;:?!" for i in gap)
    is_against = any(tag.sense.kind in _SETS_APART and tag.start in gap for tag in tagged.tags)
    is_a_name = any(tag.sense.kind == "value" and tag.start in (one.start, other.start) for tag in tagged.tags)
    is_a_part = any(tag.sense.kind == "share" for tag in tagged.tags)  # "what share of 2024 was May?"
    return 0 < len(gap) <= _LONGEST_GAP and not (is_parted or is_against or is_a_name or is_a_part)
