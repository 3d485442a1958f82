"""Binding what is asked of the filtered rows: groups, measures, units, aggregates, rankings and shares."""

from domains.catalog import Agg, Kind
from domains.query import Filter
from domains.query.spec import COUNT
from domains.units import Quantity, find_unit
from mcp_router.parser.assembly.frames import Rank
from mcp_router.parser.assembly.reading import Reading, Span
from mcp_router.parser.assembly.thresholds import fits
from mcp_router.parser.tagging.tags import Sense

RANK_CUES = ("frequent", "fewest", "highest", "lowest", "best", "worst", "most")
_AGGS = {"mean": Agg.MEAN, "median": Agg.MEDIAN, "stddev": Agg.STDDEV, "sum": Agg.SUM}
_ADJECTIVES = ("value", "flag", "distinct", "number", "weak_field", "of")
_LESS_IS_BETTER = {"water_cut", "gor", "hours_off", "water"}
# Cues that later steps read from the frame, in any subject.
_CARRIED = (
    *("count", "often", "amount", "together", "rate", "list", "show", "exists", "trend", "summary", "doing", "when"),
    *("compare", "change", "fall", "rise", "why", "split", "that", "same_time", "follow", "only", "afresh", "current"),
    *("all_time", "start", "since_last", "upcoming", "actual", "met", "missed", "trir", "ltif", "borrowed", "of"),
)
_SENSOR_CUES = ("anomaly", "spike", "gap", "frozen", "shift", "correlation")


def bind_groups(reading: Reading) -> None:
    frame, previous = reading.frame, None
    _bind_clock_bucket(reading)
    for span, sense in reading.unused("every", "field", "asks", "bucket"):
        field = reading.field_of(sense)
        if sense.kind == "every" or (bucket := span.get("bucket")):
            name = sense.value if sense.kind == "every" else bucket.value  # type: ignore[union-attr]
            if not reading.subject.time:
                continue
        elif field and (field.is_dimension or reading.subject.words["fields"][field.name].get("is_code")):
            name = field.name
        else:
            continue
        role = "by" if sense.kind == "every" else "which" if sense.kind == "asks" else _role(reading, span, previous)
        if sense.kind != "every" and span.get("bucket") and _is_a_length_of_time(reading, span, name, role):
            continue
        if (
            span.get("bucket")
            and role == ""
            and not reading.any(*RANK_CUES, "latest", "earliest", "gt", "lt", "zero", "list")
        ):
            frame.cues |= {"when"} if field else set()
            span.used = bool(field) or span.text in ("day", "hari") or bool(frame.periods)
            continue
        span.used, previous = True, span if role == "by" else None
        qualifies = (
            (after := reading.beside(span, 1))
            and after.start == span.end
            and reading.is_measure(after.get("field"))
            and reading.tagged.lang == "en"
        )
        if not role and qualifies and not span.get("bucket"):
            continue  # "rig cost"
        if (
            not role
            and span.start
            and reading.tagged.tokens[span.start - 1].text in ("all", "semua", "seluruh")
            and not reading.any("list", *RANK_CUES)
        ):
            continue  # "all sites" asks for no breakdown
        frame.cues |= {"every"} if sense.kind == "every" else set()
        if role == "count":
            frame.count_of = name
        elif role == "by":
            frame.group_by += [name] if name not in frame.group_by else []
        elif role == "which" or span.get("bucket"):
            frame.which += [name] if name not in frame.which else []
        else:
            frame.shown += [name] if name not in frame.shown else []
        if role != "by" and span.text.endswith("s") and span.text != "status" and reading.tagged.lang == "en":
            frame.cues.add("plural")
    for span, sense in reading.unused("field", "weak_field"):
        field = reading.field_of(sense)
        if field and field.kind != Kind.NUMBER:
            span.used = True
            frame.shown += [field.name] if sense.kind == "field" or reading.is_recorded(field.name) else []


