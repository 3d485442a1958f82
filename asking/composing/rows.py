"""Sentences for a list of records."""

from asking.composing.figures import there_are
from asking.composing.telling import Row, Telling
from asking.grammar.lowering.draft import usual_kind
from core.phrases import listed
from domains.catalog import Field, Kind, Role
from domains.keys import MADE_ID_PREFIX
from domains.query import Column, Filter, describe
from domains.query.listing import naming
from domains.query.spec import is_a_series

NAMED = 10
DESCRIBED = 3
_LONGEST_TEXT = 160
_SELDOM_TOLD = (Role.CURRENCY, Role.QUALITY, Role.END, Role.FULL_NAME)


def tell_rows(telling: Telling) -> list[str]:
    query, table = telling.query, telling.table
    if query.order and query.limit:
        return _picked(telling)
    own = telling.subject.key[0] if len(telling.subject.key) == 1 else None
    called = {own, *(field.name for field in naming(telling.subject) if len(table.rows) == 1)}
    if len(table.rows) <= DESCRIBED and any(f.field in called and f.op == "in" and f.values for f in query.filters):
        return [_described(telling, row) for row in table.rows]

    text = there_are(telling, table.row_count)
    if totals := table.summary.get("totals"):
        columns = [Column.model_validate(column) for column in totals["columns"] if column["type"] == "number"]
        figures = [_total(telling, row, column) for column in columns for row in totals["rows"] if row[column.name]]
        text += telling.say("totalling", figures=listed(figures, telling.lang)) if figures else ""
    if table.row_count == 1:
        text += f": {_described(telling, table.rows[0])}"
    elif _is_a_days_log(telling) and table.row_count <= NAMED:
        text += ": " + "; ".join(_logged(telling, row) for row in table.rows)
    elif table.row_count <= (NAMED if telling.subject.field_with(Role.PRICE) else DESCRIBED) or (
        own and table.row_count <= NAMED and telling.subject.time not in telling.subject.required
    ):
        text += ": " + "; ".join(_brief(telling, row) for row in table.rows)
    elif query.only_shown:
        first = [_brief(telling, row) for row in table.rows[:DESCRIBED]]
        text += ": " + "; ".join([*first, telling.say("and_more", n=table.row_count - DESCRIBED)])
    cut = [telling.say("cut", n=len(table.rows))] if len(table.rows) < table.row_count else []
    return [text, *cut]


def _is_a_days_log(telling: Telling) -> bool:
    """All of one day's activities, where the times alone would not say what was done."""
    query, exceptions = telling.query, telling.subject.exceptions
    is_of_a_day = query.period and query.period.first_day and query.period.first_day == query.period.last_day
    return bool(
        exceptions and is_of_a_day and not query.only_shown and all(f.field != exceptions for f in query.filters)
    )


def _logged(telling: Telling, row: Row) -> str:
    name, used = _name(telling, row)
    roles = (Role.KIND, Role.CAUSE, Role.DURATION, Role.DEPTH, Role.DESCRIPTION)
    told = dict.fromkeys([*_wanted(telling), *map(telling.subject.name_of, roles)])
    facts = ", ".join(_facts(telling, row, [each for each in told if row.get(each) and each not in used]))
    return f"{name} ({facts})" if facts else name


def _is_own_length(field: Field) -> bool:
    """An event's "25.6 hours" needs no label."""
    return field.role == Role.DURATION and field.unit in ("", field.name)


def _total(telling: Telling, row: Row, column: Column) -> str:
    field = telling.subject.by_name[column.name]
    return (
        telling.value(row, column)
        if field.is_money or _is_own_length(field)
        else f"{telling.value(row, column)} {column.label}"
    )


def _picked(telling: Telling) -> list[str]:
    query, rows, subject = telling.query, telling.table.rows, telling.subject
    assert query.order
    descending, by, count = query.order.descending, subject.by_name[query.order.by], len(rows)
    thing = telling.things(count)
    if subject.is_periodic:
        thing = f"{telling.say('day_with')} {telling.narrowing()} {telling.when()}"
    if by.name == subject.time and (subject.is_series or by.kind == Kind.TIME):
        lead = telling.say(
            ("latest" if descending else "earliest") + ("_n" if count > 1 and query.limit != 1 else ""),
            n=count,
            thing=thing,
        )
    else:
        ends = ("latest", "earliest") if by.is_time else ("highest", "lowest")
        lead = telling.say(
            f"row_{ends[not subject.is_top_first(by.name, descending)]}",
            thing=f"{count} {thing}" if count > 1 else thing,
            label=subject.label(telling.lang, by.name),
        )
    tell = _described if count == 1 else _brief
    more = [telling.say("and_more", n=count - NAMED)] if count > NAMED else []
    texts = [f"{lead}: {'; '.join([*(tell(telling, row) for row in rows[:NAMED]), *more])}"]
    if (
        descending
        and by.kind == Kind.TIME
        and not subject.is_series
        and query.limit == 1
        and (days := telling.days_since(rows[0][by.name])) > 0
    ):
        texts.append(telling.say("days_ago", n=days))
    return texts


