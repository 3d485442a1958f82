"""Binding measures, their units and their aggregates."""

from babel.numbers import is_currency

from asking import site
from asking.cues import Cue
from asking.grammar.binding.thresholds import takes_unit
from asking.grammar.reading import RANK_CUES, Reading, Span
from asking.tagging.words import WEAK
from domains.catalog import Agg, Role
from domains.query import Filter
from domains.units import Quantity, find_unit

_AGGS: dict[Cue, Agg] = {"mean": Agg.MEAN, "median": Agg.MEDIAN, "stddev": Agg.STDDEV, "sum": Agg.SUM}
_ONE = ("a", "an", "one", "each", "satu", "sebuah")
_ONLY = ("only", "denominated", "hanya", "khusus")
Mentions = list[tuple[Span, str]]


def bind_measures(reading: Reading) -> None:
    named = _with_verbs(reading, _named_measures(reading)) or _quantity_of_an_item(reading)
    named = _of_one_item(reading, named)
    reading.frame.measures = list(dict.fromkeys(name for _, name in sorted(named, key=lambda each: each[0].start)))
    measuring = [*(span for span, _ in named), *_bind_units(reading)]
    _bind_aggregates(reading, named)
    _settle_counts(reading, measuring)
    _bind_consequences(reading, named)


def _named_measures(reading: Reading) -> Mentions:
    names_one = any(reading.is_measure(span.get("field")) for span in reading.spans)
    found = []
    for span, sense in reading.unused("field", "weak_field"):
        is_a_particle = span.get("fall") and names_one  # the "down" of "oil went down"
        if reading.is_measure(sense) and not is_a_particle:
            span.used = True
            found.append((span, sense.field))
    return found


def _quantity_of_an_item(reading: Reading) -> Mentions:
    """ "How many drums" and "how many pumps did we buy" count no rows. "How much barite" may also mean its value."""
    subject = reading.subject
    quantity = subject.field_with(Role.QUANTITY)
    for span, sense in reading.unused("count", "amount") if quantity and reading.any("topic") else ():
        following = reading.beside(span, 1)
        is_of_rows = following and (following.get("field") or ((hint := following.get("hint")) and hint.weight > WEAK))
        if quantity and not (is_of_rows or span.text.endswith(("times", "kali"))):
            span.used = True
            reading.frame.cues.add("amount")
            return [(span, quantity.name), *[(span, subject.name_of(Role.COST))] * (sense.kind == "amount")]
    return []


def _of_one_item(reading: Reading, named: Mentions) -> Mentions:
    """What "a pump" costs is its price, and not the value of all that were bought."""
    price, cost = map(reading.subject.name_of, (Role.PRICE, Role.COST))
    is_one = price and any(span.get("topic") and reading.word_before(span) in _ONE for span in reading.spans)
    return [(span, price if name == cost and is_one else name) for span, name in named]


def _with_verbs(reading: Reading, named: Mentions) -> Mentions:
    """The verb "inject" turns water into water injection; beside "produce" it asks for both."""
    verbs = [span for span in reading.spans if span.get("verb") and not (span.used and span.get("value"))]
    turns = {sense.value: sense.field for span in verbs for sense in span.senses if sense.kind == "verb"}
    for span in verbs:
        span.used = True
    if turned := [(verbs[0], turns[name]) for _, name in named if name in turns]:
        return _unturned(reading, named, turns) + turned
    recorded = list(filter(reading.is_recorded, turns.values())) or list(turns.values())[:1]
    return named + [(verbs[0], name) for name in recorded]


def _unturned(reading: Reading, named: Mentions, turns: dict[str, str]) -> Mentions:
    if any((hint := span.get("hint")) and hint.weight > WEAK for span in reading.spans):
        return named
    if any(_is_asked_beside_the_verb(reading, span) for span, _ in named):
        return named
    for threshold in reading.frame.thresholds:
        threshold.field = turns.get(threshold.field, threshold.field)
    return [(span, name) for span, name in named if name not in turns]


def _is_asked_beside_the_verb(reading: Reading, measure: Span) -> bool:
    """ "Produced water and injection" are two figures."""
    link = reading.beside(measure, 1)
    is_joined = link and link.get("and", "compare") and reading.sense_beside(link, 1, "verb")
    return measure.end > measure.start + 1 and bool(is_joined)