def _is_a_length_of_time(reading: Reading, span: Span, name: str, role: str) -> bool:
    """ "By hours" and "how many days of NPT" measure time; "per hour" and "on how many days" divide it."""
    if name in ("hour", "minute"):
        before = reading.beside(span, -1)
        return not (
            (before and before.text in ("per", "each", "every", "tiap", "setiap", "which"))
            or (role == "by" and reading.subject.trusted)
        )
    if not span.get("unit") or reading.subject.is_series or not _duration_field(reading):
        return False
    counts_days = reading.spans[0].text == "on" or reading.any("distinct")
    return (role == "" and not reading.any(*RANK_CUES)) or (role == "count" and not counts_days)


def _role(reading: Reading, span: Span, previous: Span | None) -> str:
    before, after = reading.governing(span, *_ADJECTIVES), reading.beside(span, 1, "value", "flag", "hint")
    touching = reading.beside(span, -1)
    is_listed = (
        previous
        and touching
        and (touching.get("and") or touching.text == ",")
        and reading.beside(touching, -1) is previous
    )
    if (touching and touching.get("by")) or is_listed or (after and after.text in ("wise", "breakdown", "split")):
        return "by"
    if before and before.get("hint") and not before.get("field") and (earlier := reading.governing(before)):
        before = earlier if earlier.get("by", "which") else before  # "by PO status", "which NPT cause"
    if (
        before
        and before.get("by")
        and not any(s.get("value") for s in reading.spans[reading.spans.index(before) : reading.spans.index(span)])
    ):
        return "by"
    if (
        before
        and (before.get("count") or before.text == "berapa")
        and not (touching and touching.get("of") and reading.is_noun(span))
    ):
        before.used = True
        return "count"
    if (before and before.get("which") and before.text not in ("apa", "mana", "yang mana")) or (
        after
        and (
            after.text in ("mana", "apa", "yang mana", "apa saja", "mana saja")
            or (after.text == "berapa" and span.get("bucket"))
        )
    ):
        return "which"
    return ""


def _bind_clock_bucket(reading: Reading) -> None:
    """ "5-minute averages", "every 2 hours"."""
    for span, sense in reading.unused("number"):
        amount, near = sense.value, [reading.beside(span, step) for step in (-1, 1)]
        is_step = (
            amount.unit in ("minutes", "hours") and amount.value == int(amount.value) and 0 < amount.value < 10_000
        )
        if (
            is_step
            and reading.subject.trusted
            and any(other and (other.get("by", "mean") or other.text == "interval") for other in near)
        ):
            span.used = True
            reading.frame.group_by.append(f"{int(amount.value)}{amount.unit[:-1]}")


def _duration_field(reading: Reading) -> str:
    return next((f.name for f in reading.subject.fields if f.quantity == Quantity.DURATION), "")


