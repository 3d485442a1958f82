"""Binding names, categories and flags as filters, with their negations."""

from dataclasses import replace

from domains.catalog import Field, Kind
from domains.keys import name_key
from domains.meanings import meanings_on
from domains.models import Meaning, Signal
from domains.query import Filter, Query, records
from domains.units import Quantity, find_unit
from mcp_router.parser.assembly.binding.negation import take_negation
from mcp_router.parser.assembly.frames import Unclear
from mcp_router.parser.assembly.reading import Reading, Span
from mcp_router.parser.tagging.directory import EXACT, PART, domain_of, stems, synonyms
from mcp_router.parser.tagging.names import WELLS, Match, filter_for
from mcp_router.parser.tagging.tags import Sense
from mcp_router.parser.tokens import say

_MAX_CHOICES_TRIED = 40
_FAR_COMMONER = 3  # times
_MEASURED = {"liquid": Quantity.LIQUID, "gas": Quantity.GAS, "pressure": Quantity.PRESSURE}


def bind_values(reading: Reading) -> None:
    _combine_done_and_late(reading)
    _combine_done_and_days(reading)
    _time_without(reading)
    previous: tuple[Span, Filter] | None = None
    for span, _ in list(reading.unused("value", "flag")):
        sense = _chosen_sense(reading, span)
        if sense is None or span.used:
            continue
        span.used = True
        if (including := _including(reading, span)) and not take_negation(reading, including):
            including.used = True
            reading.frame.cues |= {"all_quality"} if sense.field == reading.subject.trusted else set()
            continue
        _take_label(reading, span, sense.field)
        link = _link(reading, previous[0], span) if previous else None
        negation = take_negation(reading, span)
        was_negated = bool(previous and (previous[1].op == "not_in" or previous[1].values == [False]))
        negated = bool(negation) or (
            was_negated
            and link in ("and", "or")
            and previous is not None
            and (previous[1].field == sense.field or link == "or")
        )
        if negation and _asks_who_has_none(reading, negation):
            reading.frame.cues.add("none")
            negated = False
        if sense.kind == "flag":
            condition = Filter(field=sense.field, values=[sense.value != negated])
        elif sense.value.wells and not sense.value.values and not reading.subject.is_series and not negated:
            condition = filter_for(sense.field, (), sense.value.wells)
        elif negation and negation.get("not_yet") and (earlier := _statuses_before(reading, sense)):
            condition = Filter(field=sense.field, values=list(earlier))
        elif values := _values(reading, span, sense):
            condition = Filter(field=sense.field, op="not_in" if negated else "in", values=list(values))
        else:
            continue
        previous = span, _add(reading, span, condition, previous[1] if previous else None, link)
        reading.bound.append((span, previous[1].field))


def _including(reading: Reading, span: Span) -> Span | None:
    """The word that makes this no filter: "including NPT", "NPT included"."""
    before, after = (reading.beside(span, step, "hint") for step in (-1, 1))
    if before and before.get("including"):
        return before
    closes = after and after.get("including") and not reading.sense_beside(after, 1, "value", "flag", "hint", "field")
    return after if closes and after and after.text in ("included", "diikutkan") else None


def _combine_done_and_late(reading: Reading) -> None:
    """What was delivered is not late any more: it was delivered late. The words file says which rule that is."""
    words = reading.subject.words["fields"]
    for span, sense in reading.unused("flag"):
        rule = words[sense.field].get("once_done")
        dated = words[rule]["dated"] if rule else None
        for done in (
            other
            for other in reading.spans
            if dated and any(s.kind == "done" or (s.kind == "weak_field" and s.field == dated) for s in other.senses)
        ):
            is_apart = any(
                each.get("and", "or", "not", "not_yet")
                for each in reading.spans
                if min(span.start, done.start) - 3 < each.start < max(span.start, done.start)
            )
            if not is_apart and reading.distance(span, done) <= 2:
                span.senses, done.used = [replace(sense, field=rule)], True


def _combine_done_and_days(reading: Reading) -> None:
    """Likewise "delivered over 5 days late" is about the delay of a delivery, not about days past an ETA."""
    words = reading.subject.words["fields"]
    for condition in reading.frame.filters if not reading.any("not", "not_yet") else ():
        rule = words.get(words[condition.field].get("implies"), {}).get("once_done")
        delay = next((name for name, entry in words.items() if rule and entry.get("implies") == rule), None)
        for span in reading.spans if delay else ():
            if delay and any(s.kind == "done" or s.field == words[rule]["dated"] for s in span.senses):
                condition.field, span.used = delay, True


