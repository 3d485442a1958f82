"""Binding dimensions and time buckets to their uses: "by vendor", "which well", "how many days", or a mention."""

from typing import Literal

from asking.cues import Cue
from asking.grammar.reading import RANK_CUES, Reading, Span
from asking.tagging.tags import Sense
from asking.tokens import grammar
from domains.catalog import Kind
from domains.units import Quantity

Use = Literal["by", "which", "count", ""]  # the last is a mere mention
_ADJECTIVES: tuple[Cue, ...] = ("value", "flag", "distinct", "number", "weak_field", "of")
_EACH = ("per", "each", "every", "tiap", "setiap", "which")
_WHICH_AFTER = ("mana", "apa", "yang mana", "apa saja", "mana saja")  # Indonesian asks after the noun
_ALL = ("all", "semua", "seluruh")


def bind_groups(reading: Reading) -> None:
    _bind_clock_bucket(reading)
    previous = None
    for span, sense in reading.unused("every", "field", "asks", "bucket"):
        if not (name := _group_named(reading, span, sense)):
            continue
        if sense.kind == "field" and _qualifies_a_measure(reading, span) and not _is_asked_for(reading, span):
            span.used = True  # "rig hours" asks for no rig
            continue
        use: Use = (
            "by" if sense.kind == "every" else "which" if sense.kind == "asks" else _use_of(reading, span, previous)
        )
        if sense.kind != "every" and span.get("bucket") and not _is_a_bucket(reading, span, name, use):
            continue
        span.used, previous = True, span if use == "by" else None
        if use or span.get("bucket") or not _is_everything(reading, span):
            _fill_slot(reading, span, name, use)
    for span, sense in reading.unused("field", "weak_field"):
        if (field := reading.field_of(sense)) and field.kind != Kind.NUMBER:
            span.used = True
            if sense.kind == "field" or reading.is_recorded(field.name):
                reading.frame.shown.append(field.name)
    _ask_for_the_rows_too(reading)


def _ask_for_the_rows_too(reading: Reading) -> None:
    """ "Which order is it, and who is the vendor?" asks for the order, not for a count by vendor."""
    key, frame = reading.subject.key, reading.frame
    for noun in (span for span in reading.spans if span.get("hint") and not span.get("field")):
        asking = reading.beside(noun, -1 if reading.tagged.lang == "en" else 1)
        is_a_compound = reading.tagged.lang == "en" and reading.sense_beside(noun, 1, "field")
        if len(key) == 1 and frame.which and asking and asking.get("which") and not is_a_compound:
            frame.which += [name for name in key if name not in frame.which]


def _group_named(reading: Reading, span: Span, sense: Sense) -> str:
    if bucket := sense if sense.kind == "every" else span.get("bucket"):
        return str(bucket.value) if reading.subject.time else ""
    field = reading.subject.by_name.get(sense.field)
    return field.name if field and (field.is_dimension or reading.entry(field.name).get("is_code")) else ""


def _fill_slot(reading: Reading, span: Span, name: str, use: Use) -> None:
    frame = reading.frame
    if use == "count":
        frame.count_of = name
    else:
        slot = frame.group_by if use == "by" else frame.which if use == "which" or span.get("bucket") else frame.shown
        slot += [name] if name not in slot else []
    if use != "by" and reading.tagged.lang == "en" and span.text.endswith("s") and span.text != "status":
        frame.cues.add("plural")


def _is_a_bucket(reading: Reading, span: Span, name: str, use: Use) -> bool:
    """Whether a word such as "hours" or "day" divides time here, rather than measuring it or asking for a date."""
    if name in ("hour", "minute"):
        before = reading.beside(span, -1)
        return bool((before and before.text in _EACH) or (use == "by" and reading.subject.trusted))
    if span.get("unit") and _measures_time(reading, span, use):
        return False
    if use or reading.any(*RANK_CUES, "latest", "earliest", "gt", "lt", "zero", "list"):
        return True
    if span is reading.spans[0] and (reading.subject.is_periodic or name != "day") and reading.any("not"):
        return True  # "days with no oil"
    if span.get("field"):
        reading.frame.cues.add("when")
    span.used = bool(span.get("field") or name == "day" or reading.frame.periods)
    return False


