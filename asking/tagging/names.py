"""Tags for the company's names, categories and record numbers."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from string import ascii_lowercase

from django.db.models import Q

from asking import site
from asking.tagging import sensors
from asking.tagging.directory import Directory
from asking.tagging.entries import EXACT, PART, SHORT
from asking.tagging.linked import field_linked_to, linked_tags, with_labels
from asking.tagging.mentions import Match, Mention, is_also_a_word, mentions_in
from asking.tagging.tags import Sense, Tag, tokens_of
from asking.tagging.words import CLEAR, FAINT, STRONG, WEAK, lexicon
from asking.tokens import Token, chunks, grammar, singular, vocabulary
from core.models import User
from domains.catalog import SUBJECTS, Entity, Field, Kind, Purpose, Subject, split_words
from domains.keys import name_key
from domains.listings import Domain
from domains.models import Well
from domains.names import short_name
from domains.query import Filter
from domains.query.conditions import any_of

WELLS: Domain = (Well, "name")
_WEIGHTS = {PART: WEAK, SHORT: CLEAR + 0.4, EXACT: CLEAR + 0.6}
_OTHER_READINGS = ("period", "clock", "number", "unit", "code")
_MASK = "zzz"  # a word that means nothing

Finder = Callable[[list[Token]], list[Tag]]


def name_tags(text: str, tokens: list[Token], known: Directory, user: User) -> list[Tag]:
    readable = list(site.readable(user).values())
    mentions, may_name_wells = mentions_in(text, tokens, known), site.may_know(user, Entity.WELL)
    mentions = [mention for mention in mentions if not _is_a_wells_product(mention, mentions, tokens)]
    named = {(m.start, m.end) for m in mentions if m.domain in known.of_names and m.closeness > PART}
    found = list(_record_numbers(text, tokens, readable, user, named))
    for mention in mentions:
        is_a_place = _is_a_well_or_field(mention, mentions, tokens)
        for subject, field in (pair for pair in known.fields[mention.domain] if pair[0] in readable):
            is_a_word = is_also_a_word(mention, tokens, field.kind == Kind.NAME, bool(field.scale))
            match = Match(mention.values, mention.closeness, is_a_word, means_all=mention.is_range)
            weight = FAINT if is_a_place and field.entity else _weight(subject, field, mention.closeness)
            is_a_machine = field.entity == Entity.ASSET and mention.closeness > PART and not is_a_place
            spans = with_labels(mention, tokens) if is_a_machine else _said_in_full(mention, tokens)
            found += (Tag(*span, Sense("value", match, subject.name, field.name, weight)) for span in spans)
        found += linked_tags(mention, tokens, readable, known, may_name_wells)
    return sensors.narrowed(found, tokens, known)


def _said_in_full(mention: Mention, tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """The category Spill is also "oil spills"."""
    yield mention.start, mention.end
    phrases = vocabulary("names")["said_in_full"].get(singular(mention.typed.casefold()), "")
    for start in (max(mention.start - 1, 0), mention.start) if mention.closeness > PART else ():
        if " ".join(singular(token.text) for token in tokens[start : start + 2]) in split_words(phrases):
            yield start, start + 2


def _is_a_wells_product(mention: Mention, mentions: list[Mention], tokens: list[Token]) -> bool:
    """ "MRB-1 gas" is what that well produced, though a sensor is called MRB1_GAS."""
    last = tokens[mention.end - 1]
    if mention.entity != Entity.TAG or last.glued:
        return False
    senses = [sense for sense in lexicon().book.entries.get((last.text,), ()) if sense.kind == "field"]
    outputs = [sense for sense in senses if SUBJECTS[sense.subject].purpose == Purpose.OUTPUT]
    is_a_product = any(sense.field in SUBJECTS[sense.subject].summary for sense in outputs)
    wells = [(other.start, other.end) for other in mentions if other.entity == Entity.WELL]
    return is_a_product and (mention.start, mention.end - 1) in wells


def _is_a_well_or_field(mention: Mention, mentions: list[Mention], tokens: list[Token]) -> bool:
    """Those are in most records. A location or an asset that is called after one does not say which are meant."""
    starts = (mention.start, mention.start + (tokens[mention.start].text in grammar("wells")))
    return any(
        other.entity in (Entity.WELL, Entity.FIELD)
        and other.start in starts
        and other.end == mention.end
        and (other is mention or other.closeness > PART)
        for other in mentions
    )


def _weight(subject: Subject, field: Field, closeness: int) -> float:
    if "__" in field.attr:  # with no subject named, the site's own kinds of well are about their output
        return WEAK + FAINT if "__own_" in field.attr and subject.purpose == Purpose.OUTPUT else FAINT
    if field.entity == Entity.TAG:
        return (STRONG if subject.is_series else CLEAR) if closeness > PART else FAINT
    return _WEIGHTS[closeness]


def around_names(names: list[Tag], text: str, tokens: list[Token], find: Finder) -> list[Tag]:
    """A stored name beats any other reading: the asset P-1 is no priority, and "Merak 4 in May" holds no 4 May."""
    found = find(tokens)
    rivals = [tag for tag in found if tag.sense.kind in _OTHER_READINGS]
    stored = [name for name in names if _is_written_as_stored(name, text, tokens)]
    hidden = tokens_of(name for name in stored if any(_cuts(tag, name) for tag in rivals))
    if not hidden:
        return found
    masked = [replace(token, text=_MASK, raw=_MASK) if i in hidden else token for i, token in enumerate(tokens)]
    return find(masked)


def _cuts(tag: Tag, name: Tag) -> bool:
    """Whether it takes the name's place, or one end of it. "In Q4 2025" may hold the name Q4 whole."""
    is_the_same = (tag.start, tag.end) == (name.start, name.end)
    return is_the_same or tag.start < name.start < tag.end < name.end or name.start < tag.start < name.end < tag.end


