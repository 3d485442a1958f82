"""Binding names, categories and flags as filters, with their negations."""

from dataclasses import replace

from asking import site
from asking.grammar.binding.names import values_meant
from asking.grammar.binding.negation import take_negation
from asking.grammar.credibility import OF_THE_WELL
from asking.grammar.frames import Unclear
from asking.grammar.reading import RANK_CUES, Reading, Span
from asking.tagging.entries import EXACT, PART, domain_of
from asking.tagging.names import filter_for
from asking.tagging.tags import Sense
from asking.tagging.words import WEAK
from asking.tokens import grammar
from domains.catalog import Entity, Kind, Role
from domains.models import Meaning
from domains.query import Filter
from domains.units import Quantity, find_unit

_SIZES = ("biggest", "largest", "smallest", "terbesar", "paling besar", "terkecil")


def bind_values(reading: Reading) -> None:
    previous: tuple[Span, Filter] | None = None
    for span, _ in list(reading.unused("value", "flag")):
        sense = _chosen_sense(reading, span)
        if sense is None or span.used:
            continue
        span.used = True
        if (including := _including(reading, span)) and not take_negation(reading, including):
            including.used = True
            reading.frame.cues |= {"all_quality"} if _is_left_out(reading, sense) else set()
            continue
        _take_label(reading, span, sense.field)
        link, earlier = (_link(reading, previous[0], span), previous[1]) if previous else (None, None)
        reading.frame.cues |= {"or"} if link == "or" else set()
        if condition := _condition(reading, span, sense, _carries_a_negation(earlier, link, sense)):
            previous = span, _add(reading, span, condition, earlier, link)
            reading.bound.append((span, previous[1].field))
            if _asks_which_of_a_kind(reading, span, sense):
                span.used, span.senses = False, [replace(sense, kind="field", value=None)]


def _asks_which_of_a_kind(reading: Reading, span: Span, sense: Sense) -> bool:
    """ "Which pump" and "how many pumps" keep to the pumps, and ask about each. "Pump work orders" does not."""
    if sense.kind != "value" or sense.value.taken_as != "taken_as_kind":
        return False
    after = next((each for each in reading.spans if each.start == span.end), None)
    if reading.tagged.lang == "en" and after and after.get("hint", "flag", "field") and not span.text.endswith("s"):
        return False
    asks_first = reading.sense_beside(span, -1, "which", "count", "by", "amount")
    counts_times = any(each.text.endswith(("times", "kali")) for each in reading.spans)
    return bool((asks_first and not counts_times) or reading.sense_beside(span, 1, "which") or reading.any(*RANK_CUES))


def _is_left_out(reading: Reading, sense: Sense) -> bool:
    """Whether such rows count only when they are asked for, as bad readings and rejected tests do."""
    subject = reading.subject
    statuses = [subject.left_out, subject.name_of(Role.STATUS)] if subject.left_out else []
    return sense.field in (subject.trusted, *statuses)


def _carries_a_negation(earlier: Filter | None, link: str | None, sense: Sense) -> bool:
    """ "Except A12 and B07" leaves out both, and so does "not late or cancelled"."""
    if not earlier or not _is_negated(earlier):
        return False
    return link == "or" or (link == "and" and earlier.field == sense.field)


def _is_negated(condition: Filter) -> bool:
    return condition.op == "not_in" or condition.values == [False]


def _condition(reading: Reading, span: Span, sense: Sense, negated: bool) -> Filter | None:
    if negation := take_negation(reading, span):
        negated = not _asks_who_has_none(reading, negation)
        reading.frame.cues |= set() if negated else {"none"}
    if negated and negation and _is_still_to_do(reading, span, sense, negation):
        return Filter(field=reading.subject.name_of(Role.UNFINISHED), values=[True])
    if sense.kind == "flag":
        return Filter(field=sense.field, values=[sense.value != negated])
    if sense.value.wells and not (sense.value.values or reading.subject.is_series or negated):
        return filter_for(sense.field, (), sense.value.wells)
    if negation and negation.get("not_yet") and (earlier := _statuses_before(reading, sense)):
        return Filter(field=sense.field, values=list(earlier))
    values = values_meant(reading, span, sense)
    return Filter(field=sense.field, op="not_in" if negated else "in", values=list(values)) if values else None