def _bind_units(reading: Reading) -> list[Span]:
    subject, frame, bound = reading.subject, reading.frame, []
    currency = subject.name_of(Role.CURRENCY)
    convertible = [*subject.by_name, *(ratio.name for ratio in subject.ratios if ratio.quantity)]
    for span, sense in reading.unused("unit"):
        if not any(takes_unit(subject, name, sense.value) for name in convertible):
            continue
        if reading.word_before(span) == "per" and find_unit(sense.value, Quantity.LENGTH):
            continue  # a cost per metre is not a depth in metres
        span.used = True
        before = reading.beside(span, -1)
        if before and frame.units and before.get("not", "follow"):
            before.used = True  # "in cubic metres, not barrels"
        elif before and before.get("not") and currency and is_currency(sense.value):
            before.used = True
            frame.filters.append(Filter(field=currency, op="not_in", values=[sense.value]))
        elif currency and is_currency(sense.value) and _says_which_rows(reading, span):
            frame.filters.append(Filter(field=currency, values=[sense.value]))
        else:
            frame.units.append(sense.value)
            bound.append(span)
    if reading.any("converted") and not any(map(is_currency, frame.units)):
        frame.units.append(site.currency())
    currencies = list(dict.fromkeys(filter(is_currency, frame.units)))
    if len(currencies) > 1 and currency:  # "in dollars and rupiah" asks for each
        frame.units = [unit for unit in frame.units if unit not in currencies]
        frame.filters.append(Filter(field=currency, values=list(currencies)))
    return bound


def _says_which_rows(reading: Reading, currency: Span) -> bool:
    """ "Rupiah orders", "our USD spend" and "in USD only" select rows. "The total in USD" may ask to convert."""
    neighbours = [s for s in reading.spans if s.start == currency.end or s.end == currency.start]
    is_joined = any(span.get("and", "or", "compare") for span in neighbours)
    noun = next((s for s in neighbours if (s.start == currency.end) == (reading.tagged.lang == "en")), None)
    is_restricted = any(span.text in _ONLY for span in reading.spans) or reading.word_before(currency) == "our"
    return not (is_joined or reading.any("converted")) and (reading.is_noun(noun) or is_restricted)


def _bind_aggregates(reading: Reading, named: Mentions) -> None:
    frame, found = reading.frame, []
    for span, sense in reading.unused(*_AGGS):
        span.used = True
        found.append((span, _AGGS[sense.kind]))
    frame.aggs = list(dict.fromkeys(agg for _, agg in found))
    if len(frame.aggs) > 1 and len(frame.measures) > 1:  # "total oil and average pressure"
        for span, name in named:
            frame.paired[name] = min(found, key=lambda each: abs(each[0].end - span.start - 0.1))[1]


def _bind_consequences(reading: Reading, named: Mentions) -> None:
    """ "Incidents with injuries" and "the last time someone was hurt" are about the rows that had any."""
    frame = reading.frame
    for span, name in (each for each in named if reading.entry(each[1]).get("is_rare")):
        noun = next((other for other in reading.spans if other.start < span.start and reading.is_noun(other)), None)
        qualifies = noun and not any(
            other.get("and", "count", "amount", "sum", "by", *RANK_CUES) for other in reading.between(noun, span)
        )
        if (
            (qualifies or reading.any("latest", "earliest"))
            and not reading.any("mean")
            and not any(f.field == name for f in frame.filters)
        ):
            frame.filters.append(Filter(field=name, op="gt", values=[0]))
            if noun and reading.word_before(noun) == "berapa":
                frame.cues.add("count")


def _settle_counts(reading: Reading, measuring: list[Span]) -> None:
    """ "How many hours" and "jumlah biaya" count nothing, and "berapa PO" does."""
    for span, _ in reading.unused("count"):
        following = reading.beside(span, 1, "value", "sum", "distinct")  # then past the "NPT" or "rig" of those hours
        if following and following not in measuring and following.get("flag", "field") and not following.get("hint"):
            following = reading.beside(following, 1)
        if following in measuring or (following and measuring and following.text in ("people", "orang")):
            span.used = True
            reading.frame.cues.add("amount")
    if _times_readings(reading) or (not measuring and _asks_berapa_of_rows(reading)):
        reading.frame.cues.add("count")


def _times_readings(reading: Reading) -> bool:
    """ "How long was it over 80?" counts readings, and the count is told with the time that they span."""
    is_compared = any(reading.subject.role_of(f.field) == Role.VALUE for f in reading.frame.filters)
    return is_compared and any(span.text in ("how long", "berapa lama") for span in reading.spans)


def _asks_berapa_of_rows(reading: Reading) -> bool:
    nouns = (reading.beside(span, 1, "value") for span, _ in reading.unused("amount") if span.text == "berapa")
    return any(noun and noun.get("hint") and not noun.get("flag") for noun in nouns)
