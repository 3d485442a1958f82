"""What follows from the roles of a site's own columns: open and overdue rows, flags, stocks, and their words."""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from django.db.models import DateField, F, Q, Value
from django.utils import timezone

from domains.catalog import Agg, Entity, Field, Kind, Purpose, Role, Row, Subject, flag, split_words
from domains.models import OwnColumn
from domains.sql import hours_between
from domains.subjects.maintenance import WORK_ORDERS
from domains.subjects.purchasing import days_between
from domains.subjects.wells import OF_A_WELL
from domains.units import Quantity

EXPIRED = "expired"
SOON = timedelta(days=90)
_WORDS = tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8"))
_FINISHED = ("completed", "closed", "expired")

Entry = dict[str, Any]
Derived = Iterator[tuple[Field, Entry]]


def with_rules(subject: Subject) -> Subject:
    """The subject with all that its own columns imply."""
    if subject.is_own:
        subject = _as_a_table(subject)
        subject = _with(subject, [*_of_its_well(subject), *_stages(subject)])
    return _with(subject, list(_yes_or_no(subject)))


def with_columns_of(wells: Subject, subject: Subject) -> Subject:
    """A subject whose rows belong to wells can be filtered and grouped by the site's own categories of those."""
    well = subject.field_for(Entity.WELL)
    if not well or well.attr != "well":
        return subject
    # Among losses or events, "ESP" is more likely a cause: as a kind of well it needs the word "well" beside it.
    role = None if subject.purpose == Purpose.OUTPUT else Role.WELL_KIND
    categories = (f for f in wells.fields if f.own and f.is_stored and f.kind == Kind.CATEGORY)
    return _with(
        subject,
        [
            (Field(f.name, f.kind, f"well__{f.attr}", role=role), wells.words["fields"][f.name] | {"weight": 0})
            for f in categories
        ],
    )


def _with(subject: Subject, derived: Sequence[tuple[Field, Entry]]) -> Subject:
    """A column that has the name of a derived field takes its place."""
    new = {field.name: (field, entry) for field, entry in derived if field.name not in subject.words["fields"]}
    if not new:
        return subject
    flags = {
        field.name for field in (*subject.fields, *(field for field, _ in new.values())) if field.kind == Kind.FLAG
    }
    entries = {
        name: {key: value for key, value in entry.items() if key not in ("implies", "once_done") or value in flags}
        for name, (_, entry) in new.items()
    }
    words = {**subject.words, "fields": {**subject.words["fields"], **entries}}
    return replace(subject, fields=(*subject.fields, *(field for field, _ in new.values())), given_words=words)


def _says(text: str, kind: str) -> bool:
    return not set(re.findall(r"\w+", text.casefold())).isdisjoint(split_words(_WORDS["labels"][kind]))


def _as_a_table(subject: Subject) -> Subject:
    is_a_series, names = subject.time in subject.key or _is_a_log_of_amounts(subject), _row_names(subject)
    fields = tuple(replace(f, role=Role.FULL_NAME) if f in names else _settled(f, is_a_series) for f in subject.fields)
    entries = {**subject.words["fields"], **{field.name: _entry(subject, field) for field in fields}}
    nouns = {"en": _nouns(subject.label("en")), "id": subject.label("id")}
    sizes = [f.name for f in fields if _is_a_size(f) and (subject.time in subject.key or _is_an_amount(f))][:1]
    return replace(
        subject,
        fields=fields,
        required=(subject.time,) if subject.time in subject.key else (),
        summary=(*sizes, "count") if is_a_series else ("count", *sizes),
        given_words={**subject.words, "noun": nouns, "fields": entries},
    )


def is_made_up(field: Field) -> bool:
    """The ID that an import gives the rows of a file that has no key."""
    return bool(field.own and field.own.is_key and not field.own.headers)


def _is_a_log_of_amounts(subject: Subject) -> bool:
    """Its rows have a date and a volume or a value, and no number or name."""
    has_an_amount = any(_is_an_amount(_settled(field, is_a_series=True)) for field in subject.fields)
    is_named = any(f.role == Role.FULL_NAME or _names_the_row(subject, f) for f in subject.fields)
    return bool(subject.time) and has_an_amount and is_made_up(subject.by_name[subject.key[0]]) and not is_named


def _row_names(subject: Subject) -> list[Field]:
    """With no key and no name, a row goes by its first column."""
    if subject.field_with(Role.FULL_NAME) or _is_a_log_of_amounts(subject):
        return []
    first = [f for f in subject.fields if not is_made_up(f)][:1] if is_made_up(subject.by_name[subject.key[0]]) else []
    names = [field for field in subject.fields if _names_the_row(subject, field)]
    one = _nouns(subject.label("en")).split(",")[0].casefold()  # School, in a table of schools
    alike = [f for f in subject.fields if subject.label("en", f.name).casefold() == one and f.kind == Kind.CATEGORY]
    names = names or [field for field in alike if not (subject.time or field.role)]
    return names or [field for field in first if not (field.role or field.is_time or field.entity)]


def _names_the_row(subject: Subject, field: Field) -> bool:
    """As "Title", "Ship name" and "Last name" do, and "Owner name" does not."""
    label = subject.label("en", field.name)
    others = [word for word in label.casefold().split() if not _says(word, "name") and not _says(word, "of_a_name")]
    is_its_own = all(word[:-1] in subject.label("en").casefold() for word in others)
    return field.kind in (Kind.TEXT, Kind.CATEGORY, Kind.ID) and not field.role and _says(label, "name") and is_its_own


def _is_an_amount(field: Field) -> bool:
    return _is_a_size(field) and bool(field.quantity or field.is_money or field.aggregate == Agg.LATEST)


