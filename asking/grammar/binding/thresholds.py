"""Binding numbers: comparisons such as "over 500k" and codes such as "priority 1 or 2"."""

from dataclasses import replace
from typing import Any

from babel.numbers import is_currency

from asking import site
from asking.grammar.binding.negation import take_negation
from asking.grammar.reading import Reading, Span
from asking.tagging.quantities import Amount
from asking.tagging.tags import Sense
from asking.tokens import say
from domains.catalog import Field, Kind, Role, Shape, Subject
from domains.query import Filter
from domains.query.spec import COUNT, Op
from domains.units import Quantity, find_unit

_LARGEST_CODE = 20
_LONGEST_RANKING = 100  # "top 500" may be a limit that wells exceed
_SMALLEST_COST = 1000  # with no unit, 300k is money, but 5 could be hours or dollars
OPPOSITE: dict[str, Op] = {"gt": "lte", "gte": "lt", "lt": "gte", "lte": "gt", "in": "not_in"}


def fits(field: Field, unit: str) -> bool:
    """Whether a value of this field can be given in this unit or currency."""
    if unit == "%":
        return field.unit == unit
    if is_currency(unit) or field.is_money:
        return field.is_money and is_currency(unit)
    return bool(find_unit(unit, field.quantity)) if field.quantity else bool(field.unit_attr and find_unit(unit))


def takes_unit(subject: Subject, name: str, unit: str) -> bool:
    """The same, of a field or a ratio by its name."""
    if field := subject.by_name.get(name):
        return field.kind == Kind.NUMBER and fits(field, unit)
    ratio = subject.ratio_by_name.get(name)
    return bool(ratio and (find_unit(unit, ratio.quantity) if ratio.quantity else ratio.unit != "%"))


def bind_numbers(reading: Reading) -> None:
    for span, sense in reading.unused("code"):
        span.used = True
        _add_code(reading, span, sense.field, list(sense.value))
    for span, sense in reading.unused("field"):
        if reading.subject.words["fields"][sense.field].get("is_code"):
            _bind_code(reading, span, sense)
    for span, _ in reading.unused("while_on"):
        span.used = True
        reading.frame.filters.append(Filter(field=reading.subject.name_of(Role.TIME_ON), op="gt", values=[0]))
    for span, _ in reading.unused("between"):
        _bind_range(reading, span)
    _bind_comparisons(reading)
    _bind_zeros(reading)


def _bind_comparisons(reading: Reading) -> None:
    for span, sense in reading.unused("gt", "gte", "lt", "lte", "equals"):
        number = reading.beside(span, 1, "gt", "lt", "unit")
        amount = _amount(number) if number and not number.used else None
        if number and amount and not (span.text == "top" and _is_a_ranking(reading, span, amount)):
            implied = next((each.field for each in span.senses if each.kind == sense.kind and each.field), "")
            for between in reading.spans[reading.spans.index(span) : reading.spans.index(number)]:
                between.used |= bool(between.get("gt", "lt"))
            _bind(reading, span, number, [("in" if sense.kind == "equals" else sense.kind, amount)], implied)
    for span, sense in reading.unused("or_more", "or_less"):
        number = reading.beside(span, -1, "hint", "field", "flag")
        if number and not number.used and (amount := _amount(number)):
            span.used = True
            _bind(reading, number, number, [("gte" if sense.kind == "or_more" else "lte", amount)])


def _bind_zeros(reading: Reading) -> None:
    """ "Zero oil", "negative values" and "shut in" compare with 0."""
    time_on, time_off = map(reading.subject.name_of, (Role.TIME_ON, Role.TIME_OFF))
    asks_how_long = time_off and any(span.text in ("how long", "berapa lama", "hours", "jam") for span in reading.spans)
    for span, sense in reading.unused("zero", "negative", "number", "shut_in"):
        amount = _amount(span) or Amount(0)
        if (sense.kind == "shut_in" and not reading.subject.is_series) or span.get("value"):
            continue
        if sense.kind == "shut_in" and asks_how_long and reading.is_recorded(time_on):
            span.senses = [Sense("field", subject=reading.subject.name, field=time_off)]
            continue
        if sense.kind == "shut_in":
            span.drop("weak_field")  # days down are not days with no hours down
        if span.get("not") and reading.sense_beside(span, 1, "value", "flag", "field", "period", "hint"):
            continue  # "total minus A12"
        if not amount.value:
            _bind(reading, span, span, [("lt" if sense.kind == "negative" else "in", amount)])


