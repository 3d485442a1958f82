"""Questions to offer: examples drawn from this site's data, and next steps from an answer."""

from datetime import date
from typing import Any

from asking import site
from asking.composing.telling import say
from asking.grammar.lowering.draft import usual_kind
from core import formats
from core.caller import Caller
from domains.analyses.common import local_day
from domains.catalog import SUBJECTS, Agg, Entity, Kind, Purpose, Role, Subject
from domains.query import Query, Table, describe
from domains.query.spec import COUNT, is_a_series

MAX_EXAMPLES = 8
MAX_NEXT = 3
_OF_OWN_TABLES = 2  # of the examples, where shipped records would fill them all
_TWO_MONTHS = 62  # days


def example_questions(caller: Caller) -> list[str]:
    readable = [subject for subject in SUBJECTS.values() if site.has_rows(caller.user, subject)]
    shipped = [example for subject in readable if not subject.is_own for example in _examples_of(subject, caller)]
    own = [_example_of_a_table(subject, caller) for subject in readable if subject.is_own]
    rest = [*_example_of_sources(caller), *own]
    return [*shipped[: MAX_EXAMPLES - len(rest) + len(own[_OF_OWN_TABLES:])], *rest][:MAX_EXAMPLES]


def _example_of_sources(caller: Caller) -> list[str]:
    one, *others = site.sources()
    has_both = others and site.shared_subjects(caller.user)
    return [say(caller.lang, "example_sources", one=others[0], other=one)] if has_both else []


def _example_of_a_table(subject: Subject, caller: Caller) -> str:
    lang, size = caller.lang, next((name for name in subject.summary if name != COUNT), "")
    facts = {"rows": subject.label(lang)}
    if subject.name_of(Role.OVERDUE):
        return say(lang, "example_own_overdue" if subject.name_of(Role.DUE_DATE) else "example_own_expiring", **facts)
    if size and is_a_series(subject):
        key = "example_own_stock" if subject.by_name[size].aggregate == Agg.LATEST else "example_own_by_month"
        return say(lang, key, **facts)
    kind = _own_kind(subject)
    return say(
        lang, "example_own_by" if kind else "example_own_count", group=kind and subject.label(lang, kind), **facts
    )


def _own_kind(subject: Subject) -> str:
    kind = subject.field_with(Role.KIND, Role.STATUS, Role.CAUSE, Role.PARTY) if subject.is_own else None
    return kind.name if kind else ""


def _examples_of(subject: Subject, caller: Caller) -> list[str]:
    keys, lang = [f"example_{subject.name}"], caller.lang
    if keys[0] not in say.entries or not (covers := site.covers(Query(subject=subject.name), caller)):
        return []
    last, facts = min(caller.today, local_day(covers[1].isoformat())), {}
    if subject.purpose == Purpose.OUTPUT:
        if not (newest := _newest_output(subject, caller)):
            return []
        product, name, last = newest
        keys, facts = [*keys, "example_ranking"], {"product": subject.label(lang, product), "name": name}
    elif subject.trusted:
        name, moment = _first_name_and_time(subject, Entity.TAG, site.rows(caller.user, subject).order_by("-pk"))
        last, facts = local_day(moment.isoformat()), {"name": name}
    dates = {"month": formats.month(last, lang), "day": formats.day(last, lang), "year": last.year}
    return [say(lang, key, **dates, **facts) for key in keys]


def _newest_output(subject: Subject, caller: Caller) -> tuple[str, str, date] | None:
    """The first product that flows at all, with the well that made most of it on its latest day."""
    time = subject.by_name[subject.time].attr
    so_far = site.rows(caller.user, subject).filter(**{f"{time}__lte": caller.today})
    for product in subject.fields_with(Role.PRODUCT):
        flowing = so_far.filter(**{f"{product.attr}__gt": 0}).order_by(f"-{time}", f"-{product.attr}")
        if flowing.exists():
            return product.name, *_first_name_and_time(subject, Entity.WELL, flowing)
    return None


def _first_name_and_time(subject: Subject, entity: Entity, rows: Any) -> tuple[str, Any]:
    name, time = (subject.by_name[field].attr for field in (subject.name_of(entity), subject.time))
    return rows.values_list(f"{name}__name", time)[0]


def next_questions(query: Query, table: Table, caller: Caller) -> list[str]:
    """Follow-ups that edit this query."""
    subject, lang = query.about, caller.lang
    if not query.measures or query.group_by or query.share or query.compare_with or table.matched < 2:
        return []
    groups = filter(None, (_next_group(query), _next_bucket(subject, table)))
    offers = [say(lang, "next_by", group=describe.group_label(subject, name, lang)) for name in groups]
    if query.period and query.period.start and query.period.end:
        offers.append(say(lang, "next_before"))
    if any(measure.name == COUNT for measure in query.measures) and not subject.is_series:
        offers.insert(0, say(lang, "next_list"))
    return offers[:MAX_NEXT]


def _next_group(query: Query) -> str:
    subject = query.about
    fixed = {f.field for f in query.filters if f.op == "in" and len(f.values) == 1}
    names = (
        f.name for f in subject.fields if f.kind == Kind.NAME or f.name in (usual_kind(subject), _own_kind(subject))
    )
    return next((name for name in names if name not in fixed and (name,) != subject.key), "")


def _next_bucket(subject: Subject, table: Table) -> str:
    days = (local_day(table.span[1]) - local_day(table.span[0])).days if table.span else 0
    return "month" if days > _TWO_MONTHS else "day" if days and subject.is_series else ""