def _wanted(telling: Telling) -> list[str]:
    query = telling.query
    return list(dict.fromkeys([*([query.order.by] if query.order else []), *(measure.name for measure in query.show)]))


def _name(telling: Telling, row: Row) -> tuple[str, list[str]]:
    """What to call a record, and the fields that this uses up."""
    subject = telling.subject
    if called := [field.name for field in naming(subject) if row.get(field.name)]:
        told = [name for name in subject.key if name not in _wanted(telling) and telling.query.only_shown]
        text = " ".join(telling.value(row, name) for name in called)
        return f"{subject.label(telling.lang, called[0])} {text}" if text.isdigit() else text, [*called, *told]
    if subject.is_own and is_a_series(subject):
        names = [subject.time, *subject.key, *(f.name for f in subject.fields if f.kind == Kind.NAME)]
        key = [name for name in dict.fromkeys(names) if row.get(name)]
        return ", ".join(telling.value(row, name) for name in key), key
    if len(subject.key) == 1 and subject.time not in subject.required:
        name = str(row.get(subject.key[0]) or "")
        if subject.is_own and name.replace(".", "").isdigit():  # a bare 7 says nothing
            name = f"{subject.label(telling.lang, subject.key[0])} {name.removesuffix('.0')}"
        return ("" if name.startswith(MADE_ID_PREFIX) else name), list(subject.key)
    if subject.is_own:
        key = [name for name in subject.key if row.get(name)]
        return ", ".join(telling.value(row, name) for name in key), key
    if subject.field_with(Role.PRICE):  # a line of a numbered record
        return "/".join(str(row[name]) for name in subject.key), list(subject.key)
    names = [subject.time, *(f.name for f in subject.fields if f.kind == Kind.NAME and row.get(f.name))]
    hidden = [f.name for f in subject.fields if f.kind == Kind.ID and str(row.get(f.name)).startswith(MADE_ID_PREFIX)]
    return ", ".join(telling.value(row, name) for name in names), [*names, *hidden]


def _facts(telling: Telling, row: Row, names: list[str]) -> list[str]:
    facts = []
    for column in (telling.table.column(name) for name in names if row.get(name) is not None):
        text = telling.value(row, column)
        if (field := telling.subject.by_name[column.name]).kind == Kind.TEXT:
            quoted = f"“{text[:_LONGEST_TEXT]}{'…' * (len(text) > _LONGEST_TEXT)}”"
            facts.append(f"{column.label} {quoted}" if field.own and field.role != Role.DESCRIPTION else quoted)
        else:
            facts.append(text if _is_own_length(field) else f"{column.label} {text}")
    return facts


def _described(telling: Telling, row: Row) -> str:
    """All of a record, with what was asked for first."""
    name, used = _name(telling, row)
    rest = (
        []
        if telling.subject.is_periodic
        else [c.name for c in telling.table.columns if c.name in telling.subject.by_name]
    )
    is_an_exception = any(f.field == telling.subject.exceptions for f in telling.query.filters)
    unsaid = (*_SELDOM_TOLD, Role.KIND) if is_an_exception else _SELDOM_TOLD
    skipped = {*used, *(field.name for field in telling.subject.fields_with(*unsaid) if not _is_its_expiry(field))}
    wanted = _wanted(telling)
    facts = _facts(
        telling,
        row,
        [n for n in dict.fromkeys([*wanted, *rest]) if n not in skipped or (n in wanted and n not in used)],
    )
    blank = [each for each in wanted if telling.subject.is_own and row.get(each) is None]
    facts[:0] = [
        describe.filter_text(telling.subject, Filter(field=each, op="missing"), telling.lang) for each in blank
    ]
    return f"{name} ({', '.join(facts)})" if name and facts else name or ", ".join(facts)


def _is_its_expiry(field: Field) -> bool:
    """An event's end follows from its hours, but a permit's from nothing else."""
    return field.role == Role.END and field.own is not None


def _brief(telling: Telling, row: Row) -> str:
    name, used = _name(telling, row)
    subject = telling.subject
    kinds = [name for name in (usual_kind(subject), subject.name_of(Role.CAUSE)) if row.get(name)][:1]
    told = [*_wanted(telling), *kinds, subject.name_of(Role.VALUE), "" if name else subject.name_of(Role.DESCRIPTION)]
    if subject.field_with(Role.PRICE):
        told += [field.name for field in subject.fields_with(Role.DESCRIPTION, Role.QUANTITY, Role.PRICE)]
    told += [name for name in subject.summary[:1] if subject.is_own and name in subject.by_name]
    told += [field.name for field in subject.fields if field.is_rate and field.is_stored]
    names = [each for each in dict.fromkeys(told) if each and each not in used]
    facts = ", ".join(_facts(telling, row, names))
    return f"{name} ({facts})" if name and facts else name or facts
