"""Stage 3: account for every word. What is left over and could narrow the answer stops it."""

from itertools import takewhile

from rapidfuzz import fuzz, process

from asking import site
from asking.grammar.binding.negation import take_negation
from asking.grammar.frames import Unclear
from asking.grammar.reading import HARMLESS, Reading, Span
from asking.tagging.entries import domain_of, spellings_of
from asking.tagging.mentions import words_for
from asking.tagging.words import CLEAR
from asking.tokens import chunks, grammar, say, singular, vocabulary
from domains.catalog import Entity, Field, Kind, Role, register_of
from domains.phrases import say as say_of_records
from domains.query import Filter, Query

MAX_CHOICES = 5
SAME_MEANING, NEAR_MEANING = 0.85, 0.6
_CLEAR_LEAD = 0.1  # over the next category in meaning
_NEAR_NAME, _NEAR_TAG = 60, 70  # likeness of spelling, out of 100
_MAX_VALUES_COMPARED = 300


def runs(reading: Reading) -> list[list[Span]]:
    """The leftovers, with neighbours joined."""
    found: list[list[Span]] = []
    for span in reading.leftovers:
        gap = reading.tagged.tokens[found[-1][-1].end : span.start] if found else None
        if gap is not None and all(token.text in "-_/" for token in gap):
            found[-1].append(span)
        else:
            found.append([span])
    return found


def match_leftovers(reading: Reading) -> None:
    """Look for unknown words in the subject's texts, and among its categories by meaning."""
    for run in runs(reading):
        words = [span for span in run if not span.get("not", "not_yet")]
        are_unknown = all(span.text.isalpha() and not span.senses for span in words)
        if not words or not (are_unknown or _is_anothers_name(reading, words)):
            continue
        if len(run) == 1 and _describes_a_name(reading, run[0]):
            run[0].used = True
            continue
        if len(words) == 1 and _is_a_kind_of_asset(reading, words[0]):
            continue
        typed = reading.tagged.typed(words[0].start, words[-1].end)
        is_a_topic = _reads_as_a_topic(reading, words) or reading.sense_beside(words[0], -1, "topic")
        condition = _by_meaning(reading, typed) or (_in_text(reading, typed) if is_a_topic else None)
        if condition is None:
            continue
        if take_negation(reading, words[0]):
            condition.op = "not_in" if condition.op == "in" else "not_contains"
        reading.frame.filters.append(condition)
        for span in words:
            span.used = True


def _is_a_kind_of_asset(reading: Reading, word: Span) -> bool:
    """Where no name tells which assets are pumps, the work "on the pumps" is not the little that mentions one."""
    asset = reading.subject.name_of(Entity.ASSET)
    if singular(word.text) not in vocabulary("names")["prefixes"] or not (asset and reading.is_recorded(asset)):
        return False
    earlier = [token.text for token in reading.tagged.tokens[: word.start] if token.text not in grammar("determiners")]
    is_led = not set(words_for("before_a_kind")).isdisjoint(earlier[-1:]) or reading.word_before(word) == "which"
    return is_led or bool(reading.sense_beside(word, 1, "which"))


def unknown_kind(reading: Reading) -> Unclear | None:
    """Which assets are meant, where their kind is all that is not understood."""
    if len(reading.leftovers) != 1 or not _is_a_kind_of_asset(reading, word := reading.leftovers[0]):
        return None
    tagged, subject = reading.tagged, reading.subject
    assets = tagged.known.values(domain_of(subject, subject.by_name[subject.name_of(Entity.ASSET)]))
    return Unclear("unknown_kind", (word.start, word.end), tuple(assets), text=tagged.typed(word.start, word.end))


def _is_anothers_name(reading: Reading, words: list[Span]) -> bool:
    """An order has no asset or well, but its description may name one."""
    has_a_place = any(map(reading.subject.field_for, (Entity.WELL, Entity.ASSET, Entity.LOCATION, Entity.TAG)))
    stretch = words[0].start, words[-1].end
    return not has_a_place and any((t.start, t.end) == stretch and t.sense.kind == "value" for t in reading.tagged.tags)


def _describes_a_name(reading: Reading, word: Span) -> bool:
    """The "crane" of "crane CR-103" and the "new" of "new well G01" narrow nothing that the name does not."""
    fields = {span: reading.subject.by_name.get(name) for span, name in reading.bound}
    link, *rest = reading.spans[reading.spans.index(word) + 1 :][:2] or [word]
    is_linked = bool(rest) and link.text in ("for", "untuk", "well", "sumur")
    if not (field := fields.get(rest[0] if is_linked else link)):
        return False
    if link.text in ("for", "untuk"):
        return field.kind == Kind.ID or field.role == Role.REFERENCE  # "the parts for WO-12"
    if field.entity == Entity.WELL:
        return is_linked or reading.word_before(word) == "sumur" or link.text.startswith("well ")
    return field.entity == Entity.ASSET and (reading.frame.has("count", "list") or bool(reading.frame.aggs))


