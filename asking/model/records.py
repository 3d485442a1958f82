"""The site's records, described for a model: each subject's recorded fields, with their units and stored values."""

from collections.abc import Collection, Hashable

from django.utils import timezone

from asking import site
from asking.tagging.directory import Directory
from asking.tagging.entries import domain_of, listed_fields
from core.caller import Caller
from core.generations import Cached
from domains.catalog import Agg, Entity, Field, Kind, Subject
from domains.limits import hidden_names
from domains.models import RECORDS
from domains.query import Query
from mcp_router.llm.summaries import as_json

MOST_VALUES = 60  # of one field. Beyond them, the question's own are among its hints
MOST_SUBJECTS = 40  # beyond them, only the own tables that the question hints at are described in full

_described: Cached[dict[Hashable, str]] = Cached(RECORDS, dict)


def records_for(caller: Caller, hinted: Collection[str]) -> str:
    described, subjects, lines = _described.get(), site.readable(caller.user).values(), []
    for subject in subjects:
        lines.append(f"### {subject.name}: {subject.words['about']}")
        if len(subjects) <= MOST_SUBJECTS or subject.name in hinted or not subject.is_own:
            if (key := (caller.user.pk, site.limits(caller.user), subject)) not in described:
                described[key] = _describe(subject, caller)
            lines.append(described[key])
    return "\n".join(lines)


def _describe(subject: Subject, caller: Caller) -> str:
    if not site.has_rows(caller.user, subject):
        return "None is loaded."
    lines = []
    if span := subject.time and site.covers(Query(subject=subject.name), caller):
        lines.append("Dated by {}, from {} to {}.".format(subject.time, *map(timezone.localdate, span)))
    lacking = [
        name for name in (*subject.by_name, *subject.ratio_by_name) if not site.is_recorded(subject, name, caller)
    ]
    lines += [
        f"- {_named(subject, f.name)}: {_held(subject, f, caller)}" for f in subject.fields if f.name not in lacking
    ]
    lines += [f"- {_named(subject, ratio.name)}: ratio" for ratio in subject.ratios if ratio.name not in lacking]
    hidden = hidden_names(caller.user, subject)
    absent = {"Not recorded": [name for name in lacking if name not in hidden], "Hidden from this user": sorted(hidden)}
    return "\n".join([*lines, *(f"{why}: {', '.join(names)}." for why, names in absent.items() if names)])


def _named(subject: Subject, name: str) -> str:
    labels = dict.fromkeys(subject.label(lang, name) for lang in ("en", "id"))
    others = [label for label in labels if label.casefold() != name.replace("_", " ")]
    return f"{name} ({', '.join(others)})" if others else name


def _held(subject: Subject, field: Field, caller: Caller) -> str:
    if field.kind == Kind.NUMBER:
        unit = field.unit or (
            "money, in each row's currency" if field.is_money else _arrived_in(subject, field, caller)
        )
        return ", ".join(
            filter(None, ["number", unit, f"by default its {field.aggregate}" * (field.aggregate != Agg.SUM)])
        )
    if field.entity == Entity.WELL and not subject.lists:  # which most subjects have
        return "a well"
    if field in listed_fields(subject):
        values = Directory(caller.user).values(domain_of(subject, field))
        return as_json(values[:MOST_VALUES]) + f" and {len(values) - MOST_VALUES} more" * (len(values) > MOST_VALUES)
    return f"the IDs of {field.refers_to}" if field.refers_to else field.kind


def _arrived_in(subject: Subject, field: Field, caller: Caller) -> str:
    if not (field.quantity and field.unit_attr):
        return field.quantity or ""
    units = site.rows(caller.user, subject).order_by().exclude(**{field.unit_attr: ""})
    return next(iter(units.values_list(field.unit_attr, flat=True)[:1]), field.quantity)