def _is_a_size(field: Field) -> bool:
    is_a_code = _says(str(field.own), "codes") or field.role == Role.FULL_NAME
    return field.kind == Kind.NUMBER and field.is_stored and field.aggregate != Agg.MEAN and not is_a_code


def _settled(field: Field, is_a_series: bool) -> Field:
    """A stock's figure is its latest. Other levels, such as prices, are averaged."""
    if field.refers_to:
        return replace(field, role=Role.REFERENCE)
    if not (is_a_series and field.own and field.own.is_level) or field.unit == "%":
        return field
    is_held = field.quantity in (Quantity.LIQUID, Quantity.GAS) or _says(str(field.own), "stock")
    return replace(field, aggregate=Agg.LATEST) if is_held else field


def _entry(subject: Subject, field: Field) -> Entry:
    entry = dict(subject.words["fields"][field.name])
    entry = _WORDS["roles"].get(_as_due(field.role) if field.is_time else field.role, {}) | entry
    if (
        field.kind == Kind.NUMBER
        and (_says(entry["en"], "codes") or field.role == Role.FULL_NAME)
        and not (field.unit or field.is_money)
    ):
        entry["is_ungrouped"] = True  # 1995, not 1,995
    return entry


def _as_due(role: Role | None) -> Role | None:
    return Role.DUE_DATE if role == Role.END else role


def _nouns(label: str) -> str:
    """The singular and the plural. The rows of "flaring" are no flarings."""
    head, joint, rest = re.split(r"( (?:of|to|for) |$)", label.replace(",", " "), maxsplit=1)
    if re.search(r"(?<![siu])s$", head):
        one = re.sub(r"(?<=..[^aeiou])ies$", "y", re.sub(r"(ss|tus|ch|sh|x)es$", r"\1", head))
        return f"{one if one != head else head[:-1]}{joint}{rest}, {head}{joint}{rest}"
    return f"{head}{joint}{rest} record, {head}{joint}{rest} records"


def _of_its_well(subject: Subject) -> Derived:
    places = [f for f in OF_A_WELL if f.name in _WORDS["of_a_well"] and not subject.field_for(Entity(f.name))]
    for field in places if subject.field_for(Entity.WELL) else ():
        yield field, _WORDS["of_a_well"][field.name]


def _rule(name: str, rule: Callable[[Row], Q], *needs: str, role: Role | None = None, **words: str) -> Any:
    """It has the words of the work orders' flag with that role."""
    like = WORK_ORDERS.words["fields"][WORK_ORDERS.name_of(role)] if role else {}
    entry = {**like, **_WORDS["rules"].get(name, {}), **words}
    return flag(name, rule, *filter(None, needs), role=role), entry


def _stages(subject: Subject) -> Derived:
    status, done = subject.field_with(Role.STATUS), subject.field_with(Role.DONE_DATE)
    due = subject.field_with(Role.DUE_DATE, Role.END)
    known_by = status or done

    def is_open(row: Row) -> Q:
        if status:
            return row.means(status.name, "open", "in_progress", "on_hold")
        return Q(**{f"{done.attr}__isnull": True}) if done else Q()

    if known_by:
        yield _rule("open", is_open, known_by.name, role=Role.UNFINISHED)
        yield _rule(
            "finished",
            lambda row: row.means(status.name, *_FINISHED) if status else ~is_open(row),
            known_by.name,
            role=Role.FINISHED,
        )
    if due:
        yield from _against_the_due_date(due, done, is_open, known_by.name if known_by else "")


def _against_the_due_date(due: Field, done: Field | None, is_open: Callable[[Row], Q], known_by: str) -> Derived:
    def falls(op: str, day: date) -> Q:
        """By the site's midnight: `__date` gives nothing on a MySQL that has no time zone tables."""
        edge = day if due.kind == Kind.DATE else timezone.make_aware(datetime.combine(day, time.min))
        return Q((f"{due.attr}__{op}", edge))

    def is_past(row: Row) -> Q:
        return falls("lt", row.today)

    def is_near(row: Row) -> Q:
        return is_open(row) & falls("gte", row.today) & falls("lt", row.today + SOON + timedelta(days=1))

    yield _rule(EXPIRED, is_past, due.name, dated=due.name)
    yield _rule("expiring", is_near, due.name, known_by, dated=due.name)
    if not known_by:
        return
    yield _rule("overdue", lambda row: is_open(row) & is_past(row), known_by, due.name, role=Role.OVERDUE)
    if due.kind != Kind.DATE or (done and done.kind != Kind.DATE):
        return
    late = days_between("days_overdue", due.name, done.attr if done else "", or_today=True, role=Role.TIME_OVERDUE)
    if not done:
        late = replace(late, compute=lambda row: hours_between(row[due.name], Value(row.today, DateField())))
    yield late, WORK_ORDERS.words["fields"][late.name] | _WORDS["rules"][late.name]
    if done:
        after, by = (Q(**{f"{done.attr}__{op}": F(due.attr)}) for op in ("gt", "lte"))
        yield _rule("completed_late", lambda _: after, done.name, due.name, role=Role.DONE_LATE, dated=done.name)
        yield _rule("on_time", lambda _: by, done.name, due.name, role=Role.DONE_ON_TIME)


def _yes_or_no(subject: Subject) -> Derived:
    for field in (f for f in subject.fields if f.own and f.own.type == OwnColumn.Type.YES_NO and f.is_stored):
        is_yes = Q(*((f"{field.attr}__iexact", yes) for yes in split_words(_WORDS["labels"]["yes"])), _connector=Q.OR)
        yield flag(f"is_{field.name}", _always(is_yes), field.name), subject.words["fields"][field.name]


def _always(condition: Q) -> Callable[[Row], Q]:
    return lambda _: condition