def bind_measures(reading: Reading) -> None:
    frame, subject = reading.frame, reading.subject
    found: list[tuple[Span, str]] = []
    for span, sense in reading.unused("field", "weak_field"):
        if reading.is_measure(sense):
            span.used = True
            is_a_particle = span.get("fall") and any(reading.is_measure(other.get("field")) for other in reading.spans)
            found += [] if is_a_particle else [(span, sense.field)]
            span.used = not is_a_particle  # the "down" of "oil went down"
    found = _with_verbs(reading, found)
    for span, sense in reading.unused("unit"):
        is_possible = any(fits(field, sense.value) for field in subject.fields if field.kind == Kind.NUMBER)
        if is_possible or any(find_unit(sense.value, ratio.quantity) for ratio in subject.ratios if ratio.quantity):
            span.used = True
            if (before := reading.beside(span, -1)) and before.get("not", "follow") and frame.units:
                before.used = True  # "in cubic metres, not barrels"
                continue
            frame.units.append(sense.value)
            found.append((span, ""))
    frame.measures = list(dict.fromkeys(name for _, name in sorted(found, key=lambda each: each[0].start) if name))

    aggs = []
    for span, sense in reading.unused(*_AGGS):
        span.used = True
        aggs.append((span, _AGGS[sense.kind]))
    frame.aggs = list(dict.fromkeys(agg for _, agg in aggs))
    if len(frame.aggs) > 1 and len(frame.measures) > 1:
        for span, name in found:
            frame.paired[name] = min(aggs, key=lambda agg: abs(agg[0].end - span.start - 0.1))[1]

    for span, _ in reading.unused("count"):
        # "How many hours" and "jumlah biaya" count nothing.
        following = reading.beside(span, 1, "value", "sum", "distinct")
        if following and following.get("flag") and not following.get("hint"):
            following = (
                reading.beside(following, 1)
                if any(reading.beside(following, 1) is each for each, _ in found)
                else following
            )
        if any(following is each for each, _ in found) or (
            following and following.text in ("people", "orang") and found
        ):
            span.used = True
            frame.cues.add("amount")
    for span, _ in reading.unused("amount"):
        following = reading.beside(span, 1, "value")
        if (
            span.text == "berapa"
            and reading.is_noun(following)
            and not found
            and not (following and following.get("flag"))
        ):
            frame.cues.add("count")


def _with_verbs(reading: Reading, found: list[tuple[Span, str]]) -> list[tuple[Span, str]]:
    """ "Inject" turns water into water injection; beside "produce" it asks for both."""
    verbs = [
        span
        for span in reading.spans
        if (span.get("verb") and not span.get("value")) or (span.get("verb") and not span.used)
    ]
    if not verbs:
        return found
    options = {sense.value: sense.field for span in verbs for sense in span.senses if sense.kind == "verb"}
    for span in verbs:
        span.used = True
    keeps_both = any((hint := span.get("hint")) and hint.weight > 1 for span in reading.spans)
    turned = [(verbs[0], options[name]) for _, name in found if name in options]
    if not turned:
        return found + [(verbs[0], name) for name in options.values() if reading.is_recorded(name)] or [
            (verbs[0], next(iter(options.values())))
        ]
    return [(span, name) for span, name in found if keeps_both or name not in options] + turned


def bind_ranks(reading: Reading) -> None:
    frame = reading.frame
    for span, sense in reading.unused("latest", "earliest"):
        span.used = True
        dated = [name for name in frame.shown if reading.subject.by_name[name].is_time]
        by = next((s.field for s in span.senses if s.field), "") or (dated[0] if dated else "")
        frame.pick = Rank(descending=sense.kind == "latest", by=by, limit=_how_many(reading, span) or 1)
    for span, sense in reading.unused(*RANK_CUES):
        span.used = True
        implied = next((s for s in span.senses if s.field), None)
        is_idle = span.text in ("more", "high", "low", "besar", "min") and (
            frame.ranks
            or span.text == "more"
            or (span.text == "min" and reading.tagged.lang == "id" and not reading.any("highest"))
        )
        rule = reading.subject.words["fields"][implied.field].get("implies") if implied else None
        if rule and set(frame.which) - set(reading.subject.key):  # "which area has the most overdue orders"
            frame.filters.append(Filter(field=rule, values=[True]))
            implied, sense = None, Sense("frequent")
        if span.text == "more":
            frame.cues.add("compare")
        rank = Rank(
            descending=_is_descending(reading, implied or sense),
            by=implied.field if implied else COUNT if sense.kind in ("frequent", "fewest") else "",
            limit=_how_many(reading, span)
            or (5 if "plural" in frame.cues and span.text in ("top", "main", "major") else 1),
            of_rows=sense.kind != "frequent" and _ranks_rows(reading, span, implied),
            prefers_count=sense.kind in ("most", "worst") or span.text in ("least", "paling sedikit", "tersedikit"),
        )
        same = next((other for other in frame.ranks if other.descending == rank.descending), None)
        if same:
            same.limit, same.by = max(same.limit or 1, rank.limit or 1), same.by or rank.by
        elif not is_idle:
            frame.ranks.append(rank)
    for span, _ in reading.unused("rank", "ascending"):
        span.used = True
        if not frame.ranks:
            frame.ranks.append(Rank(descending=not reading.any("ascending"), limit=_how_many(reading, span)))
        elif frame.ranks[0].limit == 1:
            frame.ranks[0].limit = None