def _amount(span: Span) -> Amount | None:
    if number := span.get("number"):
        return number.value
    return Amount(0) if span.get("zero") else None


def _bind_code(reading: Reading, label: Span, sense: Sense) -> None:
    numbers: list[int] = []
    following, is_a_range = reading.beside(label, 1, "equals"), False
    while following and (amount := _amount(following)) and amount.is_whole:
        if reading.sense_beside(following, 1, "or_more", "or_less"):
            break
        is_a_range |= reading.word_before(following) == "-" and bool(numbers)
        numbers.append(int(amount.value))
        following.used, link = True, reading.beside(following, 1)
        if link and (link.get("and", "or") or link.text == ","):
            following = reading.beside(link, 1, "and", "or")
        else:
            following = link if link and reading.word_before(link) == "-" else None
    if numbers:
        label.used = True
        if (sign := reading.beside(label, 1)) and sign.get("equals"):
            sign.used = True
        if is_a_range:
            numbers = list(range(numbers[0], min(numbers[-1], _LARGEST_CODE) + 1))
        _add_code(reading, label, sense.field, numbers)


def _add_code(reading: Reading, span: Span, name: str, numbers: list[int]) -> None:
    for label in (reading.beside(span, step) for step in (-1, 1) if span.get("code")):
        if label and (sense := label.get("field")) and sense.field == name:
            label.used = True
    op: Op = "not_in" if take_negation(reading, span) else "in"
    same = next((f for f in reading.frame.filters if f.field == name and (f.op == op or op == "in")), None)
    if same:
        same.values += [number for number in numbers if number not in same.values]
    else:
        reading.frame.filters.append(Filter(field=name, op=op, values=list(numbers)))
    reading.bound.append((span, name))


def _bind_range(reading: Reading, span: Span) -> None:
    low = reading.beside(span, 1)
    high = low and reading.beside(low, 1, "and")
    if low and high and (first := _amount(low)) and (last := _amount(high)):
        low.used = True
        first, last = first.like(last), replace(last, unit=last.unit or first.unit)
        if first.unit == last.unit and first.value > last.value:
            first, last = last, first
        _bind(reading, span, high, [("gte", first), ("lte", last)])


def _bind(reading: Reading, opening: Span, closing: Span, limits: list[tuple[Any, Amount]], name: str = "") -> None:
    subject, unit = reading.subject, limits[0][1].unit
    label = None if name else _measure_near(reading, opening, closing, unit)
    if label and (sense := label.get("field", "weak_field", "verb")):
        name = sense.field
    elif not name and not unit and _counts_rows(reading, closing):
        name = COUNT
    elif not name and subject.name_of(Role.TIME_ON) and find_unit(unit, Quantity.DURATION):
        name = subject.name_of(Role.TIME_ON)  # "ran less than 24 hours"
    elif not name and not subject.is_periodic and not (name := _usual_measure(reading, unit)):
        return
    negated = take_negation(reading, opening)
    if negated and len(limits) > 1:
        return
    opening.used = closing.used = True
    if negated and limits == [("in", Amount(0))] and name in subject.by_name and subject.by_name[name].zero_is_missing:
        return  # its zeros are left out anyway
    if label and not subject.is_series and min(reading.distance(label, opening), reading.distance(label, closing)) <= 2:
        label.used = True

    if name in subject.by_name and any(
        reading.sense_beside(span, -1, "count", "amount") for span, _ in reading.unused("rows")
    ):
        reading.frame.cues |= {"rows", "count"}  # "how many rows", as opposed to the field's days
    is_of_days = subject.is_periodic and not reading.frame.has("rows")
    on_groups = is_of_days or name not in subject.by_name or _is_about_groups(reading, opening)
    if _is_down_the_hole(reading, opening, name) and not label:
        limits = [("gt", limits[0][1])]
        reading.notes.append(say(reading.tagged.lang, "read_as_deeper", typed=opening.text))
    for op, amount in limits:
        given = amount.unit.strip("%") or None
        condition = Filter(field=name, op=OPPOSITE[op] if negated else op, values=[amount.value], unit=given)
        (reading.frame.thresholds if on_groups else reading.frame.filters).append(condition)
    reading.bound.append((opening, name))


def _is_down_the_hole(reading: Reading, comparison: Span, name: str) -> bool:
    """What happened "below 1500 m" happened deeper than that."""
    is_a_place = reading.subject.role_of(name) == Role.DEPTH and reading.subject.shape == Shape.LOG
    return is_a_place and comparison.text in ("below", "beneath", "di bawah", "dibawah")