def _reads_as_a_topic(reading: Reading, words: list[Span]) -> bool:
    """ "Forklift incidents" and "orders for casing" name a topic; an unknown verb does not."""
    after = next((span for span in reading.spans if span.start == words[-1].end), None)
    if sum(len(word.text) for word in words) <= 2 or (after and after.get("unkept")):
        return False  # "the drilling department" is who, not what
    if reading.tagged.lang == "en" and after and (reading.is_noun(after) or after.text == "related"):
        return True
    at = reading.spans.index(words[0])
    return at > 0 and _leads_to_a_topic(reading, reading.spans[at - 1])


def _leads_to_a_topic(reading: Reading, span: Span) -> bool:
    word = reading.word_before(span) if span.text in ("a", "an", "the") else span.text
    is_an_indonesian_noun = reading.tagged.lang == "id" and reading.is_noun(span)
    return word in grammar("before_a_topic") or bool(span.get("because")) or is_an_indonesian_noun


def _in_text(reading: Reading, typed: str) -> Filter | None:
    field = next((f for f in reversed(reading.subject.fields) if f.kind == Kind.TEXT), None)
    if field is None or not reading.is_recorded(field.name):
        return None
    options = [Filter(field=field.name, op="contains", values=[text]) for text in spellings_of(typed) if len(text) > 2]
    found = [
        f.values[0] for f in options if site.exists(Query(subject=reading.subject.name, filters=[f]), reading.caller)
    ]
    return Filter(field=field.name, op="contains", values=found) if found else None


def _categories(reading: Reading) -> list[tuple[Field, str]]:
    fields = [field for field in reading.subject.fields if field.role in (Role.KIND, Role.CAUSE)]
    pairs = [
        (field, value) for field in fields for value in reading.tagged.known.values(domain_of(reading.subject, field))
    ]
    return pairs if len(pairs) <= _MAX_VALUES_COMPARED else []


def _closest_in_meaning(reading: Reading, typed: str) -> list[tuple[float, Field, str]]:
    pairs = _categories(reading)
    vectors = site.vectors_for([typed.lower(), *(value.lower() for _, value in pairs)]) if pairs else None
    if vectors is None:
        return []
    scored = [
        (float(score), field, value) for score, (field, value) in zip(vectors[1:] @ vectors[0], pairs, strict=True)
    ]
    return sorted(scored, key=lambda each: -each[0])


def _by_meaning(reading: Reading, typed: str) -> Filter | None:
    closest = _closest_in_meaning(reading, typed)
    if (
        not closest
        or closest[0][0] < SAME_MEANING
        or (len(closest) > 1 and closest[1][0] > closest[0][0] - _CLEAR_LEAD)
    ):
        return None
    _, field, value = closest[0]
    reading.notes.append(say(reading.tagged.lang, "read_as", typed=typed, meant=value))
    return Filter(field=field.name, values=[value])


def doubt_about(reading: Reading) -> Unclear:
    """Say what was not understood: a name that nothing has, or other words."""
    tagged, subject = reading.tagged, reading.subject
    stretches = [_as_written(reading, run) for run in runs(reading)]
    texts = [(tagged.typed(*stretch), stretch) for stretch in stretches]
    for typed, stretch in texts:
        if field := _named_field(reading, *stretch):
            what = subject.label(tagged.lang, field.name)
            return Unclear("unknown_name", stretch, _near_values(reading, field, typed), text=typed, what=what)
    near_ones = [value for score, _, value in _closest_in_meaning(reading, texts[0][0])[:3] if score > NEAR_MEANING]
    words = ", ".join(f"“{typed}”" for typed in dict(texts))
    return Unclear("not_understood", texts[0][1], tuple(near_ones), words=words, subject=subject.label(tagged.lang))


def _as_written(reading: Reading, run: list[Span]) -> tuple[int, int]:
    """The whole of the words or codes that these leftovers are part of."""
    tokens = reading.tagged.tokens
    touched = [(a, b) for a, b in chunks(tokens) if a < run[-1].end and b > run[0].start]
    start, end = (touched[0][0], touched[-1][1]) if touched else (run[0].start, run[-1].end)
    name = next((span for span in reading.spans if span.end == start and span.get("value")), None)
    return (name.start if name and len(tokens[start].text) < 3 else start), end  # the "B" of "F-11 B"


def _near_values(reading: Reading, field: Field, typed: str) -> tuple[str, ...]:
    """Those spelt most like it; or all, where they are few."""
    if not site.may_read(reading.caller.user, reading.subject):
        return ()
    values = reading.tagged.known.values(domain_of(reading.subject, field))
    near = process.extract(
        typed, values, scorer=fuzz.WRatio, processor=str.casefold, limit=MAX_CHOICES, score_cutoff=_NEAR_NAME
    )
    return tuple(value for value, _, _ in near) or tuple(values if len(values) <= 2 * MAX_CHOICES else ())


