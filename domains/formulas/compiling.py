"""From a formula's tree to a term, checking what each part is given. A blank gives a blank, as in SQL."""

import operator
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from functools import partial, reduce
from typing import Any

from django.db.models import Avg, Case, CharField, Count, DateField, F, FloatField, Q, Sum, Value, When, lookups
from django.db.models.functions import Abs, Coalesce, Greatest, Least, Lower, NullIf, Round, StrIndex
from django.utils import timezone
from django.utils.translation import gettext as _

from domains.catalog import Field, Kind, Row, Subject
from domains.formulas import terms
from domains.formulas.calculated import CalculatedField
from domains.formulas.dimensions import DAYS, HOURS, UNNAMED, Dimension
from domains.formulas.syntax import COMPARISONS, BadFormula, Node, date_from
from domains.formulas.terms import WORKED_OUT, Term, Type, joined
from domains.keys import name_key
from domains.query.buckets import DAY, HOUR, local_date
from domains.sql import AsFloat, DateOfEpoch, EpochSeconds

MAX_STEPS = 400
TOTALS = ("sum", "count", "average")
_MOMENTS = (Type.DATE, Type.TIME)
_CLOCKS_KNOWN = timedelta(days=30 * 365)  # either side of now
_NOISE = 1e-12  # 0.1 + 0.2 is 0.3
_ARGUMENTS = {"sum": (1, 1), "average": (1, 1), "count": (0, 1), "if": (2, 3), "abs": (1, 1), "round": (1, 2)}
_ARGUMENTS |= {"contains": (2, 2), **dict.fromkeys(("ifblank", "min", "max", "in"), (2, MAX_STEPS))}
_LOOKUPS = {"<": lookups.LessThan, "<=": lookups.LessThanOrEqual, ">": lookups.GreaterThan, "=": lookups.Exact}
_LOOKUPS[">="] = lookups.GreaterThanOrEqual


def has_totals(node: Node) -> bool:
    return node.op in TOTALS or any(map(has_totals, node.parts))


def bears_blanks(node: Node) -> bool:
    """Whether it may have a value, or hold, where one of its columns is blank."""
    return node.op in ("or", "not", "!=", "blank", "if", "ifblank") or any(map(bears_blanks, node.parts))


def steps_in(node: Node, subject: Subject) -> int:
    """The size of its SQL, which repeats what is tested or compared with, and holds the formulas that it uses."""
    if node.op == "column":
        field = subject.by_name[node.value]
        return field.steps if isinstance(field, CalculatedField) else 1
    parts = [steps_in(part, subject) for part in node.parts]
    if node.op == "in":
        return parts[0] * len(parts[1:]) + 2 * sum(parts[1:])
    repeated = parts[:1] if node.op == "if" else parts[1:] if node.op in COMPARISONS else []
    return 1 + sum(parts) + sum(repeated)