def _is_descending(reading: Reading, sense: Sense) -> bool:
    if sense.kind in ("best", "worst"):
        subject, measures = reading.subject, set(reading.frame.measures)
        more_is_better = (subject.is_periodic and not measures & _LESS_IS_BETTER) or "on_time_delivery" in measures
        return more_is_better == (sense.kind == "best")
    return sense.kind not in ("lowest", "fewest")


def _how_many(reading: Reading, cue: Span) -> int | None:
    for span, sense in reading.unused("second", "third"):
        if reading.distance(span, cue) <= 1:
            span.used = True
            return 2 if sense.kind == "second" else 3
    for span, sense in reading.unused("number"):
        following = reading.beside(span, 1, "value", "flag")
        counts_something = (following and following.get("hint", "field", "bucket")) or reading.is_noun(
            reading.beside(span, 1)
        )
        amount = sense.value
        in_days = amount.unit == "days" and reading.subject.is_series
        if (
            (amount.is_whole or in_days)
            and 0 < amount.value <= 1000
            and (reading.distance(span, cue) <= 1 or counts_something or in_days)
        ) and (span.text != "one" or reading.distance(span, cue) > 1 or span.start < cue.start):
            span.used = True
            reading.frame.which += ["day"] if in_days else []
            return int(amount.value)
    return None


def _ranks_rows(reading: Reading, cue: Span, implied: Sense | None) -> bool:
    """ "The vendor with the biggest order" ranks orders; "with the highest order value" ranks vendors."""
    if reading.any("single"):
        return not reading.subject.is_series
    if reading.frame.aggs or cue.get("most", "frequent", "fewest"):
        return False
    step = 1 if reading.tagged.lang == "en" else -1
    noun = reading.beside(cue, step, "number", "value", "period")
    if noun and not noun.get("hint") and noun.get("flag"):
        noun = reading.beside(noun, step)
    if not noun or not noun.get("hint") or noun.get("field") or reading.tagged.tokens[noun.end - 1].possessed:
        return False
    qualified = reading.beside(noun, step)
    return bool(implied) or not (qualified and (qualified.get("field", "unit") and not qualified.get("asks")))