def never_recorded(reading: Reading) -> str:
    """Why no rewording would help, if the site has none of this subject or none of this measure."""
    subject, lang, measures = reading.subject, reading.tagged.lang, reading.frame.measures
    if not site.has_rows(reading.caller.user, subject):
        return say(lang, "no_records", subject=subject.label(lang))
    if measures and not any(map(reading.is_recorded, measures)):
        return say_of_records(lang, "not_recorded", subject=subject.label(lang), field=subject.label(lang, measures[0]))
    return ""


def near_tag(reading: Reading) -> Unclear | None:
    """FLOW_A13 is asked about even where nothing else says that the question is about a sensor."""
    tagged, signals = reading.tagged, register_of(Entity.TAG)
    name = signals.name_of(Entity.TAG)
    tags = (
        tagged.known.values(domain_of(signals, signals.by_name[name]))
        if site.may_read(reading.caller.user, signals)
        else []
    )
    for start, end in chunks(tagged.tokens):
        typed = tagged.typed(start, end)
        is_unknown = "_" in typed and any(start <= span.start < end for span in reading.leftovers)
        near = (
            process.extract(typed, tags, processor=str.casefold, scorer=fuzz.ratio, score_cutoff=_NEAR_TAG)
            if is_unknown
            else []
        )
        if near and near[0][1] < 100:
            choices = tuple(name for name, _, _ in near)
            return Unclear("unknown_name", (start, end), choices, text=typed, what=signals.label(tagged.lang, name))
    return None


def unknown_number(reading: Reading) -> Unclear | None:
    """A code that starts with the rows' own noun, as "PO-12345" does, and that no record has."""
    tagged, subject, user = reading.tagged, reading.subject, reading.caller.user
    if not (site.may_read(user, subject) and site.has_rows(user, subject)):
        return None
    for start, end in (_as_written(reading, run) for run in runs(reading)):
        field, last = _named_field(reading, start, end), tagged.tokens[end - 1]
        has_the_noun = any(span.start == start and span.get("hint") for span in reading.spans)
        if field and field.kind == Kind.ID and has_the_noun and last.is_number:
            typed, what = tagged.typed(start, end), subject.label(tagged.lang, field.name)
            return Unclear("unknown_name", (start, end), _near_values(reading, field, typed), text=typed, what=what)
    return None


def _named_field(reading: Reading, start: int, end: int) -> Field | None:
    """The field that an unknown word would be a value of, if it looks like a name."""
    tokens, subject = reading.tagged.tokens[start:end], reading.subject
    if reading.tagged.typed(start, end).casefold() in grammar("chemicals"):
        return None
    label = next((span for span in reading.spans if span.end == start), None)
    labelled = reading.field_of(label.get("field")) if label else None
    is_code = any(token.is_number for token in tokens) and (any(token.is_word for token in tokens) or len(tokens) > 2)
    is_capitalised = start > 0 and tokens[0].raw[0].isupper() and not reading.tagged.text.isupper()
    if labelled and labelled.is_dimension and (is_code or is_capitalised or labelled.kind == Kind.NAME):
        return labelled
    if _is_a_record_number(reading, start, end, is_code):
        return next((field for field in subject.fields if field.kind == Kind.ID), None)
    return next((field for field in subject.fields if field.kind == Kind.NAME and (is_code or is_capitalised)), None)


def _is_a_record_number(reading: Reading, start: int, end: int, is_code: bool) -> bool:
    """Such as 450012 or "PO 12-345"."""
    first, last = reading.tagged.tokens[start], reading.tagged.tokens[end - 1]
    has_a_noun = any(span.get("hint") and start - 1 <= span.start <= start for span in reading.spans)
    is_long = first.text.isdigit() and len(first.text) > 3
    return is_long or (is_code and has_a_noun and last.is_number and len(last.text) > 2)


def without_leftovers(reading: Reading) -> list[str]:
    """The question as far as it was understood, to offer in its place."""
    if reading.evidence < CLEAR or any(span.senses for span in reading.leftovers):
        return []
    dropped = list(reading.leftovers)
    for span in reading.leftovers:  # with the "on the" that leads up to each
        earlier = reversed(reading.spans[: reading.spans.index(span)])
        dropped += takewhile(lambda each: each.is_idle or each.get("by", "of", "because"), earlier)
    text, tokens = reading.tagged.text, reading.tagged.tokens
    for start, end in sorted({(tokens[span.start].start, tokens[span.end - 1].end) for span in dropped}, reverse=True):
        text = text[:start] + text[end:]
    return [" ".join(text.split()).replace(" ?", "?")]


def understood_share(reading: Reading) -> float:
    """Of the words that carry meaning, the part that the subject accounts for."""
    missed = sum(span.end - span.start for span in reading.leftovers)
    if reading.subject.field_for(Entity.VENDOR) and any(
        span.text in grammar("legal_forms") for span in reading.leftovers
    ):
        missed = 1  # an unknown company's name, however long
    placed = sum(
        any(s.kind not in HARMLESS or s.weight for s in span.senses)
        for span in reading.spans
        if span not in reading.leftovers
    )
    return placed / (placed + missed) if placed + missed else 0