class Compiler:
    """After `term`, it knows which columns and values the formula names."""

    def __init__(self, subject: Subject, is_measure: bool) -> None:
        self.subject = subject
        self.columns: list[Field] = []
        self.sought: list[tuple[Field, str]] = []  # words that a column is compared with
        self._of_rows = not is_measure
        self._summed: list[Term] = []

    def term(self, node: Node) -> Term:
        least, most = _ARGUMENTS.get(node.op, (0, 2))
        if not least <= len(node.parts) <= most:
            raise BadFormula(_("“%(text)s” has too few or too many values in its brackets.") % {"text": node.text})
        if node.op in TOTALS:
            return replace(self._total(node), text=node.text)
        return replace(self._step(node, [self.term(part) for part in node.parts]), text=node.text)

    def _step(self, node: Node, parts: list[Term]) -> Term:
        match node.op:
            case "column":
                return self._column(self.subject.by_name[node.value], node.text)
            case "number":
                return terms.constant(*node.value)
            case "text":
                return Term(Type.WORD, lambda row: Value(node.value, CharField()), literal=node.value)
            case "date":
                return _day(lambda row: node.value)
            case "today":
                return _day(lambda row: row.today)
            case "in":
                return joined(_any, *(self._compared("=", parts[0], option) for option in parts[1:]))
            case op if op in COMPARISONS:
                return self._compared(op, *parts)
        return _OPERATIONS[node.op](*parts)

    def _column(self, field: Field, text: str) -> Term:
        if not self._of_rows:
            raise BadFormula(_("Beside a total, “%(text)s” must be in one too, such as sum(…).") % {"text": text})
        self.columns.append(field)
        if field.kind == Kind.NUMBER:
            return replace(terms.number_in(field), field=field)
        if field.is_time:
            moment = Term(Type.TIME, lambda row: AsFloat(EpochSeconds(row[field.name])), field=field)
            is_date = field.kind == Kind.DATE
            return replace(moment, type=Type.DATE, as_date=lambda row: row[field.name]) if is_date else moment
        if field.kind == Kind.FLAG:
            return Term(Type.CONDITION, lambda row: row[field.name], field=field)
        name = F(f"{field.attr}__name") if field.kind == Kind.NAME and field.attr != "name" else None
        return Term(
            Type.WORD, lambda row: Coalesce(name or row[field.name], Value(""), output_field=CharField()), field=field
        )

    def _total(self, node: Node) -> Term:
        if self._of_rows:
            raise BadFormula(_("“%(text)s” is a total inside another.") % {"text": node.text})
        self._of_rows = True
        parts = [self.term(part) for part in node.parts]
        self._of_rows = False
        if node.op == "count":
            tests = [part if part.type == Type.CONDITION else _negated(_is_blank(part)) for part in parts]
            return Term(
                Type.NUMBER,
                lambda row: AsFloat(Count("pk", filter=self._counted(row, *tests))),
                unit=Dimension((UNNAMED,)),
            )
        (part,), total = _of_type(Type.NUMBER, *parts), Sum if node.op == "sum" else Avg
        self._summed.append(part)
        return replace(part, build=lambda row: total(part.build(row), filter=self._counted(row)), **WORKED_OUT)

    def _counted(self, row: Row, *tests: Term) -> Q | None:
        """A row that is blank in one sum counts in none: what is not known was not nothing."""
        known = (lookups.IsNull(term.build(row), False) for term in self._summed)
        return Q(*known, *(test.build(row) for test in tests)) or None

    def _compared(self, op: str, left: Term, right: Term) -> Term:
        if op == "!=":
            return _negated(self._compared("=", left, right))
        if Type.WORD == left.type == right.type and op == "=":
            return self._is_called(*sorted((left, right), key=lambda term: term.literal is not None))
        if (one := left.as_date) and (other := right.as_date):
            return Term(Type.CONDITION, lambda row: Q(_LOOKUPS[op](one(row), other(row))))
        if left.type in _MOMENTS or right.type in _MOMENTS:
            return _condition(lambda one, other: Q(_LOOKUPS[op](one, other)), *_moments(left, right))
        return _condition(
            lambda one, other: _ordered(op, one, other), *terms.in_one_unit(*_of_type(Type.NUMBER, left, right))
        )

    def _is_called(self, left: Term, right: Term) -> Term:
        if left.field and right.literal:
            self.sought.append((left.field, right.literal))
            if left.field.kind == Kind.NAME:  # by any of its spellings
                key, model = name_key(right.literal), self.subject.named_model(left.field.name)
                path = "pk" if left.field.attr == "name" else left.field.attr
                named = model.objects.filter(Q(key=key) | Q(aliases__key=key)).values("pk")
                return Term(Type.CONDITION, lambda row: Q((f"{path}__in", named)))
        return _condition(lambda one, other: Q(lookups.Exact(Lower(one), Lower(other))), left, right)


def _of_type(wanted: Type, *given: Term) -> tuple[Term, ...]:
    if unfit := next((term for term in given if term.type != wanted), None):
        messages = {
            Type.NUMBER: _("“%(text)s” is not a number."),
            Type.WORD: _("“%(text)s” is not text."),
            Type.CONDITION: _("“%(text)s” is not a condition. Compare it with something."),
        }
        raise BadFormula(messages.get(wanted, _("“%(text)s” is not a date.")) % {"text": unfit.text})
    return given


def _condition(how: Callable[..., Q], *parts: Term) -> Term:
    return Term(Type.CONDITION, lambda row: how(*(part.build(row) for part in parts)))


def _any(*tests: Q) -> Q:
    return reduce(operator.or_, tests)


def _negated(test: Term) -> Term:
    return _condition(operator.invert, *_of_type(Type.CONDITION, test))


def _ordered(op: str, one: Any, other: Any) -> Q:
    noise = (Abs(other) + 1.0) * _NOISE
    if op == "=":
        return Q(lookups.LessThanOrEqual(Abs(one - other), noise))
    return Q(_LOOKUPS[op](one, other + noise if op in (">", "<=") else other - noise))


def _is_blank(term: Term) -> Term:
    if term.type == Type.CONDITION:
        raise BadFormula(_("“%(text)s” is a condition, which holds or does not.") % {"text": term.text})
    return _condition(
        lambda value: Q(lookups.Exact(value, "") if term.type == Type.WORD else lookups.IsNull(value, True)), term
    )


def _day(which: Callable[[Row], date]) -> Term:
    def seconds(row: Row) -> Value:
        return Value(float((which(row) - date(1970, 1, 1)).days * DAY), FloatField())

    return Term(Type.DATE, seconds, as_date=lambda row: Value(which(row), DateField()))