def bind_share(reading: Reading) -> None:
    """Tell the part from the whole: in "what share of open orders is Baker's", Baker is the part."""
    frame = reading.frame
    for cue, _ in reading.unused("share"):
        cue.used = True
        frame.cues.add("share")
    if (
        "share" not in frame.cues
        or len(frame.periods) > 1
        or (reading.any("change", "fall", "rise") and not reading.any("because"))
    ):
        return
    first = next(span for span in reading.spans if span.get("share"))
    exception = reading.subject.exceptions
    marks = [span for span, _ in reading.unused("of") if span.start > first.start]
    bound = [(span, name) for span, name in reading.bound if name != exception]
    if exception and exception in dict.fromkeys(name for _, name in reading.bound):
        flagged = [span for span, name in reading.bound if name == exception]
        whole_is_flagged = (
            marks
            and any(span.start > marks[0].start for span in flagged)
            and not (
                marks[0].start == first.end
                and not any(n != "well_id" and "__" not in reading.subject.by_name[n].attr for _, n in bound)
                and not any(s.start < first.start for s, _ in bound)
                and not reading.any("all_time")
                and "all" not in [s.text for s in reading.spans]
                and first.text.startswith(("percentage", "persentase", "percent", "%"))
                and not any(s.text in ("from", "came", "come") for s in reading.spans)
            )
        )
        by_cause = any(
            name == "sub_cause" for name in (*(n for _, n in bound), *frame.group_by, *frame.which, *frame.shown)
        )
        if not whole_is_flagged and not by_cause:
            frame.filters = [f for f in frame.filters if f.field != exception]
            frame.measures = [next(ratio.name for ratio in reading.subject.ratios if ratio.where == exception)]
            frame.units, frame.cues = [], frame.cues - {"share"}
            return
    if not bound:
        return
    opens_with_context = reading.spans[0].text in (
        "in",
        "for",
        "at",
        "of",
        "out of",
        "among",
        "di",
        "dari",
        "untuk",
        "pada",
        "di antara",
    )
    before = [] if opens_with_context else [(span, name) for span, name in bound if span.start < first.start]
    between = [(span, name) for span, name in bound if marks and first.start < span.start < marks[0].start]
    if frame.group_by or frame.which:
        part = [
            (span, name)
            for span, name in bound
            if reading.subject.by_name[name].kind != Kind.NAME and name not in (*frame.group_by, *frame.which)
        ][-1:]
    else:
        has_own_predicate = (
            before
            and not between
            and bound[-1] not in before
            and reading.tagged.tokens[max(0, bound[-1][0].start - 1)].text
            in ("yang", "are", "is", "were", "was", "been")
        )
        part = bound[-1:] if has_own_predicate else between or before[-1:] or bound[-1:]
    names = {name for _, name in part}
    frame.share = [f for f in frame.filters if f.field in names]
    frame.filters = [f for f in frame.filters if f.field not in names]


def carry_cues(reading: Reading) -> None:
    is_sensor = bool(reading.subject.trusted)
    kinds = (*_CARRIED, *(_SENSOR_CUES if is_sensor else ()))
    for span in reading.spans:
        found = {sense.kind for sense in span.senses if sense.kind in kinds}
        if found and not span.used:
            reading.frame.cues |= found
            span.used = True
        span.used |= any(sense.kind.startswith("measures_") for sense in span.senses) and bool(
            reading.frame.named("tag_id")
        )
        if (hint := span.get("hint")) and not span.get("field") and not reading.sense_beside(span, -1, "by"):
            reading.frame.cues.add("noun" if hint.weight > 1 else "weak_noun")
    for span, _ in reading.unused("gt", "lt"):
        has_two = (
            len(reading.frame.periods) > 1
            or len(reading.frame.measures) > 1
            or any(len(f.values) > 1 for f in reading.frame.filters)
        )
        if has_two and not any(reading.unused("number")):
            span.used = True
            reading.frame.cues.add("compare")
    if any(reading.tagged.tokens[span.end - 1].possessed for span in reading.spans):
        reading.frame.cues.add("possessed")
    if reading.spans and reading.spans[0].get("and"):
        reading.frame.cues.add("follow")
    for span, sense in reading.unused("number") if reading.frame.has("trir", "ltif") else ():
        if sense.value.value >= 1000:
            span.used, reading.frame.base = True, sense.value.value
    for span in reading.spans if reading.frame.has("trir", "ltif") else ():
        span.used |= span.text in ("million", "juta", "hours", "jam") or bool(span.get("base"))
    for span, _ in reading.unused("not", "not_yet"):
        _bind_bare_negation(reading, span)


def _bind_bare_negation(reading: Reading, negation: Span) -> None:
    """A negation of the subject itself: "did not produce", "no incidents", "did not meet target"."""
    following, frame = reading.beside(negation, 1, "all_time"), reading.frame
    if following and following.get("met", "missed"):
        frame.cues ^= {"met", "missed"}
        negation.used = True
    elif (
        following
        and (reading.is_noun(following) or reading.is_measure(following.get("field")))
        and (frame.which or frame.count_of or frame.shown)
    ):
        frame.cues.add("none")
        negation.used = True
