"""Telling the part from the whole: in "what share of open orders is Baker's", Baker is the part."""

from asking.grammar.reading import Reading, Span
from domains.catalog import Entity, Kind, Role
from domains.query.spec import is_bucket

Bound = list[tuple[Span, str]]
_SETS_THE_SCENE = ("in", "for", "at", "of", "out of", "among", "di", "dari", "untuk", "pada", "di antara")
_OWNS_THE_WHOLE = {"their": 0, "its": 0, "mereka": 1}  # how many words lie between "of" and each
_OPENS_A_PREDICATE = ("yang", "are", "is", "were", "was", "been")


def bind_share(reading: Reading) -> None:
    frame, cues = reading.frame, [span for span, _ in reading.unused("share")]
    for cue in cues:
        cue.used = True
        frame.cues.add("share")
    is_a_change = len(frame.periods) > 1 or (reading.any("change", "fall", "rise") and not reading.any("because"))
    if not cues or is_a_change:
        return
    if _only_names_the_unit(reading):
        frame.cues.discard("share")
        return
    exception = reading.subject.exceptions
    out_of = next((span for span, _ in reading.unused("of") if span.start > cues[0].start), None)
    fields = [(span, name) for span, name in reading.bound if name in reading.subject.by_name]
    bound = [(span, name) for span, name in fields if name != exception]
    if len(bound) < len(fields) and _is_of_all_activity(reading, cues[0], out_of, bound):
        frame.filters = [f for f in frame.filters if f.field != exception]
        frame.measures = [ratio.name for ratio in reading.subject.ratios if ratio.where == exception]
        frame.units, frame.cues = [], frame.cues - {"share"}
        return
    if frame.wells:  # a well is part of its field, never the reverse
        bound = [(span, name) for span, name in bound if reading.subject.entity_of(name) != Entity.FIELD]
    part = {name for _, name in _part(reading, cues[0], out_of, bound)}
    frame.share = [f for f in frame.filters if f.field in part]
    frame.filters = [f for f in frame.filters if f.field not in part]


def _only_names_the_unit(reading: Reading) -> bool:
    """A water cut is in per cent, and is no well's share of anything."""
    frame, ratios = reading.frame, reading.subject.ratio_by_name
    declared = (ratios.get(name) or reading.subject.by_name.get(name) for name in frame.measures)
    is_in_per_cent = all(each and each.unit == "%" for each in declared)
    return bool(frame.measures) and is_in_per_cent and not frame.thresholds and not list(reading.unused("of"))


def _is_of_all_activity(reading: Reading, cue: Span, out_of: Span | None, bound: Bound) -> bool:
    """Whether NPT is the part, as in "NPT % on A12", and not the whole, as in "A12's share of all NPT"."""
    frame, exception = reading.frame, reading.subject.exceptions
    if reading.subject.name_of(Role.CAUSE) in (
        *(name for _, name in bound),
        *frame.group_by,
        *frame.which,
        *frame.shown,
    ):
        return False
    if not out_of or not any(span.start > out_of.start for span, name in reading.bound if name == exception):
        return True
    if any(
        name == exception and reading.word_before(span) in _OPENS_A_PREDICATE and span.start > out_of.end + 1
        for span, name in reading.bound
    ):
        return True  # "what share of the time on A12 was NPT"
    fields = [reading.subject.by_name[name] for _, name in bound]
    # "The percentage of NPT on A12" names no part.
    only_wells = all(field.entity == Entity.WELL or "__" in field.attr for field in fields)
    names_a_part = any(span.start < cue.start for span, _ in bound) or reading.any("all_time")
    names_a_part |= any(span.text in ("all", "from", "came", "come") for span in reading.spans)
    return (
        out_of.start == cue.end
        and cue.text.startswith(("percent", "persentase", "%"))
        and only_wells
        and not names_a_part
    )


def _part(reading: Reading, cue: Span, out_of: Span | None, bound: Bound) -> Bound:
    groups = (*reading.frame.group_by, *reading.frame.which)
    if groups:
        ungrouped = [(span, name) for span, name in bound if name not in groups]
        return _part_of_each_group(reading, cue, out_of, ungrouped, all(map(is_bucket, groups)))
    inside = [(span, name) for span, name in bound if out_of and cue.start < span.start < out_of.start]
    before = [(span, name) for span, name in bound if span.start < cue.start]
    if reading.spans[0].text in _SETS_THE_SCENE or (
        bound and bound[-1] not in before and reading.word_before(bound[-1][0]) in _OPENS_A_PREDICATE
    ):
        before = []
    if out_of and any(span.start - out_of.end == _OWNS_THE_WHOLE.get(span.text) for span in reading.spans):
        before = []  # "I am meeting Baker. What share of their orders came late?"
    only_asks = sum(bool(span.get("share")) for span in reading.spans) == 1 and cue.text.startswith(("per", "%"))
    if only_asks and not out_of and any(reading.subject.by_name[name].kind == Kind.FLAG for _, name in bound[-1:]):
        before = []  # "Halliburton: what percent late?"
    return inside or before[-1:] or bound[-1:]


def _part_of_each_group(reading: Reading, cue: Span, out_of: Span | None, bound: Bound, is_over_time: bool) -> Bound:
    """Nothing where the groups are themselves the parts, as in "the share of A12's gas by month"."""
    fields = reading.subject.by_name
    names = [(s, name) for s, name in bound if fields[name].kind == Kind.NAME or fields[name].entity == Entity.FIELD]
    is_whose = out_of and not cue.text.startswith(("per", "%"))  # "A12's share of NPT by cause"
    owner = [(span, name) for span, name in names if is_whose and reading.beside(cue, -1) is span]
    if part := owner or [each for each in bound if each not in names][-1:]:
        return part

    def owns_the_whole(span: Span) -> bool:
        following = "".join(token.text for token in reading.tagged.tokens[span.end : span.end + 1])
        if not out_of or out_of.start != cue.end:
            return False
        if span.start == out_of.end:
            return following not in ("in", "to", "terhadap")
        return reading.tagged.lang == "id" and reading.word_before(span) != "dari"  # "persen dari gas A12"

    return [(span, name) for span, name in names if is_over_time and not owns_the_whole(span)][-1:]