def _measures_time(reading: Reading, span: Span, use: Use) -> bool:
    """ "How many days of NPT" is a duration, where "on how many days was there NPT" counts them."""
    if reading.subject.is_series or not any(field.quantity == Quantity.DURATION for field in reading.subject.fields):
        return False
    if use == "count":
        link = " ".join(token.text for token in reading.tagged.tokens[span.end : span.end + 3])
        is_days_with = any(f"{link} ".startswith(f"{words} ") for words in grammar("after_counted_days"))
        return reading.spans[0].text != "on" and not (
            is_days_with or reading.any("distinct") or reading.frame.thresholds
        )
    return not use and not reading.any(*RANK_CUES)


def _is_asked_for(reading: Reading, span: Span) -> bool:
    before = reading.governing(span, *_ADJECTIVES, "hint")
    return bool(reading.sense_beside(span, -1, "by", "which") or (before and before.text == "which"))


def _qualifies_a_measure(reading: Reading, span: Span) -> bool:
    after = reading.beside(span, 1)
    if not after or after.start != span.end or reading.tagged.lang != "en" or span.text.endswith("s"):
        return False
    return reading.is_measure(after.get("field")) or after.text == "hours"


def _is_everything(reading: Reading, span: Span) -> bool:
    """The words "all sites" ask for no breakdown."""
    return reading.word_before(span) in _ALL and not reading.any("list", *RANK_CUES)


def _use_of(reading: Reading, span: Span, previous: Span | None) -> Use:
    """`previous` is the group before it, in a list such as "by well and month"."""
    before, after = _governing(reading, span), reading.beside(span, 1, "value", "flag", "hint")
    if _is_a_breakdown(reading, span, before, previous) or (after and after.text in ("wise", "breakdown", "split")):
        return "by"
    if counting := _counting(reading, span, before):
        counting.used = True
        return "count"
    asks_first = before and before.get("which") and before.text not in _WHICH_AFTER
    asks_last = after and (after.text in _WHICH_AFTER or (after.text == "berapa" and span.get("bucket")))
    return "which" if asks_first or asks_last else ""


def _governing(reading: Reading, span: Span) -> Span | None:
    """Past the subject's own noun too: "by PO status", "which NPT cause"."""
    before = reading.governing(span, *_ADJECTIVES)
    earlier = reading.governing(before) if before and before.get("hint") and not before.get("field") else None
    return earlier if earlier and earlier.get("by", "which") else before


def _is_a_breakdown(reading: Reading, span: Span, before: Span | None, previous: Span | None) -> bool:
    touching = reading.beside(span, -1)
    if touching and touching.get("by"):
        return True
    is_listed = touching and (touching.get("and") or touching.text == ",")
    if previous and touching and is_listed and reading.beside(touching, -1) is previous:
        return True
    return bool(before and before.get("by") and not any(each.get("value") for each in reading.between(before, span)))


def _counting(reading: Reading, span: Span, before: Span | None) -> Span | None:
    """The "how many" that counts these. Indonesian may ask last: "sumur injeksi ada berapa"."""
    is_of_the_rows = reading.sense_beside(span, -1, "of") and reading.is_noun(span)
    is_pointed_at = any(token.text in ("itu", "tersebut") for token in reading.tagged.tokens[span.end : span.end + 1])
    if before and (before.get("count") or before.text == "berapa") and not (is_of_the_rows or is_pointed_at):
        return before
    spans = [other for other in reading.spans if other is span or not (other.is_idle or other.get("mark"))]
    return spans[-1] if spans[0] is span and spans[-1].text == "ada berapa" else None


def _bind_clock_bucket(reading: Reading) -> None:
    """Such as "5-minute averages" or "every 2 hours"."""
    for span, sense in reading.unused("number") if reading.subject.trusted else ():
        amount, neighbours = sense.value, filter(None, (reading.beside(span, step) for step in (-1, 1)))
        is_a_step = amount.unit in ("minutes", "hours") and amount.value.is_integer() and 0 < amount.value < 10_000
        if is_a_step and any(other.get("by", "mean") or other.text == "interval" for other in neighbours):
            span.used = True
            reading.frame.group_by.append(f"{int(amount.value)}{amount.unit.removesuffix('s')}")
