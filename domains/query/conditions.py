"""Filters and periods, as conditions for the ORM."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import FloatField, Q
from django.db.models.functions import Cast
from django.db.models.lookups import LessThan
from django.utils import timezone

from core.deadlines import check_deadline
from core.models import SiteSettings
from core.refusals import NotRecorded, UnknownName
from domains.catalog import Field, Kind
from domains.keys import name_key
from domains.limits import known_ids
from domains.meanings import Meanings
from domains.models import Meaning
from domains.query.buckets import DAY, seconds_into_the_day
from domains.query.production_days import by_the_clock
from domains.query.scope import Scope
from domains.query.showing import Shown, display_unit, has_own_units, own_unit, unit_range
from domains.query.spec import Filter, Period, midnight
from domains.units import Unit

NOTHING = Q(pk__in=[])
_TERMS_A_LEVEL = 100  # SQLite nests a chain of ORs, and refuses a depth of 1,000
_PRECISION = 1e-11  # quantities compare at 12 significant digits
_SPACES = "[\\s\u00a0\u202f]+"  # not every database takes no-break spaces for \s
_LETTER = r"[^\W\d_]"
# A word is found with these on it too: "leak" in "leaking", and "bocor" in "kebocoran".
_PREFIXES, _ENDINGS = "(?:ke|ter|ber|di)?", "(?:e?s|e?d|ing|k?an)?(?:nya)?"
_SHORTEST_STEM = 4  # "win" is not in "wind"


def any_of(conditions: Iterable[Q]) -> Q:
    terms = list(conditions)
    if len(terms) <= _TERMS_A_LEVEL:
        return Q(*terms, _connector=Q.OR) if any(terms) else NOTHING
    # Negated twice, as only that keeps the ORM from flattening the brackets away.
    parts = (any_of(terms[n : n + _TERMS_A_LEVEL]) for n in range(0, len(terms), _TERMS_A_LEVEL))
    return any_of(~Q(~part) for part in parts)


def containing(path: str, text: str) -> Q:
    """Text that holds these whole words in a row, whatever spaces or line breaks part them."""
    check_deadline()
    words = text.split() or [text]
    pattern = _SPACES.join(map(re.escape, words))
    if edge := _kind_of(words[0][:1]):
        pattern = f"(?<!{edge}){_PREFIXES * _is_a_stem(words[0])}{pattern}"
    if edge := _kind_of(words[-1][-1:]):
        pattern += f"{_ENDINGS if _is_a_stem(words[-1]) else 's?'}(?!{edge})"
    likely = Q(**{f"{path}__icontains": max(words, key=len)})  # spares most rows the slower pattern
    return likely & Q(**{f"{path}__iregex": pattern})


def _kind_of(character: str) -> str:
    """The pattern for what would make this end of a word the middle of a longer one."""
    return _LETTER if character.isalpha() else r"\d" if character.isdigit() else ""


def _is_a_stem(word: str) -> bool:
    return word.isalpha() and len(word) >= _SHORTEST_STEM


def pattern_of(like: str) -> tuple[str, str]:
    """How a text is to be found, as the ORM calls it, and the text without its stars."""
    lookups = (("exact", "startswith"), ("endswith", "contains"))
    return lookups[like.startswith("*")][like.endswith("*")], like.removeprefix("*").removesuffix("*")


def passing(scope: Scope, condition: Filter) -> Q:
    return any_of([_own(scope, condition), *(passing(scope, other) for other in condition.alternatives)])


def within(scope: Scope, period: Period) -> Q:
    name = period.field or scope.subject.time
    scope.require(name)
    path = scope.path(name)
    if scope.subject.by_name[name].kind == Kind.TIME:
        period = by_the_clock(period, scope.day_start)
        bounds: dict[str, Any] = {"gte": period.start, "lt": period.end}
    elif period.is_whole_days:
        bounds = {"gte": period.first_day, "lte": period.last_day}
    else:
        raise NotRecorded(scope.say("only_daily"))
    return Q(**{f"{path}__{op}": edge for op, edge in bounds.items() if edge})


def _own(scope: Scope, condition: Filter) -> Q:
    field = scope.subject.by_name[condition.field]
    scope.require(field.name)
    if field.kind == Kind.FLAG:
        return _flagged(scope, field, wanted=(condition.values == [True]) == (condition.op == "in"))
    if condition.op == "missing" and field.is_time and field.is_stored and not field.own:
        return Q((f"{scope.path(field.name)}__isnull", True))  # as SQLite finds it in an index
    if condition.op in ("present", "missing"):
        matches = scope.present(field.name)
    elif condition.op in ("contains", "not_contains") and field.kind == Kind.TEXT:
        matches = any_of(containing(scope.path(field.name), str(text)) for text in condition.values)
    elif condition.op in ("contains", "not_contains", "like", "not_like"):  # a part of a name or a code
        path = scope.path(field.name) + ("__name" if field.kind == Kind.NAME and field.attr != "name" else "")
        parts = (pattern_of(str(text) if "like" in condition.op else f"*{text}*") for text in condition.values)
        matches = any_of(Q(**{f"{path}__i{lookup}": text}) for lookup, text in parts)
    elif condition.op == "time_of_day":
        matches = _at_time_of_day(scope, field, *(time.fromisoformat(str(value)) for value in condition.values))
    elif condition.than:
        matches = _compared_with_others(scope, field, [limit.comparison for limit in condition.limits])
    elif field.kind == Kind.NUMBER:
        matches = _compared(scope, field, condition)
    elif field.is_time and condition.op in ("in", "not_in"):
        matches = _at_any(scope, field, [str(value) for value in condition.values])
    elif field.is_time:
        matches = _before_or_after(scope, field, condition.op, str(condition.values[0]))
    elif condition.op in ("gt", "gte", "lt", "lte"):
        matches = _by_its_number(scope, field, condition)
    elif condition.as_written and field.kind != Kind.NAME:
        matches = Q(**{f"{scope.path(field.name)}__in": condition.values})
    elif condition.op == "not_in" and _is_the_owner(scope, field):
        return _not_named(scope, field, [str(value) for value in condition.values])
    else:
        matches = _named(scope, field, [str(value) for value in condition.values])
    return ~matches if condition.op in ("not_in", "not_contains", "not_like", "missing") else matches


def _by_its_number(scope: Scope, field: Field, condition: Filter) -> Q:
    """IDs are kept as text, in which 10 comes before 9."""
    path = scope.path(field.name)
    if scope.all.exclude(**{f"{path}__regex": r"^[0-9]{0,18}$"}).exists():
        raise NotRecorded(scope.say("not_numbers", field=scope.label(field.name)))
    number = Cast(path, FloatField())
    return scope.present(field.name) & Q(FloatField().get_lookups()[condition.op](number, float(condition.values[0])))


def _flagged(scope: Scope, field: Field, wanted: bool) -> Q:
    scope.consulted.clear()
    holds: Q = scope[field.name]
    worded = [name for name in scope.consulted if scope.values(name)]
    if worded and not any(scope.meanings(name) for name in worded):
        raise NotRecorded(scope.say("no_meanings", field=scope.label(worded[0]), rule=scope.label(field.name)))
    return holds if wanted else ~holds & ~undecided(scope, field)


def undecided(scope: Scope, field: Field) -> Q:
    """Rows of which a flag can say neither yes nor no, because their word has no meaning."""
    scope.consulted.clear()
    holds = scope[field.name]
    worded = [name for name in scope.consulted if scope.values(name)]
    if not worded or field.name == scope.subject.exceptions:
        return NOTHING
    return ~holds & Q(*(_is_unmapped(scope, name) for name in worded))


def _is_unmapped(scope: Scope, name: str) -> Q:
    """By the words that are, where it can, since an index finds those at once."""
    field, mapped = scope.subject.by_name[name], scope.meanings(name)
    if not field.is_stored or field.own:  # it may be null
        return ~scope.is_mapped(name)
    return Q((f"{scope.path(name)}__in", ["", *(word for word in scope.values(name) if word not in mapped)]))


def _at_time_of_day(scope: Scope, field: Field, start: time, end: time) -> Q:
    """Counted from the start, hours that run through midnight are like any others."""
    first, last = (moment.hour * 3600 + moment.minute * 60 + moment.second for moment in (start, end))
    return Q(LessThan(seconds_into_the_day(scope, field.name, first), (last - first) % DAY))


def _at_any(scope: Scope, field: Field, values: list[str]) -> Q:
    """Beside a time field, a date stands for its whole day."""
    path, start = scope.path(field.name), scope.day_start
    days = {datetime.fromisoformat(value).date() for value in values if field.kind == Kind.TIME and len(value) <= 10}
    exact = [_when(field, value) for value in values if field.kind == Kind.DATE or len(value) > 10]
    runs = (
        Q(**{f"{path}__gte": midnight(first) + start, f"{path}__lt": midnight(end) + start})
        for first, end in _runs(days)
    )
    return any_of([Q(**{f"{path}__in": exact}), *runs])


def _before_or_after(scope: Scope, field: Field, op: str, value: str) -> Q:
    """Here too a date is its whole day: what is after it begins with the next."""
    edge = _when(field, value)
    if field.kind == Kind.TIME and len(value) <= 10:
        edge += scope.day_start + timedelta(days=op in ("gt", "lte"))
        op = "gte" if op in ("gt", "gte") else "lt"
    return Q((f"{scope.path(field.name)}__{op}", edge))


def _runs(days: set[date]) -> Iterable[tuple[date, date]]:
    """Each unbroken run of days: its first, and the one after its last."""
    following = {day + timedelta(days=1) for day in days}
    return zip(sorted(days - following), sorted(following - days), strict=True)


def _when(field: Field, value: Any) -> Any:
    moment = datetime.fromisoformat(value)
    if field.kind == Kind.DATE:
        return moment.date()
    return moment if timezone.is_aware(moment) else timezone.make_aware(moment)


def _is_the_owner(scope: Scope, field: Field) -> bool:
    """The well or the tag of a series, which every row has."""
    is_linked = field.kind == Kind.NAME and field.is_stored and scope.subject.is_series
    return is_linked and not scope.subject.model._meta.get_field(field.attr).null


def _not_named(scope: Scope, field: Field, names: list[str]) -> Q:
    """Where the others are fewer it names those, or the database would read every row to find that none is left."""
    path, ids = scope.path(field.name), _ids_of(scope, field, names)
    every = scope.subject.named_model(field.name).objects.order_by().values_list("pk", flat=True)
    others = set(every[: 2 * len(ids)]).difference(ids)  # if it is cut short, they are not fewer
    return Q((f"{path}__in", sorted(others))) if len(others) < len(ids) else ~Q((f"{path}__in", ids))


def _ids_of(scope: Scope, field: Field, names: list[str]) -> list[int]:
    ids = known_ids(scope.caller.user, scope.subject.named_model(field.name), names)
    _refuse_unknown(scope, field, [name for name in names if name not in ids])
    return sorted(set(ids.values()))


def _named(scope: Scope, field: Field, wanted: list[str]) -> Q:
    path = scope.path(field.name)
    if field.kind == Kind.NAME:
        return Q(**{f"{'pk' if path == 'name' else path}__in": _ids_of(scope, field, wanted)})
    if field.kind != Kind.CATEGORY:
        return Q(**{f"{path}__in": {*wanted, *map(str.upper, wanted)}})
    return Q(**{f"{path}__in": [word for name in wanted for word in spellings(scope, field, name)]})


def spellings(scope: Scope, field: Field, wanted: str) -> list[str]:
    """The field's words that are this one. A meaning's own name, such as "delivered", takes every word that has it."""
    key = name_key(wanted)
    words = scope.spelt(field.name, key)
    meaning = None
    if field.scale:
        known = Meanings(field.scale)
        codes = {word: set(map(name_key, known.codes_in(word))) for word in scope.values(field.name)}
        asked = set(map(name_key, known.codes_in(wanted))) or {key}
        words += [word for word, its in codes.items() if asked <= its]  # TECO finds "TECO CNF NMAT"
        meaning = known.of(wanted)
        if known.is_code(wanted) and any(codes.values()) and name_key(meaning or "") != key:
            return words  # where the records are in codes, one code never stands for another
    meaning = meaning or next((m for m in Meaning.OPTIONS.get(field.scale, ()) if name_key(m) == key), None)
    if meaning and (not words or name_key(meaning) == key):
        words += [word for word, its in scope.meanings(field.name).items() if its == meaning]
    if not words and not meaning and scope.values(field.name):
        _refuse_unknown(scope, field, [wanted])
    return words


def _refuse_unknown(scope: Scope, field: Field, names: list[str]) -> None:
    if names:
        raise UnknownName(scope.say("unknown_name", field=scope.label(field.name), name=names[0]))


def _compared_with_others(scope: Scope, field: Field, limits: list[Filter]) -> Q:
    """Each currency's amounts are compared with that currency's figure."""
    if field.is_money and has_own_units(field):
        path = scope.path(field.name)
        return any_of(
            _comparison(path, limit.op, float(limit.values[0]), exact=True) & Q(**{field.unit_attr: limit.unit or ""})
            for limit in limits
        )
    if len(limits) > 1:
        raise NotRecorded(scope.say("several_to_compare"))
    return _compared(scope, field, limits[0])


def _compared(scope: Scope, field: Field, condition: Filter) -> Q:
    path = scope.path(field.name)

    def against(unit: Unit | Shown) -> Q:
        exact = unit.factor == 1 and not unit.zero and not field.quantity
        if exact and condition.op in ("in", "not_in") and all(isinstance(value, int) for value in condition.values):
            return Q(**{f"{path}__in": condition.values})
        return any_of(
            _comparison(path, condition.op, float(value) * unit.factor + unit.zero, exact) for value in condition.values
        )

    if field.quantity:
        return against(_unit_of_comparison(scope, field, condition))
    if not has_own_units(field):
        return against(own_unit(scope, field, field.unit, condition.unit))
    if not condition.unit and not field.is_money:
        return against(Shown())

    units = scope.values_at(field.unit_attr)
    if field.is_money:
        return against(Shown()) & Q(**{field.unit_attr: currency_to_compare(scope, units, condition.unit)})
    convertible, refusal = [], NotRecorded(scope.say("no_conversion", have=scope.say("no_unit"), want=condition.unit))
    for unit in units:
        try:
            scale = own_unit(scope, field, unit, condition.unit)
        except NotRecorded as error:
            refusal = error
        else:
            convertible.append(against(scale) & Q(**{field.unit_attr: unit}))
    if not convertible:
        raise refusal
    return any_of(convertible)


def _unit_of_comparison(scope: Scope, field: Field, condition: Filter) -> Unit:
    if condition.unit or not field.unit_attr:
        return display_unit(field, condition.unit, ())
    arrived = set(scope.all.aggregate(**unit_range(field)).values())
    unit = display_unit(field, None, arrived)
    if len(arrived) > 1 and any(condition.values):
        scope.note("compared_in", field=scope.label(field.name), unit=str(unit))
    return unit


def currency_to_compare(scope: Scope, held: list[str], asked: str | None) -> str:
    """A threshold is in one currency, and says nothing of amounts in the others."""
    currency = (asked or "").upper() or (held[0] if len(held) == 1 else SiteSettings.current().currency)
    if held and currency not in held:
        raise NotRecorded(scope.say("no_exchange", have=", ".join(held), want=currency))
    if len(held) > 1:
        scope.note("one_currency", currency=currency)
    return currency


def _comparison(path: str, op: str, value: float, exact: bool) -> Q:
    check_deadline()
    slack = 0 if exact else abs(value) * _PRECISION
    low, high = value - slack, value + slack
    if op in ("in", "not_in"):
        return Q(**{f"{path}__gte": low, f"{path}__lte": high})
    return Q(**{f"{path}__{op}": high if op in ("gt", "lte") else low})