def _time_without(reading: Reading) -> None:
    """ "How many days are we without an LTI?" asks how long ago the last one was."""
    for span, _ in reading.unused("not") if not (reading.subject.is_series or reading.frame.periods) else ():
        before = reading.beside(span, -1, "mark")
        how_long = any(each.text in ("how long", "berapa lama") for each in reading.spans[: reading.spans.index(span)])
        is_in_days = before and before.text in ("days", "hari")
        if span.text in ("without", "tanpa") and (
            is_in_days or (how_long and not (before and reading.is_noun(before)))
        ):
            span.senses = [Sense("since_last")]
            if before and is_in_days:
                before.senses = [Sense("filler")]


def _statuses_before(reading: Reading, sense: Sense) -> list[str]:
    """What is "not yet approved" is still a draft; a delivered order is past that, though it is not "approved"."""
    scale = reading.subject.by_name[sense.field].scale
    meaning = meanings_on(scale).get(name_key(sense.value.values[0])) if scale and sense.value.values else None
    if meaning not in ("approved", "shipped", "in_transit", "in_progress"):
        return []
    stages = Meaning.OPTIONS[scale]
    return [stage.replace("_", " ") for stage in stages[: stages.index(meaning)]]


def _chosen_sense(reading: Reading, span: Span) -> Sense | None:
    value, flag, field = span.get("value"), span.get("flag"), span.get("field")
    known = reading.tagged.known.values
    if flag and value:
        # "Status open" is the company's status where it has one; "open orders" is the rule.
        label = reading.sense_beside(span, -1, "field")
        is_own = value.value.values[0] in known[domain_of(reading.subject, reading.subject.by_name[value.field])]
        neighbours = filter(None, (reading.beside(span, step, "and", "or", "compare") for step in (-1, 1)))
        listed_with_another = any((other := each.get("value")) and other.field == value.field for each in neighbours)
        return value if is_own and ((label and label.field == value.field) or listed_with_another) else flag
    if flag:
        return flag
    assert value
    if field and reading.is_measure(field) and not value.field.startswith("well_") and reading.is_recorded(field.field):
        return None
    weak = span.get("weak_field")
    if weak and reading.is_measure(weak) and reading.is_recorded(weak.field):
        units = [
            s.value
            for each in reading.spans
            for s in each.senses
            if s.kind == "unit" and find_unit(s.value, Quantity.LIQUID)
        ]
        if units or any(each.text in ("volume", "how much") for each in reading.spans):
            return None
    hint = span.get("hint")
    if hint and hint.weight > 1 and not value.field.startswith("well_"):
        others = [s for each in reading.spans if each is not span for s in each.senses if s.kind in ("flag", "value")]
        if any(s.kind == "flag" or s.weight > 0.5 for s in others) or _is_of_all_kinds(reading, span):
            return None
    return value


def _is_of_all_kinds(reading: Reading, word: Span) -> bool:
    """ "Drilling cost" and "drilling, all activities" are of the whole subject, not of the activity so called."""
    fields = (reading.field_of(span.get("field")) for span in reading.spans)
    is_labelled = any(
        reading.field_of(reading.sense_beside(word, step, "field")) is reading.field_of(word.get("value"))
        for step in (-1, 1)
    )
    is_of_all = any(
        span.get("hint") and reading.word_before(span) in ("all", "semua", "seluruh") for span in reading.spans
    )
    return not is_labelled and (is_of_all or any(field and field.is_money for field in fields))


def _take_label(reading: Reading, span: Span, name: str) -> None:
    """The "well" of "well A12" and the "status" of "in created status" ask for nothing."""
    for step in (-1, 1):
        label = reading.beside(span, step, "equals", "not", "not_yet")
        if label and any(_labels(reading, label, sense, span, name) for sense in label.senses if sense.kind == "field"):
            label.used = True
    for span_before in reading.spans[max(0, reading.spans.index(span) - 2) : reading.spans.index(span)]:
        is_well_word = span_before.text in ("well", "sumur", "wellbore", "rig") and span_before.end == span.start
        span_before.used |= bool(span_before.get("equals")) or (
            is_well_word and reading.subject.by_name[name].kind == Kind.NAME
        )


