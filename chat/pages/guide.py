"""What there is to explore: the subjects, columns and indicators that a user may read, as they are declared now."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from asking.chosen import starting
from asking.chosen.parameters import is_a_query, label_of, subjects_read
from asking.chosen.plans import Chosen
from asking.examples.library import examples
from asking.examples.terms import PERIOD, SLOT
from asking.tagging.directory import Directory
from asking.tagging.entries import domain_of, listed_fields
from chat.editing.forms import offered_tools
from chat.editing.values import offered_values
from chat.pages.links import explore_url
from core.access import can
from core.caller import Caller
from core.formats import Lang
from core.phrases import Phrases, listed
from domains.catalog import SUBJECTS, Agg, Field, Kind, Ratio, Subject
from domains.limits import hidden_names
from domains.query import Query
from domains.query.describe import understood
from domains.query.spec import COUNT
from domains.units import unit_symbols
from mcp_router.plans import Route
from mcp_router.registry import tools
from mcp_router.tools.queries import route_for

say = Phrases(Path(__file__).with_suffix(".toml"))

UNITS_NAMED = 4
VALUES_NAMED = 3


@dataclass(frozen=True)
class Column:
    label: str
    meaning: str
    example: str
    url: str


@dataclass(frozen=True)
class Entry:
    label: str
    meaning: str
    meaning_lang: Lang
    url: str
    question: str  # one that it answers
    columns: list[Column] = field(default_factory=list)


def listing(caller: Caller) -> dict[str, list[Entry]]:
    entries = {tool.name: entry_for(tool.name, caller) for tool in offered_tools(caller)}
    ordered = sorted(entries, key=lambda name: entries[name].label.casefold())
    return {
        "subjects": [entries[name] for name in ordered if is_a_query(name)],
        "indicators": [entries[name] for name in ordered if not is_a_query(name)],
    }


def entry_for(tool: str, caller: Caller) -> Entry:
    lang, subject = caller.lang, subjects_read(tool)[0] if is_a_query(tool) else None
    own = say.entries.get(subject.name if subject else tool, {})
    declared = subject.words["about"] if subject else tools()[tool].description.partition(" Filter on ")[0]
    return Entry(
        label=label_of(tool, lang),
        meaning=own.get(lang, declared),
        meaning_lang=lang if lang in own else "en",
        url=_url(starting.bare(tool)),
        question=_filled(own.get("ask", {}).get(lang) or _question(tool, subject, lang), caller),
        columns=_columns(subject, caller) if subject else [],
    )


def _url(route: Route) -> str:
    return explore_url(Chosen(routes=[route]))


def _question(tool: str, subject: Subject | None, lang: Lang) -> str:
    """For an indicator, the wording of one of its examples: if there is one, that which needs no name."""
    if subject:
        return say(lang, "ask_to_list", records=subject.noun(lang))
    own = (example for example in examples() if [part.analysis for part in example.plan] == [tool])
    wordings = [text for example in own for text in example.asked.get(lang, ())]
    return min(wordings, key=lambda text: (bool(set(SLOT.findall(text)) - {PERIOD}), len(text.split()) < 3), default="")


def _filled(question: str, caller: Caller) -> str:
    """With a period, and with names that this user may see."""

    def filling(slot: re.Match[str]) -> str:
        if slot[1] == PERIOD:
            return say(caller.lang, "a_period")
        readable = (subject for subject in SUBJECTS.values() if can(caller.user, "view", subject.model))
        fields = ((subject, f) for subject in readable for f in subject.fields if f.entity == slot[1])
        return next((name for each in fields for name in offered_values(*each, caller)[0]), "…")

    return SLOT.sub(filling, question)


def _columns(subject: Subject, caller: Caller) -> list[Column]:
    known, hidden = Directory(caller.user), hidden_names(caller.user, subject)
    declared: list[Field | Ratio] = [*subject.fields, *subject.ratios]
    return [_column(subject, each, known, caller.lang) for each in declared if each.name not in hidden]


def _column(subject: Subject, column: Field | Ratio, known: Directory, lang: Lang) -> Column:
    label, meaning = subject.label(lang, column.name), _meaning(subject, column, known, lang)
    with suppress(ValidationError):
        query = Query.model_validate({"subject": subject.name} | _example(subject, column))
        return Column(label, meaning, understood(query, lang), _url(route_for(query)))
    return Column(label, meaning, "", "")


def _example(subject: Subject, column: Field | Ratio) -> dict[str, Any]:
    name, usual = column.name, [{"name": subject.summary[0]}]
    if isinstance(column, Ratio) or column.kind == Kind.NUMBER:
        groups = [f.name for f in subject.fields if f.kind in (Kind.NAME, Kind.CATEGORY) and (f.name,) != subject.key]
        return {"measures": [{"name": name}], "group_by": groups[:1]}
    if column.kind == Kind.FLAG:
        return {"filters": [{"field": name, "values": [True]}]}
    if column.is_time:
        return {"measures": [{"name": name, "agg": Agg.MAX}]}
    if column.kind in (Kind.TEXT, Kind.ID) or (name,) == subject.key:
        return {"filters": [{"field": name, "op": "present"}]}
    return {"measures": usual, "group_by": [name]}


def _meaning(subject: Subject, column: Field | Ratio, known: Directory, lang: Lang) -> str:
    """A rule is put in words in guide.toml. All else is told from its declaration."""
    key = f"{subject.name}.{column.name}"
    written = [say(lang, key)] if key in say.entries else []
    if isinstance(column, Ratio):
        over, under = (
            subject.noun(lang) if n == COUNT else subject.label(lang, n) for n in (column.over, column.under)
        )
        over += f" ({subject.label(lang, column.where)})" if column.where else ""
        return " ".join(written or [say(lang, "ratio", over=over, under=under)])
    parts = written or [say(lang, f"kind_{column.kind}")]
    if column.needs and not written:
        sources = dict.fromkeys(subject.label(lang, name) for need in column.needs for name in need.split("|"))
        parts.append(say(lang, "computed", columns=listed(sources, lang)))
    if column in listed_fields(subject) and (held := known.values(domain_of(subject, column))):
        parts.append(say(lang, "such_as", values=listed(held[:VALUES_NAMED], lang, "or")))
    if column.name == subject.time:
        parts.append(say(lang, "dates_it"))
    return " ".join([*parts, *(_of_a_number(column, lang) if column.kind == Kind.NUMBER else ())])


def _of_a_number(column: Field, lang: Lang) -> list[str]:
    units = unit_symbols(column.quantity)[:UNITS_NAMED] if column.quantity else [column.unit] * bool(column.unit)
    told = [say(lang, "units", units=listed(units, lang, "or"))] if units else [say(lang, "money")] * column.is_money
    key = f"combined_{column.aggregate}"
    return [*told, *([say(lang, key)] if key in say.entries else [])]
