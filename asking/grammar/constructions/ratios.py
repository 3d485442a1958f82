"""One measure over another: "condensate per gas", "the water to oil ratio", "the ratio of near misses to LTIs"."""

from asking.grammar.binding.thresholds import takes_unit
from asking.grammar.constructions.sentence import Sentence, combined
from asking.grammar.reading import Reading, Span
from asking.tokens import grammar
from domains.catalog import Agg, Kind, Role
from domains.query import Measure, Term
from domains.query.spec import COUNT, RATIO
from domains.units import Quantity


def read(sentence: Sentence) -> Reading | None:
    if not (sentence.tags("ratio") or sentence.find("divides")):
        return _compared_to(sentence)
    whole = sentence.reader.best_reading(sentence.without(*(range(t.start, t.end) for t in sentence.tags("ratio"))))
    cue = next((tag for tag in sentence.tags("ratio") if not _is_in_a_name(sentence, tag.start)), None)
    if any(whole.subject.ratio_by_name.keys() & each.frame.measures for each in (whole, sentence.whole)) and not cue:
        return None  # the subject declares this one
    links = grammar("divides") | (grammar("links_a_ratio") if cue else set())
    rest = sentence.without(range(cue.start, cue.end) if cue else ())
    for at, joint in enumerate(whole.spans[1:], 1):
        touches = bool(cue) and joint.start == whole.spans[at - 1].end  # "water oil ratio"
        if joint.text in links and (found := _divided(sentence, whole, rest, whole.spans[:at], whole.spans[at:])):
            return found
        if touches and _adds_up(whole, joint) and _adds_up(whole, whole.spans[at - 1]):
            return _of_measures(sentence, whole, rest, whole.spans[at - 1], [joint])
    return None


def _compared_to(sentence: Sentence) -> Reading | None:
    """ "Perbandingan A terhadap B" of two measures is their ratio. With "dengan" it sets them side by side."""
    cue = next(iter(sentence.find("compares_as_a_ratio")), None)
    if not cue:
        return None
    rest = sentence.without(cue)
    whole = sentence.reader.best_reading(rest)
    for at, joint in enumerate(whole.spans[1:-1], 1):
        if joint.text in grammar("is_relative_to") and not whole.any("borrowed"):
            under = next((span for span in whole.spans[at + 1 : at + 3] if _adds_up(whole, span)), None)
            over = next((span for span in reversed(whole.spans[:at]) if _adds_up(whole, span)), None)
            if over and under:
                return _of_measures(sentence, whole, rest, over, whole.spans[at : whole.spans.index(under) + 1])
    return None


def _is_in_a_name(sentence: Sentence, place: int) -> bool:
    """As in "gas oil ratio", which is a measure of its own."""
    return any(tag.start <= place < tag.end for tag in sentence.tags("field"))


def _divided(
    sentence: Sentence, whole: Reading, rest: list[int], left: list[Span], right: list[Span]
) -> Reading | None:
    """`right` opens with the word that joins the two sides."""
    under = whole.beside(right[0], 1, "of")
    if under and under.get("unit") and _adds_up(whole, measure := whole.beside(under, 1, "of")):
        under = measure  # "per barrel of oil"
    if not under or (under.get("bucket") and not _is_an_hour(whole, under)):
        return None
    divisor, over = right[: right.index(under) + 1], whole.beside(right[0], -1, "hint") or left[-1]
    if _adds_up(whole, under) or _is_an_hour(whole, under) or _is_a_row(whole, under):
        figure = next((span for span in reversed(left) if _adds_up(whole, span)), None)
        return _of_measures(sentence, whole, rest, figure, divisor) if figure else None
    over = left[-1] if left[-1].get("flag", "value") else over
    if over.get("flag", "value") and under.get("flag", "value"):
        return _of_kinds(sentence, whole, rest, over, divisor)
    return None


def _adds_up(whole: Reading, span: Span | None) -> bool:
    field = whole.field_of(span.get("field")) if span else None
    return bool(field and field.kind == Kind.NUMBER and field.aggregate == Agg.SUM)


def _is_an_hour(whole: Reading, span: Span) -> bool:
    bucket = span.get("bucket")
    return bool(bucket and bucket.value == "hour" and whole.subject.field_with(Role.TIME_ON, Role.DURATION))


def _is_a_row(whole: Reading, span: Span) -> bool:
    """The "incident" of "cost per incident", but not the "order" of "per order status"."""
    is_a_noun = span.get("hint") and not span.get("field", "flag", "value") and not whole.sense_beside(span, 1, "field")
    return bool(is_a_noun) and not whole.subject.is_series and not whole.frame.aggs and not whole.frame.ranks


def _of_measures(
    sentence: Sentence, whole: Reading, rest: list[int], over: Span, divisor: list[Span]
) -> Reading | None:
    subject = whole.subject
    under = whole.field_of(divisor[-1].get("field")) or subject.field_with(Role.TIME_ON, Role.DURATION)
    if _is_a_row(whole, divisor[-1]):  # which is an average
        main = sentence.read([i for i in rest if not divisor[0].start <= i < divisor[0].end], subject)
        if main:
            main.frame.aggs = [Agg.MEAN]
        return main
    main = sentence.read([i for i in rest if not divisor[0].start <= i < divisor[-1].end], subject)
    if not main or not under or len(main.frame.measures) != 1 or main.frame.measures == [under.name]:
        return None
    (name,), frame = main.frame.measures, main.frame
    if name not in subject.by_name:
        return None
    units = [*(sense.value for span in divisor if (sense := span.get("unit"))), *frame.units]
    over_unit, under_unit = (
        next((unit for unit in options if takes_unit(subject, side, unit)), None)
        for side, options in ((name, frame.units), (under.name, units))
    )
    if (subject.by_name[name].quantity, under.quantity) == (Quantity.LIQUID, Quantity.GAS) and not units:
        over_unit, under_unit = "bbl", "MMSCF"  # as a condensate yield is quoted
    frame.ratio = Measure(
        name=RATIO, over=Term(name=name, unit=over_unit), under=Term(name=under.name, unit=under_unit)
    )
    frame.units = [unit for unit in frame.units if unit not in (over_unit, under_unit)]
    return main


def _of_kinds(sentence: Sentence, whole: Reading, rest: list[int], over: Span, divisor: list[Span]) -> Reading | None:
    """Each side has rows of its own, which are counted unless the sentence names a measure."""
    subject, sides = whole.subject, (over, divisor[-1])
    one, other = (sentence.read(list(range(span.start, span.end)), subject) for span in sides)
    main = sentence.read([i for i in rest if not divisor[0].start <= i < divisor[-1].end], subject)
    if not (main and one and other and one.frame.filters and other.frame.filters) or main.frame.measures[1:]:
        return None
    frame = main.frame
    timed = [subject.name_of(Role.DURATION)] if frame.units and subject.name_of(Role.DURATION) else []
    name = next(iter([*frame.measures, *timed, *(subject.summary if subject.is_series else ())]), COUNT)
    terms = (Term(name=name, where=side.frame.filters) for side in (one, other))
    frame.ratio = Measure(name=RATIO, **dict(zip(("over", "under"), terms, strict=True)))
    frame.filters = [each for each in frame.filters if each not in one.frame.filters]
    frame.measures, frame.cues = ([], frame.cues | {"count"}) if name == COUNT else ([name], frame.cues)
    return combined(main, one, other)