def _labels(reading: Reading, label: Span, sense: Sense, span: Span, name: str) -> bool:
    """Whether a field's word beside a value only says what the value is. "Which well, A12 or B07" still asks."""
    touches, fields = label.end == span.start, reading.subject.by_name
    is_asked = reading.sense_beside(label, -1, "which", "by", "count", "highest", "lowest") or reading.sense_beside(
        label, 1, "which"
    )
    if sense.field == name:
        return touches or not is_asked
    are_categories = all(each in fields and fields[each].kind == Kind.CATEGORY for each in (name, sense.field))
    return are_categories and touches and not is_asked  # "type Fire", where Fire is a category


def _link(reading: Reading, earlier: Span, later: Span) -> str | None:
    """What joins two filters: "and", "or", "" where they touch, and None where other words part them."""
    between = reading.spans[reading.spans.index(earlier) + 1 : reading.spans.index(later)]
    if not between:
        return ""
    links = [span for span in between if span.get("and", "or", "together", "compare") or span.text == ","]
    rest = [span for span in between if span not in links and not (span.is_idle or span.used or span.get("hint"))]
    if rest or not links:
        return None
    return "or" if any(span.get("or") or span.text == "nor" for span in links) else "and"


def _asks_who_has_none(reading: Reading, negation: Span) -> bool:
    """ "Wells with no NPT" are not the wells that have events other than NPT."""
    if negation.text not in ("no", "never", "without", "not", "tanpa", "tidak", "belum") or reading.subject.is_series:
        return False
    if reading.any("highest", "lowest", "most", "frequent", "fewest", "by"):
        return False
    for span in reversed(reading.spans[: reading.spans.index(negation)]):
        field = reading.field_of(span.get("field"))
        if field and not span.used and field.is_dimension and (field.name,) != reading.subject.key:
            return field.kind == Kind.NAME or field.name in ("area", "asset_id", "rig")
        if reading.is_noun(span):
            break
    return False


def _values(reading: Reading, span: Span, sense: Sense) -> tuple[str, ...]:
    match: Match = sense.value
    field, typed = reading.subject.by_name[sense.field], reading.tagged.typed(span.start, span.end)
    values, what = match.values, reading.subject.label(reading.tagged.lang, sense.field)
    if len(match.wells) > 1:
        reading.doubts.append(Unclear("ambiguous", (span.start, span.end), match.wells, text=typed, what=what))
        return ()
    if match.wells and domain_of(reading.subject, field)[0] is Signal:
        values = _described_tags(reading, values)
    if not values:
        reading.doubts.append(Unclear("none_for_well", what=what, well=match.wells[0]))
    elif field.kind == Kind.NAME and len(values) > 1 and not (match.wells and not reading.subject.trusted):
        with_data = [value for value in values[:_MAX_CHOICES_TRIED] if _has_rows(reading, sense.field, value)]
        values = tuple(with_data) if with_data and len(values) <= _MAX_CHOICES_TRIED else values
        if len(values) > 1 and not (
            match.wells and not any(s.kind.startswith("measures_") for each in reading.spans for s in each.senses)
        ):
            reading.doubts.append(Unclear("ambiguous", (span.start, span.end), values, text=typed, what=what))
    elif match.closeness == PART and _is_commoner_in_texts(reading, field, values, typed):
        reading.doubts.append(Unclear("only_a_part", (span.start, span.end), values, text=typed, what=what))
    elif len(values) > 1 and (match.wells or match.closeness == PART):
        reading.frame.pooled.append(sense.field)
    reading.frame.wells += match.wells or (values if domain_of(reading.subject, field) == WELLS else ())
    was_chosen = field.kind == Kind.NAME and not match.wells and len(values) < len(match.values)
    if values and (was_chosen or any(i in reading.tagged.corrected for i in range(span.start, span.end))):
        reading.notes.append(say(reading.tagged.lang, "read_as", typed=typed, meant=", ".join(values)))
    return values