def _is_still_to_do(reading: Reading, span: Span, sense: Sense, negation: Span) -> bool:
    """What is "not delivered yet" or "not done" is still awaited, which a cancelled order is not."""
    subject, field = reading.subject, reading.subject.by_name[sense.field]
    labels = (each.get("field") for each in reading.spans)
    names_the_status = any(label and subject.role_of(label.field) == Role.STATUS for label in labels)
    if negation.text not in grammar("denies") or names_the_status or not subject.name_of(Role.UNFINISHED):
        return False
    if reading.sense_beside(span, 1, "or"):
        return False  # "not delivered or cancelled" says which
    if sense.kind == "flag":
        return field.role == Role.FINISHED and sense.value
    meanings = {site.meanings(field.scale).of(value) for value in sense.value.values} if field.scale else set()
    is_awaited = negation.get("not_yet") or any(each.text in grammar("awaits") for each in reading.spans)
    return bool(is_awaited) and meanings in ({"delivered"}, {"completed"})


def _including(reading: Reading, span: Span) -> Span | None:
    """The word that makes this no filter: "including NPT", "NPT included"."""
    before, after = (reading.beside(span, step, "hint") for step in (-1, 1))
    if before and before.get("including"):
        return before
    closes = after and after.get("including") and not reading.sense_beside(after, 1, "value", "flag", "hint", "field")
    return after if closes and after and after.text in ("included", "diikutkan") else None


def _statuses_before(reading: Reading, sense: Sense) -> list[str]:
    """What is "not yet approved" is still a draft; a delivered order is past that, though it is not "approved"."""
    scale = reading.subject.by_name[sense.field].scale
    meaning = site.meanings(scale).of(sense.value.values[0]) if scale and sense.value.values else None
    if meaning not in ("approved", "shipped", "in_transit", "in_progress"):
        return []
    stages = Meaning.OPTIONS[scale]
    return [stage.replace("_", " ") for stage in stages[: stages.index(meaning)]]


def _chosen_sense(reading: Reading, span: Span) -> Sense | None:
    """The flag or the value that a span is. None where its word is meant as something else."""
    value, flag = span.get("value"), span.get("flag")
    if flag and span.get("field") and reading.sense_beside(span, -1, "by"):
        return None  # a column of yes and no is a flag, but is also grouped by
    if flag or not value:
        return value if value and _is_the_companys_word(reading, span, value) else flag
    field = reading.subject.by_name[value.field]
    is_of_the_well = field.entity == Entity.WELL or field.role in OF_THE_WELL
    is_another_word = not is_of_the_well and (_is_a_measure(reading, span) or _is_the_subject(reading, span))
    return None if is_another_word or _is_a_verb(reading, span, value) else value


def _is_the_companys_word(reading: Reading, span: Span, value: Sense) -> bool:
    """ "Status open" is the company's status where it has one; "open orders" is the rule."""
    stored = reading.tagged.known.values(domain_of(reading.subject, reading.subject.by_name[value.field]))
    neighbours = filter(None, (reading.beside(span, step, "and", "or", "compare") for step in (-1, 1)))
    beside = [reading.sense_beside(span, -1, "field"), *(each.get("value") for each in neighbours)]
    return value.value.values[0] in stored and any(sense and sense.field == value.field for sense in beside)


