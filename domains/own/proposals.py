"""The obvious formulas for a table, from what its columns are called and what they hold."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from domains.catalog import Agg, Field, Kind, Role, Subject, split_words
from domains.formulas.calculated import formulas_of
from domains.formulas.syntax import BadFormula
from domains.models import OwnFormula
from domains.own.formulas import calculation_of

Pair = tuple[Field, Field]


@cache
def _rules() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def propose_formulas(subject: Subject) -> list[OwnFormula]:
    """Unsaved, and each known to work. The subject may be a draft. Each uses a column of the site's own."""
    taken = {word.casefold() for name in subject.words["fields"] for word in subject.words_for(name)}
    known = {formula.text for formula in formulas_of(subject)}
    proposed: dict[str, OwnFormula] = {}
    for name, pair in _obvious(subject):
        formula = _formula(subject, name, pair, taken)
        is_new = formula.text not in known and name not in subject.words["fields"]
        if is_new and any(field.own for field in pair) and taken.isdisjoint(formula.labels.values()):
            try:
                calculation_of(formula, subject)
            except BadFormula:  # such as two currencies
                continue
            proposed.setdefault(name, formula)
    return list(proposed.values())


def _obvious(subject: Subject) -> Iterator[tuple[str, Pair]]:
    numbers = [field for field in subject.fields if field.is_stored and field.kind == Kind.NUMBER and field.unit != "%"]
    amounts = [field for field in numbers if field.aggregate == Agg.SUM]

    def playing(part: str, among: list[Field]) -> list[Field]:
        return [field for field in among if _plays(subject, field, part)]

    prices = playing("price", numbers)
    budgets = [field for field in playing("budget", amounts) if field not in playing("remainder", amounts)]
    if used := _pair(budgets, playing("spent", amounts)):
        yield from ((name, used) for name in ("share_used", "over_budget"))
        if not playing("remainder", numbers):
            yield "remaining", used
    if planned := _pair(playing("plan", amounts), playing("actual", amounts)):
        yield "attainment", planned
        if not playing("variance", numbers):
            yield "variance", planned
    priced = _pair([field for field in playing("quantity", numbers) if not field.is_money], prices)
    if priced and not [field for field in playing("total", numbers) if field not in priced]:
        yield "total_value", priced
    times = [field for field in subject.fields if field.is_stored and field.is_time]
    ends = subject.fields_with(Role.END) or playing("end", times) or subject.fields_with(Role.DONE_DATE)
    lasting = _pair(subject.fields_with(Role.START) or playing("start", times), ends)
    if lasting and not subject.field_with(Role.DURATION) and not playing("duration", numbers):
        yield "duration", lasting


def _plays(subject: Subject, field: Field, part: str) -> bool:
    labels = (field.name, subject.label("en", field.name), subject.label("id", field.name))
    called = [f" {' '.join(re.findall(r'[a-z]+', label.casefold()))} " for label in labels]
    return any(f" {word} " in label for word in split_words(_rules()["parts"][part]) for label in called)


def _pair(firsts: list[Field], seconds: list[Field]) -> Pair | None:
    """Where there are several of either, none is obvious."""
    firsts = [field for field in firsts if field not in seconds] or firsts
    seconds = [field for field in seconds if field not in firsts]
    return (firsts[0], seconds[0]) if len(firsts) == len(seconds) == 1 else None


def _formula(subject: Subject, name: str, pair: Pair, taken: set[str]) -> OwnFormula:
    rule, (a, b) = _rules()["formulas"][name], pair
    labels = {"en": subject.label("en", a.name).lower(), "id": subject.label("id", a.name).lower()}
    words = (word.format(a=label) for word in split_words(rule["words"]) for label in labels.values())
    return OwnFormula(
        subject=subject.name,
        name=name,
        text=rule["text"].format(a=f"[{a.name}]", b=f"[{b.name}]"),
        unit=rule.get("unit", ""),
        is_level=rule.get("is_level") if subject.time not in subject.key else None,
        role=rule.get("role", ""),
        label_en=rule["en"].format(a=labels["en"])[:100],
        label_id=rule["id"].format(a=labels["id"])[:100],
        words=", ".join(dict.fromkeys(word for word in words if word not in taken)),
    )