def _is_commoner_in_texts(reading: Reading, field: Field, values: tuple[str, ...], word: str) -> bool:
    """In a register of pipeline incidents, "pipeline" hardly means the one rare cause that has the word."""
    text = next((f.name for f in reading.subject.fields if f.kind == Kind.TEXT), None)
    if not text or field.kind != Kind.CATEGORY or len(reading.subject.key) > 1 or " " in word:
        return False
    if not reading.is_recorded(text):
        return False
    in_texts, in_field = (
        records(Query(subject=reading.subject.name, filters=[condition]), reading.caller).count()
        for condition in (Filter(field=text, op="contains", values=[word]), Filter(field=field.name, values=[*values]))
    )
    return in_texts > _FAR_COMMONER * in_field


def _has_rows(reading: Reading, name: str, value: str) -> bool:
    return records(
        Query(subject=reading.subject.name, filters=[Filter(field=name, values=[value])]), reading.caller
    ).exists()


def _described_tags(reading: Reading, tags: tuple[str, ...]) -> tuple[str, ...]:
    """Those of a well's tags that measure what the question says: its oil rate, its pressure."""
    signals = list(Signal.objects.filter(name__in=tags))
    for span in reading.spans:
        kind = next((s.kind.removeprefix("measures_") for s in span.senses if s.kind.startswith("measures_")), "")
        if not kind and (span.senses or not span.text.isalpha()):
            continue
        wanted = {stems(word) for word in (span.text, kind, *synonyms().get(stems(span.text), ())) if word}

        def is_described(signal: Signal, kind: str = kind, wanted: set[tuple[str, ...]] = wanted) -> bool:
            words = " ".join(stems(f"{signal.name} {signal.long_name} {signal.description}"))
            unit = find_unit(signal.unit, _MEASURED.get(kind))
            by_unit = unit and (kind in _MEASURED or (kind == "flow" and unit.is_rate))
            return bool(by_unit) or any(f" {' '.join(phrase)} " in f" {words} " for phrase in wanted)

        if (described := list(filter(is_described, signals))) or kind:
            signals, span.used = described, True
    return tuple(sorted(signal.name for signal in signals))


def _add(reading: Reading, span: Span, condition: Filter, previous: Filter | None, link: str | None) -> Filter:
    filters, subject = reading.frame.filters, reading.subject
    is_flag = subject.by_name[condition.field].kind == Kind.FLAG
    same = next((f for f in filters if (f.field, f.op) == (condition.field, condition.op)), None)
    if same and is_flag:
        return same
    if same and link == "" and same is previous and subject.by_name[same.field].kind == Kind.CATEGORY:
        # "Offshore North" is one area, not every offshore and every northern one.
        common = [value for value in same.values if value in condition.values]
        if not common and (span.get("value") or Sense("")).value.closeness < EXACT - 1:
            start = reading.spans[reading.spans.index(span) - 1].start
            choices = tuple(map(str, (*same.values, *condition.values)))
            what, typed = subject.label(reading.tagged.lang, same.field), reading.tagged.typed(start, span.end)
            reading.doubts.append(Unclear("unknown_name", (start, span.end), choices, text=typed, what=what))
        same.values = common or [*same.values, *condition.values]
        return same
    if same:
        same.values += [value for value in condition.values if value not in same.values]
        return same
    is_positive = all(f and f.op == "in" and f.values != [False] for f in (previous, condition))
    if previous and is_positive and link and (link == "or" or _exclude_each_other(reading, previous, condition)):
        previous.alternatives.append(condition)
        reading.frame.cues |= {"apart"} if link == "and" else set()
        return previous
    filters.append(condition)
    return condition


def _exclude_each_other(reading: Reading, one: Filter, other: Filter) -> bool:
    """No row is both an LTI and a first aid case, so "and" between such kinds means either."""

    def scales(condition: Filter) -> set[str]:
        field = reading.subject.by_name[condition.field]
        needed = [reading.subject.by_name[name] for need in field.needs for name in need.split("|")]
        return {each.scale for each in (field, *needed) if each.scale}

    shared = scales(one) & scales(other)
    both_flags = all(reading.subject.by_name[f.field].kind == Kind.FLAG for f in (one, other))
    if Meaning.Scale.INJURY in shared:
        return True
    statuses = [f for f in (one, other) if reading.subject.by_name[f.field].kind != Kind.FLAG]
    done = {"delivered", "closed", "cancelled", "completed"}
    return bool(
        shared
        and not both_flags
        and any(meanings_on(next(iter(shared))).get(name_key(str(v))) in done for v in statuses[0].values)
    )
