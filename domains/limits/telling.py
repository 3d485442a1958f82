"""What an answer says of the limits that it was given under."""

from collections.abc import Iterable

from django.db.models import Model

from core.access import Person
from core.formats import Lang
from core.limits import limits_of
from core.phrases import listed
from core.refusals import Forbidden
from domains.catalog import Subject
from domains.limits.gate import READ_BY_ALL
from domains.phrases import say


def coverage_note(user: Person, models: Iterable[type[Model]], lang: Lang) -> str:
    """Nothing where the user has every field of all these records."""
    limits = [limits_of(user).on(model) for model in models if model not in READ_BY_ALL]
    narrowed = [limit for limit in limits if limit.fields is not None]
    if not narrowed:
        return ""
    fields = listed(sorted({field for limit in narrowed for field in limit.fields or ()}), lang)
    key = "only_your_fields_and_unassigned" if any(limit.unassigned for limit in narrowed) else "only_your_fields"
    return say(lang, key, fields=fields)


def hidden_refusal(subject: Subject, name: str, lang: Lang) -> Forbidden:
    return Forbidden(say(lang, "hidden", field=subject.label(lang, name), subject=subject.label(lang)))
