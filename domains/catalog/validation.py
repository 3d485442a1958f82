"""What can be wrong with a subject's declaration or its words file. `register` refuses a subject with any of it."""

import tomllib
from collections import Counter
from collections.abc import Iterator

from django.core.exceptions import FieldDoesNotExist, ImproperlyConfigured

from domains.catalog.fields import Field, column_of
from domains.catalog.kinds import Kind, Role, Shape
from domains.catalog.registry import SUBJECTS
from domains.catalog.subjects import Subject
from domains.models.base import Named, Periodic

_LANGUAGES = ("en", "id")
_TIMES = (Kind.DATE, Kind.TIME)
_ROLES_OF_KIND = {
    _TIMES: (Role.START, Role.END, Role.DUE_DATE, Role.DONE_DATE),
    (Kind.NUMBER,): (Role.COST, Role.DURATION, Role.DEPTH, Role.TIME_ON, Role.TIME_OFF, Role.TIME_OVERDUE, Role.VALUE),
    (Kind.FLAG,): (Role.UNFINISHED, Role.FINISHED, Role.OVERDUE, Role.DONE_LATE, Role.DONE_ON_TIME),
}
# The keys of a field's entry in the words file whose value is another field's name.
_NAMES_A_FIELD = ("implies", "dated", "once_done")


def register(subject: Subject) -> Subject:
    if faults := faults_of(subject):
        raise ImproperlyConfigured(f"The subject {subject.name!r} cannot be registered: {'; '.join(faults)}.")
    SUBJECTS.set_declared(SUBJECTS.declared | {subject.name: subject})
    return subject


def faults_of(subject: Subject) -> list[str]:
    faults = [*_in_options(subject), *_in_ratios(subject), *_in_words(subject)]
    return faults + [fault for field in subject.fields for fault in _in_field(subject, field)]


def _unknown(subject: Subject, where: str, name: str, *kinds: Kind) -> Iterator[str]:
    if name and name not in subject.by_name:
        yield f"{where} names {name!r}, which is not one of its fields"
    elif name and kinds and subject.by_name[name].kind not in kinds:
        yield f"{where} names {name!r}, which is not a {' or '.join(kinds)}"


def _in_options(subject: Subject) -> Iterator[str]:
    if (other := SUBJECTS.get(subject.name)) and other.model is not subject.model:
        yield f"{other.model.__name__} is registered under that name"
    names = Counter([*(f.name for f in subject.fields), *(r.name for r in subject.ratios)])
    yield from (f"{name!r} is declared twice" for name, times in names.items() if times > 1)
    if not subject.key:
        yield "key is empty"
    for option in ("key", "required", "never_mixed"):
        for name in getattr(subject, option):
            yield from _unknown(subject, option, name)
    for option in ("trusted", "exceptions", "left_out", "mention"):
        yield from _unknown(subject, option, getattr(subject, option), Kind.FLAG)
    for name in subject.summary:
        if name != "count" and name not in subject.ratio_by_name:
            yield from _unknown(subject, "summary", name, Kind.NUMBER)
    yield from _unknown(subject, "time", subject.time, *_TIMES)
    if subject.shape != Shape.REGISTER and not subject.time:
        yield f"a {subject.shape} subject needs time="
    if subject.is_periodic != issubclass(subject.model, Periodic):
        yield "a subject is periodic if, and only if, its model is built on Periodic"
    if subject.shape == Shape.SAMPLED and not subject.never_mixed:
        yield "a sampled subject, or one with trusted=, needs never_mixed=: the field that says what was measured"


def _in_ratios(subject: Subject) -> Iterator[str]:
    for ratio in subject.ratios:
        where = f"the ratio {ratio.name!r}"
        for name in {ratio.over, ratio.under} - {"count"}:
            yield from _unknown(subject, where, name, Kind.NUMBER)
        for name in (ratio.where, ratio.within):
            yield from _unknown(subject, where, name, Kind.FLAG)
        yield from _unknown(subject, where, ratio.given)


def _in_field(subject: Subject, field: Field) -> Iterator[str]:
    where = f"the field {field.name!r}"
    for name in (name for need in field.needs for name in need.split("|")):
        yield from _unknown(subject, where, name)
    for kinds, roles in _ROLES_OF_KIND.items():
        if field.role in roles and field.kind not in kinds:
            yield f"{where} has the role {field.role}, so it must be a {' or '.join(kinds)}"
    if field.entity and not field.is_dimension:
        yield f"{where} names a {field.entity}, so it must be a name or a category"
    if field.compute:
        return
    if field.kind == Kind.FLAG:
        yield f"{where} is a flag, and has no rule"
    try:
        model, _ = column_of(subject.model, field.attr)
    except FieldDoesNotExist:
        yield f"{where} reads {field.attr!r}, which {subject.model.__name__} does not have"
    else:
        if field.kind == Kind.NAME and not issubclass(model, Named):
            yield f"{where} is a name, so it must lead to a model built on Named"


def _in_words(subject: Subject) -> Iterator[str]:
    try:
        words = subject.words
    except (OSError, tomllib.TOMLDecodeError) as error:
        yield f"its words file cannot be read ({error})"
        return
    entries, declared = words.get("fields", {}), [*subject.by_name, *subject.ratio_by_name]
    labelled = {"the subject": words, "noun": words.get("noun")} | {repr(n): entries.get(n) for n in declared}
    for what, entry in labelled.items():
        if not isinstance(entry, dict) or not all(entry.get(lang) for lang in _LANGUAGES):
            yield f"its words file needs en and id for {what}"
    if not words.get("about"):
        yield "its words file needs about"
    for name, entry in entries.items():
        if name not in declared:
            yield f"its words file has {name!r}, which is not one of its fields"
        for key in _NAMES_A_FIELD if isinstance(entry, dict) else ():
            yield from _unknown(subject, f"{name}.{key} in its words file", entry.get(key, ""))