def _counts_rows(reading: Reading, number: Span) -> bool:
    """As in "more than 5 orders" or "over 3 times"."""
    following = [token.text for token in reading.tagged.tokens[number.end : number.end + 1]]
    nouns = reading.beside(number, 1), reading.beside(number, 1, "value", "flag")
    is_of_rows = any(map(reading.is_noun, nouns)) or following in (["times"], ["kali"])
    return is_of_rows and not reading.subject.is_series


def _measure_near(reading: Reading, opening: Span, closing: Span, unit: str) -> Span | None:
    options = []
    for span in reading.spans:
        sense = span.get("field", "weak_field")
        if not span.used and sense and reading.is_measure(sense):
            field = reading.field_of(sense)
            if not unit or (fits(field, unit) if field else unit == "%" or find_unit(unit, Quantity.GAS_OIL_RATIO)):
                is_later = span.start >= opening.start  # of two as near, the earlier is meant
                options.append(((reading.distance(span, closing if is_later else opening), is_later), span))
    (away, _), nearest = min(options, key=lambda option: option[0], default=((0, False), None))
    is_before_a_noun = reading.is_noun(reading.beside(closing, 1)) and not reading.subject.is_series
    return None if is_before_a_noun and not unit and away > 1 else nearest


def _usual_measure(reading: Reading, unit: str) -> str:
    """The field that a bare "over 5 hours" or "above 100k" is about."""
    subject = reading.subject
    flags = {sense.field for span in reading.spans for sense in span.senses if sense.kind == "flag"}
    flags |= {f.field for f in reading.before.filters if f.values == [True]} if reading.before else set()
    numbers = [field for field in subject.fields if field.kind == Kind.NUMBER and (not unit or fits(field, unit))]
    implied = [field for field in numbers if unit and subject.words["fields"][field.name].get("implies") in flags]
    if implied:
        return implied[0].name
    if asked := [field for field in numbers if reading.before and [field.name] == reading.before.measures]:
        return asked[0].name
    if find_unit(unit, Quantity.DURATION) and subject.name_of(Role.TIME_OPEN) and _names_the_status_open(reading):
        return subject.name_of(Role.TIME_OPEN)
    numbers = [field for field in numbers if not subject.words["fields"][field.name].get("is_code")]
    if not unit and len(numbers) > 1:
        numbers = [field for field in numbers if field.is_money or field.name in subject.summary]
        numbers = [field for field in numbers if field.is_money and (len(numbers) == 1 or _is_large(reading))]
    return next((field.name for field in numbers if unit or field.is_stored or field.name in subject.summary), "")


def _names_the_status_open(reading: Reading) -> bool:
    """How long a row has had any later status is not kept."""
    field = reading.subject.field_with(Role.STATUS)
    if not field or not field.scale:
        return False
    senses = [sense for span in reading.spans for sense in span.senses if sense.kind == "value"]
    named = {value for sense in senses if sense.field == field.name for value in sense.value.values}
    return set(map(site.meanings(field.scale).of, named)) == {"open"}


def _is_large(reading: Reading) -> bool:
    return any(
        sense.value.value >= _SMALLEST_COST for span in reading.spans for sense in span.senses if sense.kind == "number"
    )


def _is_about_groups(reading: Reading, opening: Span) -> bool:
    """ "Wells with over 30 hours of NPT" is about the wells' totals; "vendors with orders over 500k" about orders."""
    subject = reading.subject
    before = reading.spans[: reading.spans.index(opening)]
    if subject.is_series:
        return (
            any(span.get("mean") for span in before)
            and any(span.get("every", "bucket") for span in reading.spans)
            and reading.any("which", "count", "when")
        )
    for at, span in reversed(list(enumerate(before))):
        field = reading.field_of(span.get("field"))
        is_label = reading.sense_beside(span, 1, "value")
        if span.get("bucket") or (field and field.is_dimension and (field.name,) != subject.key and not is_label):
            between = before[at + 1 :]
            is_total = any(each.get("sum", "mean") for each in between)
            return is_total or not any(each.get("hint", "single") for each in between)
    return False


def _is_a_ranking(reading: Reading, top: Span, amount: Amount) -> bool:
    """The "top 500 orders" are a ranking, where wells that "top 500" exceed it."""
    following = reading.beside(top, 1, "number", "value", "flag")
    counts_things = following and (following.get("hint", "bucket") or reading.is_noun(following))
    return amount.is_whole and (amount.value <= _LONGEST_RANKING or bool(counts_things))