def _moments(*given: Term) -> tuple[Term, ...]:
    """All times, or else all dates: beside a date, a time stands for its day at the site."""
    return given if all(term.type == Type.TIME for term in given) else _of_type(Type.DATE, *map(as_day, given))


def as_day(term: Term) -> Term:
    if term.type == Type.WORD and term.literal is not None:
        day = date_from(term.literal)
        return _day(lambda row: day)
    if term.type != Type.TIME or not (field := term.field) or field.compute:
        return term
    first, last = timezone.now() - _CLOCKS_KNOWN, timezone.now() + _CLOCKS_KNOWN
    return Term(Type.DATE, lambda row: AsFloat(EpochSeconds(local_date(field.attr, first, last))), term.text)


def _plus(left: Term, right: Term, sign: int = 1) -> Term:
    if right.type in _MOMENTS and left.type == Type.NUMBER and sign > 0:
        left, right = right, left
    if left.type not in _MOMENTS:
        _of_type(Type.NUMBER, left, right)
        return terms.added(left, right, sign)
    if right.type != Type.NUMBER and sign < 0:
        end, start = _moments(left, right)
        unit, seconds = (HOURS, HOUR) if end.type == Type.TIME else (DAYS, DAY)
        return joined(lambda a, b: (a - b) / float(seconds), end, start, type=Type.NUMBER, unit=unit, is_level=True)
    a_day = replace(terms.constant(1, "days"), literal=None, text=left.text)
    days = terms.in_one_unit(a_day, replace(*_of_type(Type.NUMBER, right), by_hand=1))[1]
    moved = joined(lambda moment, count: moment + count * float(sign * DAY), left, days)
    return moved.then(lambda seconds: AsFloat(EpochSeconds(DateOfEpoch(seconds)))) if left.type == Type.DATE else moved


def _choice(how: Callable[..., Any], *options: Term) -> Term:
    """One of several values of a type."""
    if any(option.type in _MOMENTS for option in options):
        return joined(how, *_moments(*options))
    if options[0].type == Type.WORD:
        return joined(how, *_of_type(Type.WORD, *options))
    return terms.merged(how, *_of_type(Type.NUMBER, *options))


def _if(test: Term, *options: Term) -> Term:
    _of_type(Type.CONDITION, test)
    values = _choice(lambda *values: values, *options)

    def build(row: Row) -> Case:
        cases = zip((test.build(row), ~test.build(row)), values.build(row), strict=False)
        return Case(
            *(When(holds, then=value) for holds, value in cases),
            default=Value("") if values.type == Type.WORD else None,
        )

    return replace(values, build=build)


def _first_given(*options: Term) -> Term:
    if all(option.type == Type.WORD for option in options):
        return _choice(lambda *words: Coalesce(*(NullIf(word, Value("")) for word in words), Value("")), *options)
    return _choice(Coalesce, *options)


def _rounded(number: Term, digits: Term | None = None) -> Term:
    places = digits.literal if digits and digits.type == Type.NUMBER else None if digits else 0
    if places not in range(10):
        raise BadFormula(_("round takes a number, and then from 0 to 9 decimals."))
    if number.arrives_in:
        raise BadFormula(_("“%(text)s” may be in any unit, so it cannot be rounded.") % {"text": number.text})
    # MySQL would round a half to the even number.
    return _of_type(Type.NUMBER, number)[0].then(lambda value: Round(value * (1 + _NOISE), int(places or 0)))


def _negative(number: Term) -> Term:
    return _of_type(Type.NUMBER, number)[0].then(lambda value: value * -1.0, literal=number.literal and -number.literal)


def _contains(text: Term, part: Term) -> Term:
    both = _of_type(Type.WORD, text, part)
    return _condition(lambda whole, some: Q(lookups.GreaterThan(StrIndex(Lower(whole), Lower(some)), 0)), *both)


_OPERATIONS: dict[str, Callable[..., Term]] = {
    "+": _plus,
    "-": partial(_plus, sign=-1),
    "*": lambda *parts: terms.multiplied(*_of_type(Type.NUMBER, *parts)),
    "/": lambda *parts: terms.divided(*_of_type(Type.NUMBER, *parts)),
    "negative": _negative,
    "and": lambda *parts: _condition(operator.and_, *_of_type(Type.CONDITION, *parts)),
    "or": lambda *parts: _condition(operator.or_, *_of_type(Type.CONDITION, *parts)),
    "not": _negated,
    "blank": _is_blank,
    "contains": _contains,
    "if": _if,
    "ifblank": _first_given,
    "min": lambda *parts: _choice(Least, *parts),
    "max": lambda *parts: _choice(Greatest, *parts),
    "abs": lambda *parts: _of_type(Type.NUMBER, *parts)[0].then(Abs),
    "round": _rounded,
}
