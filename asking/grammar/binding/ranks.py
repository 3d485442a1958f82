"""Binding superlatives: the highest, the top three, the latest."""

from asking.cues import Cue
from asking.grammar.frames import Rank
from asking.grammar.reading import RANK_CUES, Reading, Span
from asking.tagging.tags import Sense
from asking.tokens import grammar
from domains.catalog import Entity
from domains.query import Filter
from domains.query.spec import COUNT, MAX_ROWS

_ONLY_ALONE = ("high", "low", "besar", "min")  # beside another superlative these are plain adjectives
_OF_FEW = ("least", "paling sedikit", "tersedikit")
_A_FEW = 5  # "the main causes"
_MOST_RANKED = 1000  # beyond it, a number may as well be a year or an amount


def bind_ranks(reading: Reading) -> None:
    for span, sense in reading.unused("latest", "earliest"):
        _bind_pick(reading, span, sense)
    for span, sense in reading.unused(*RANK_CUES):
        _bind_superlative(reading, span, sense)
    for span, _ in reading.unused("rank", "ascending"):
        _bind_sorting(reading, span)
    _bind_runner_up(reading)


def _bind_pick(reading: Reading, span: Span, sense: Sense) -> None:
    frame, span.used = reading.frame, True
    if span.text in ("last time", "terakhir kali"):
        frame.cues.add("last_time")
    dates = [s.field for s in span.senses if s.field] + [n for n in frame.shown if reading.subject.by_name[n].is_time]
    frame.pick = Rank(descending=sense.kind == "latest", by=next(iter(dates), ""), limit=_how_many(reading, span) or 1)


def _bind_superlative(reading: Reading, span: Span, sense: Sense) -> None:
    frame, span.used = reading.frame, True
    if span.text == "more":
        frame.cues.add("compare")
        return
    if sense.kind in ("best", "worst"):
        _ask_which(reading, span)
    rank = _rank(reading, span, sense)
    if _may_rank_either(reading, span):
        frame.cues.add("rows_or_groups")
    if same := next((other for other in frame.ranks if other.descending == rank.descending), None):
        same.limit, same.by = max(same.limit or 1, rank.limit or 1), same.by or rank.by
    elif not _is_idle(reading, span):
        frame.ranks.append(rank)


def _bind_sorting(reading: Reading, span: Span) -> None:
    ranks, span.used = reading.frame.ranks, True
    if not ranks:
        ranks.append(Rank(descending=not reading.any("ascending"), limit=_how_many(reading, span)))
    elif ranks[0].limit == 1:
        ranks[0].limit = None


def _ask_which(reading: Reading, cue: Span) -> None:
    """ "The best field" asks which field, though "peak field output" asks for a day."""
    frame, noun = reading.frame, reading.sense_beside(cue, 1 if reading.tagged.lang == "en" else -1, "field")
    if noun and reading.subject.entity_of(noun.field) == Entity.FIELD and noun.field in frame.shown and not frame.which:
        frame.shown.remove(noun.field)
        frame.which.append(noun.field)


def _bind_runner_up(reading: Reading) -> None:
    """The follow-up "and second?" lengthens the last ranking."""
    spans = [span for span in reading.spans if not (span.is_idle or span.get("mark", "follow", "and", "which", "asks"))]
    if len(spans) == 1 and not spans[0].used and (place := spans[0].get("second", "third")):
        spans[0].used = True
        reading.frame.cues |= {"follow", place.kind}


def _may_rank_either(reading: Reading, cue: Span) -> bool:
    """ "The longest NPT was on which well?" may mean one event or a well's total."""
    subject, earlier = reading.subject, reading.spans[: reading.spans.index(cue)]
    noun = reading.beside(cue, 1 if reading.tagged.lang == "en" else -1)
    if len(subject.key) == 1 or subject.is_series or cue.get("most", "frequent", "fewest") or reading.any("single"):
        return False
    is_asked_after = bool(reading.frame.which) and not _names_a_group(reading, earlier) and not reading.frame.aggs
    return is_asked_after and reading.is_noun(noun) and all(name in subject.by_name for name in reading.frame.which)


def _is_idle(reading: Reading, span: Span) -> bool:
    addresses_the_admin = span.text == "min" and reading.tagged.lang == "id" and not reading.any("highest")
    return addresses_the_admin or (span.text in _ONLY_ALONE and bool(reading.frame.ranks))


def _rank(reading: Reading, span: Span, sense: Sense) -> Rank:
    frame = reading.frame
    implied = next((each for each in span.senses if each.field), None)  # "longest" says what is ranked
    rule = reading.entry(implied.field).get("implies") if implied else None
    is_said_of_it = reading.word_before(span) in ("is", "are")  # "which asset is most overdue"
    asks_for_a_group = set(frame.which) - set(reading.subject.key)  # "which area has the most overdue orders"
    if rule and asks_for_a_group and not is_said_of_it:
        frame.filters.append(Filter(field=rule, values=[True]))
        implied, sense = None, Sense("frequent")
    return Rank(
        descending=_is_descending(reading, implied or sense),
        by=implied.field if implied else COUNT if sense.kind in ("frequent", "fewest") else "",
        limit=_how_many(reading, span) or (_A_FEW if _asks_for_several(reading, span) else 1),
        of_rows=sense.kind != "frequent" and _ranks_rows(reading, span, implied),
        prefers_count=sense.kind in ("most", "worst") or span.text in _OF_FEW,
        seeks_the_best={"best": True, "worst": False}.get(sense.kind),
    )


