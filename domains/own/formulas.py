"""The site's own formulas, as fields and ratios of their subjects."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from django.utils.translation import gettext as _

from domains.catalog import Ratio, Role, Subject
from domains.formulas.calculated import formula_of
from domains.formulas.declaring import Calculation, calculate
from domains.formulas.syntax import BadFormula, columns_in
from domains.models import OwnFormula

logger = logging.getLogger(__name__)


def with_formulas(subject: Subject, formulas: Iterable[OwnFormula]) -> Subject:
    """One that no longer works is left out, and the rest of its table stays."""
    subject, faults = applied(subject, formulas)
    for formula, fault in faults:
        logger.error("The formula %s of %s is left out: %s", formula.name, subject.name, fault)
    return subject


def applied(subject: Subject, formulas: Iterable[OwnFormula]) -> tuple[Subject, list[tuple[OwnFormula, str]]]:
    """The subject with the formulas that work, each after those that it uses, and why the others do not."""
    waiting, faults = list(formulas), []
    while ready := [one for one in waiting if not {other.name for other in waiting} & set(columns_in(one.text))]:
        waiting.remove(formula := ready[0])
        try:
            subject = _with(subject, formula)
        except BadFormula as fault:
            faults.append((formula, str(fault)))
    return subject, faults + [(formula, _("It goes round in a circle, and uses itself.")) for formula in waiting]


def is_derived(subject: Subject, name: str) -> bool:
    """Whether Sumur made this field of an own table from its roles. The site's own rule may take its place."""
    field = subject.by_name.get(name)
    return bool(subject.is_own and field and field.compute and not formula_of(field))


def calculation_of(formula: OwnFormula, subject: Subject) -> Calculation:
    calculation = calculate(subject, formula.name, formula.text, formula.unit, formula.is_level)
    if usual := subject.by_name.get(formula.name) or subject.ratio_by_name.get(formula.name):
        # Other derived fields may use the usual one, so its stand-in uses none of them.
        is_plain = not any(subject.by_name[name].compute for name in columns_in(formula.text))
        is_alike = getattr(usual, "kind", None) == getattr(calculation.declared, "kind", None)
        if not (is_derived(subject, formula.name) and is_plain and is_alike):
            raise BadFormula(_("This table has “%(name)s” already. Choose another name.") % {"name": formula.name})
    return calculation


def _with(subject: Subject, formula: OwnFormula) -> Subject:
    declared = replace(calculation_of(formula, subject).declared, formula=formula)
    usual = subject.words["fields"].get(formula.name, {})
    entry = {**usual, **formula.labels, "words": f"{formula.words}, {usual.get('words', '')}"}
    words = {**subject.words, "fields": {**subject.words["fields"], formula.name: entry}}
    if isinstance(declared, Ratio):
        return replace(subject, ratios=(*subject.ratios, declared), given_words=words)
    field = replace(declared, role=subject.role_of(formula.name) or (Role(formula.role) if formula.role else None))
    return replace(subject, fields=tuple((subject.by_name | {field.name: field}).values()), given_words=words)