def _is_written_as_stored(tag: Tag, text: str, tokens: list[Token]) -> bool:
    if tag.sense.value.is_also_a_word or tag.end == tag.start + 1:  # the vendor NOV leaves November alone
        return False
    subject, match = SUBJECTS[tag.sense.subject], tag.sense.value
    typed = text[tokens[tag.start].start : tokens[tag.end - 1].end].casefold()
    is_as_stored = any(typed == name.casefold() for name in (*match.values, *match.wells))
    is_a_range = match.means_all and not match.through
    return subject.by_name[tag.sense.field].kind == Kind.NAME and (is_as_stored or is_a_range)


def standing_for(wells: tuple[str, ...], subject: Subject, known: Directory) -> tuple[str, tuple[str, ...]] | None:
    """The field in which a subject has these wells, with the wells or with what is linked to them."""
    field = subject.field_for(Entity.WELL) or field_linked_to(Entity.WELL, subject)
    return (field.name, tuple(known.linked(field.entity, Entity.WELL, wells))) if field and field.entity else None


def filter_for(field: str, values: tuple[str, ...], wells: tuple[str, ...]) -> Filter:
    """Where nothing is linked to a well, the filter that matches nothing still says what was looked for."""
    if values:
        return Filter(field=field, values=list(values))
    return Filter(field=field, op="contains", values=[short_name(well) for well in wells])


def _record_numbers(
    text: str, tokens: list[Token], readable: list[Subject], user: User, named: set[tuple[int, int]]
) -> Iterator[Tag]:
    """Orders and incidents are too many to index, so what looks like a number of theirs is looked up."""
    words = chunks(tokens)
    coded = [
        n
        for n, (a, b) in enumerate(words)
        if (a, b) not in named and any(t.text.isdigit() and (len(t.text) > 2 or b - a > 2) for t in tokens[a:b])
    ]
    coded = [n for n in coded if not _is_a_date(tokens[slice(*words[n])])]
    endings = {tokens[words[n][1] - 1].raw for n in coded}
    for subject, field in ((s, f) for s in readable for f in s.fields if f.kind == Kind.ID and coded):
        candidates = any_of(Q(**{f"{field.attr}__iendswith": ending}) for ending in endings)
        by_key, by_digits = defaultdict(list), defaultdict(list)
        for number in site.rows(user, subject).filter(candidates).values_list(field.attr, flat=True):
            by_key[key := name_key(number)].append(number)
            by_digits[key.lstrip(ascii_lowercase)].append(number)
        for n in coded:
            start, end = words[n]
            typed = text[tokens[start].start : tokens[end - 1].end]
            before = words[n - 1][0] if n else start
            labelled = any(
                s.subject == subject.name and s.kind in ("hint", "field")
                for t in tokens[max(0, start - 3) : start]
                for s in lexicon().book.entries.get((t.text,), ())
            )
            alone = by_key[name_key(typed)] if labelled or not typed.isdigit() or len(typed) > 6 else []
            firsts = dict.fromkeys([*alone, *(by_digits[typed] if labelled and typed.isdigit() else ())], start)
            firsts |= dict.fromkeys(by_key[name_key(text[tokens[before].start : tokens[end - 1].end])], before)
            for number, first in firsts.items():
                for other, name in _holders(subject, field, readable):
                    weight = STRONG + 1 if other is subject and (not field.own or field.own.is_key) else WEAK
                    yield Tag(first, end, Sense("value", Match((number,), EXACT), other.name, name, weight))


def _holders(subject: Subject, field: Field, readable: list[Subject]) -> Iterator[tuple[Subject, str]]:
    """The fields that hold these numbers: an order names its work order, and an action its incident."""
    yield subject, field.name
    for other in (other for other in readable if other is not subject):
        same = [field.name] if field.name in other.by_name and not (field.own or other.by_name[field.name].own) else []
        referring = [f.name for f in other.fields if f.refers_to == subject.name and subject.key == (field.name,)]
        yield from ((other, name) for name in dict.fromkeys([*same, *referring]))


def _is_a_date(word: list[Token]) -> bool:
    first, last = word[0], word[-1]
    if len(word) > 1 and len(last.text) > 2 and last.text.isdecimal() and last.text[0] == "0":
        return False  # the serial number of "26-0312"
    return first.is_number and len(first.text) <= 4 and (len(word) > 1 or first.text[:2] in ("19", "20"))