def _asks_for_several(reading: Reading, cue: Span) -> bool:
    """As "the main causes" and "the lowest uptime wells" do."""
    noun = reading.beside(cue, 1)
    if noun and _asks_for_several_rows(reading, cue, noun):
        return True
    if noun and reading.is_measure(noun.get("field")):
        noun = reading.beside(noun, 1)
    describes_a_plural = noun and noun.text.endswith("s") and _names_a_group(reading, [noun]) and not cue.get("most")
    return reading.frame.has("plural") and (cue.text in ("top", "main", "major") or bool(describes_a_plural))


def _asks_for_several_rows(reading: Reading, cue: Span, noun: Span) -> bool:
    """As "what were the biggest losses?" does, and "which well had the biggest losses?" does not."""
    lead = [token.text for token in reading.tagged.tokens[: cue.start]]
    is_asked = lead[-3:-1] in (["what", "are"], ["what", "were"]) or cue.text in ("main", "major")
    is_of_rows = not (reading.subject.is_series or reading.frame.filled & {"which", "shown", "group_by"})
    return is_asked and is_of_rows and reading.is_noun(noun) and noun.text.endswith("s") and not cue.get("most")


def _is_descending(reading: Reading, sense: Sense) -> bool:
    if sense.kind not in ("best", "worst"):
        return sense.kind not in ("lowest", "fewest")
    measures = reading.frame.measures or (reading.before.measures if reading.before else [])
    declared = map(reading.subject.higher_is_better, measures)
    more_is_better = next((better for better in declared if better is not None), reading.subject.is_periodic)
    return more_is_better == (sense.kind == "best")


def _how_many(reading: Reading, cue: Span) -> int | None:
    for span, sense in reading.unused("second", "third"):
        if reading.distance(span, cue) <= 1 or (cue.get("latest") and span.end > span.start + 1):  # "the one before"
            span.used = True
            return 2 if sense.kind == "second" else 3
    for span, sense in reading.unused("number"):
        amount, is_adjacent = sense.value, reading.distance(span, cue) <= 1
        if span.text == "one" and is_adjacent and span.start > cue.start:
            continue  # "the biggest one"
        counted = reading.beside(span, 1, "value", "flag")
        counts_things = (counted and counted.get("hint", "field", "bucket")) or reading.is_noun(reading.beside(span, 1))
        counts_days = amount.unit == "days" and reading.subject.is_series
        is_plainly_a_count = is_adjacent and counts_things and not span.get("period")
        most = MAX_ROWS - 1 if is_plainly_a_count else _MOST_RANKED
        if 0 < amount.value <= most and (counts_days or (amount.is_whole and (is_adjacent or counts_things))):
            span.used = True
            reading.frame.which += ["day"] if counts_days else []
            return int(amount.value)
    return None


def _ranks_rows(reading: Reading, cue: Span, implied: Sense | None) -> bool:
    """The vendor "with the biggest order" ranks orders; the one "with the highest order value" ranks vendors."""
    if reading.any("single") or (implied and reading.entry(implied.field).get("implies")):
        return not reading.subject.is_series
    if reading.frame.aggs or cue.get("most", "frequent", "fewest"):
        return False
    step = 1 if reading.tagged.lang == "en" else -1  # where the noun stands
    if _describes_the_opening_noun(reading, cue) or (implied and _describes_a_flag(reading, cue, step)):
        return True
    if not (noun := _rows_described(reading, cue, step)):
        return False
    heads: tuple[Cue, ...] = ("field", "unit", "flag") if step > 0 else ("field", "unit")
    return bool(implied) or not reading.sense_beside(noun, step, *heads)


def _describes_a_flag(reading: Reading, cue: Span, step: int) -> bool:
    """As in "the longest NPT, and its cause", but not in "the longest NPT cause"."""
    frame, flag = reading.frame, reading.beside(cue, step)
    if not flag or not flag.get("flag") or frame.which or frame.group_by:
        return False
    nearby = [span for span in reading.spans if span.start < cue.start or (span.start == flag.end and step > 0)]
    return not _names_a_group(reading, nearby)


def _rows_described(reading: Reading, cue: Span, step: int) -> Span | None:
    noun = reading.beside(cue, step, "number", "value", "period")
    if noun and not noun.get("hint") and noun.get("flag"):
        noun = reading.beside(noun, step)
    is_of_rows = noun and noun.get("hint") and not noun.get("field")
    return noun if noun and is_of_rows and not reading.tagged.tokens[noun.end - 1].possessed else None


def _describes_the_opening_noun(reading: Reading, cue: Span) -> bool:
    """As in "the order with the highest value, whose is it?"."""
    opening = next(span for span in reading.spans if not span.is_idle)
    if opening.start >= cue.start or not reading.is_noun(opening) or opening.get("field") or reading.subject.is_series:
        return False
    between = reading.between(opening, cue)
    is_linked = any(span.text in grammar("opens_a_relative") for span in between)
    return is_linked and not _names_a_group(reading, between) and not reading.any("by")


def _names_a_group(reading: Reading, spans: list[Span]) -> bool:
    return any((field := reading.field_of(span.get("field", "asks"))) and field.is_dimension for span in spans)