def _is_a_measure(reading: Reading, span: Span) -> bool:
    """A spill is a category, but "barrels of spill" and "spilled" are its volume."""
    counts_them = reading.sense_beside(span, -1, "count") and reading.tagged.lang == "en"
    if (counts_them or any(each.text == "berapa kali" for each in reading.spans)) and not span.get("field"):
        return False  # "how many spills, and what volume?" counts the spills
    units = [sense.value for each in reading.spans for sense in each.senses if sense.kind == "unit"]
    asks_a_volume = any(find_unit(unit, Quantity.LIQUID) for unit in units) or any(
        each.text in ("volume", "how much") for each in reading.spans
    )
    sizes = (reading.beside(span, step) for step in (-1, 1))
    asks_a_size = any(each and each.text in _SIZES for each in sizes)  # "the biggest spill"
    senses = (span.get("field"), span.get("weak_field") if asks_a_volume or asks_a_size else None)
    return any(sense and reading.is_measure(sense) and reading.is_recorded(sense.field) for sense in senses)


def _others(reading: Reading, span: Span) -> list[Sense]:
    return [s for each in reading.spans if each is not span for s in each.senses if s.kind in ("flag", "value")]


def _is_the_subject(reading: Reading, span: Span) -> bool:
    """The "drilling" of "drilling NPT" is no activity."""
    if not (hint := span.get("hint")) or hint.weight <= WEAK:
        return False
    return any(s.kind == "flag" or s.weight >= WEAK for s in _others(reading, span)) or _is_of_all_kinds(reading, span)


def _is_a_verb(reading: Reading, span: Span, value: Sense) -> bool:
    """ "The workovers we completed" are no completions, and "the NPT of wells it drilled" is not of drilling."""
    says_the_kind = any(s.kind == "flag" or s.field == value.field for s in _others(reading, span))
    is_the_subjects_verb = any(s.kind == "filler" and s.subject for s in span.senses)
    return is_the_subjects_verb and says_the_kind and value.value.closeness < EXACT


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
    if fields[name].kind == Kind.FLAG and fields[name].needs == (sense.field,):
        return touches and not is_asked and reading.subject.role_of(sense.field) == Role.STATUS  # "status unfinished"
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
            return field.entity not in (None, Entity.FIELD)
        if (bucket := span.get("bucket")) and not span.used and bucket.value in ("week", "month", "quarter", "year"):
            return True
        if reading.is_noun(span):
            break
    return False


def _add(reading: Reading, span: Span, condition: Filter, previous: Filter | None, link: str | None) -> Filter:
    """Return the filter that now holds the condition."""
    filters, kind = reading.frame.filters, reading.subject.by_name[condition.field].kind
    if same := next((f for f in filters if (f.field, f.op) == (condition.field, condition.op)), None):
        overlaps = link is None and not set(same.values).isdisjoint(condition.values)  # "trips of the compressor"
        if kind == Kind.CATEGORY and same is previous and (link == "" or overlaps):
            _join_words(reading, span, same, condition)
        elif kind != Kind.FLAG:
            same.values += [value for value in condition.values if value not in same.values]
        return same
    if previous and link and _are_alternatives(reading, previous, condition, link):
        previous.alternatives.append(condition)
        reading.frame.cues |= {"apart"} if link == "and" else set()
        return previous
    filters.append(condition)
    return condition


def _join_words(reading: Reading, span: Span, first: Filter, second: Filter) -> None:
    """ "Offshore North" is one area, not every offshore and every northern one."""
    common, both = [value for value in first.values if value in second.values], [*first.values, *second.values]
    if not common and (sense := span.get("value")) and sense.value.closeness == PART:
        start = reading.spans[reading.spans.index(span) - 1].start
        what, typed = reading.subject.label(reading.tagged.lang, first.field), reading.tagged.typed(start, span.end)
        reading.doubts.append(Unclear("unknown_name", (start, span.end), tuple(map(str, both)), text=typed, what=what))
    first.values = common or both


def _are_alternatives(reading: Reading, one: Filter, other: Filter, link: str) -> bool:
    are_positive = all(f.op == "in" and not _is_negated(f) for f in (one, other))
    return are_positive and (link == "or" or _exclude_each_other(reading, one, other))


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
        and any(site.meanings(next(iter(shared))).of(str(v)) in done for v in statuses[0].values)
    )
