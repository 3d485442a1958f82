"""All that asking learns from the database. Records are read through the gate, as whoever asks may see them."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Lower

from core.access import can, operator, visible, within_limits
from core.caller import Caller
from core.generations import Cached
from core.limits import Limits, limits_of
from core.models import SiteSettings, User
from core.refusals import NotRecorded, Refusal
from core.steady import once
from domains.catalog import SUBJECTS, Entity, Field, Subject
from domains.limits import coverage_note, known_links, known_names, known_values
from domains.linking import Links, links
from domains.listings import Listings
from domains.listings import listings as all_listings
from domains.meanings import Meanings
from domains.models import ExchangeRate, Source
from domains.models.base import Grain
from domains.query import Period, Query, Table, records, run
from domains.query.conditions import containing
from domains.query.grains import days_of
from domains.query.nesting import resolved
from domains.query.production_days import day_start
from domains.query.scope import Scope
from domains.query.selection import Selection, as_time
from domains.sources import disputes
from rag import answers, encoders
from rag.index.changes import DOCUMENTS
from rag.models import Document

_any_document = Cached(DOCUMENTS, lambda: visible(operator(), Document).exists())


def may_read(user: User, subject: Subject) -> bool:
    return can(user, "view", subject.model)


def readable(user: User) -> dict[str, Subject]:
    return {name: subject for name, subject in SUBJECTS.items() if may_read(user, subject)}


def rows(user: User, subject: Subject) -> QuerySet[Any]:
    return visible(user, subject.model)


def has_rows(user: User, subject: Subject) -> bool:
    if limits_of(user) or not may_read(user, subject):
        return rows(user, subject).exists()
    return listings().kept((has_rows, subject.model), [subject.model], lambda: rows(user, subject).exists())


def is_out_of_sight(user: User, subject: Subject) -> bool:
    """An own table is there because the site keeps it, though none of its rows be in the user's fields."""
    return subject.is_own and limits_of(user).on(subject.model).fields is not None and not has_rows(user, subject)


def is_recorded(subject: Subject, name: str, caller: Caller) -> bool:
    """Whether any row has this field, or what this ratio needs."""
    return may_read(caller.user, subject) and Scope(subject, caller).is_recorded(name)


def values(subject: Subject, name: str, caller: Caller) -> list[str]:
    """The words that a category holds."""
    return Scope(subject, caller).values(name)


def has_text(user: User, subject: Subject, field: Field, text: str) -> bool:
    return rows(user, subject).filter(containing(field.attr, text)).exists()


def held(user: User, subject: Subject, fields: list[Field], texts: list[str]) -> set[tuple[Field, str]]:
    """The cells that are one of these texts, which are in small letters, as they are stored."""
    found: set[tuple[Field, str]] = set()
    for field in fields:
        cells = rows(user, subject).order_by().alias(small=Lower(field.attr)).filter(small__in=texts)
        found.update((field, cell) for cell in cells.values_list(field.attr, flat=True).distinct())
    return found


def exists(query: Query, caller: Caller) -> bool:
    return records(query, caller).exists()


def count(query: Query, caller: Caller, up_to: int | None = None) -> int:
    return records(query, caller)[:up_to].count()


def result(query: Query, caller: Caller) -> Table:
    return run(query, caller)


def lacks(query: Query, caller: Caller) -> bool:
    """Whether the tables have nothing for the query's period, or none of its measures."""
    try:
        selection = Selection(resolved(query, caller), caller)
        wanted = [measure.name for measure in (*query.measures, *query.show)]
        return not selection.has_data() or (bool(wanted) and not any(map(selection.scope.is_recorded, wanted)))
    except NotRecorded:
        return True
    except Refusal:  # running it will say why
        return False


def covers(query: Query, caller: Caller) -> tuple[datetime, datetime] | None:
    """The times of the first and the last record of what the query names, in any period."""
    ends = Selection(resolved(query, caller), caller).covers
    return (as_time(ends[0]), as_time(ends[1])) if ends else None


def has_daily_rows(query: Query, caller: Caller) -> bool:
    """A periodic subject may be kept by the month alone."""
    return records(query, caller).filter(grain=Grain.DAY).exists()


def latest_period(query: Query, caller: Caller) -> Period | None:
    """The day or the month of a periodic subject's newest row that is not in the future."""
    so_far = records(query, caller).filter(date__lte=caller.today)
    newest = so_far.order_by("-date").values_list("date", "grain").first()
    return Period.of_days(newest[0], days_of(*newest)[-1]) if newest else None


def wells_of(user: User, tags: Iterable[str]) -> list[str]:
    """The wells that these tags are on."""
    return linked(user, Entity.WELL, Entity.TAG, tags)


def may_know(user: User, entity: Entity) -> bool:
    """Whether the user may read some records that name wells, or fields."""
    return any(subject.field_for(entity) and may_read(user, subject) for subject in SUBJECTS.values())


def linked(user: User, wanted: Entity, given: Entity, names: Iterable[str]) -> list[str]:
    """What these hold, or what they are part of: a field's locations, a tag's well."""
    if not (may_know(user, wanted) and may_know(user, given)):
        return []
    return known_links(user, wanted, given, only_known(user, given, list(names)))


def limits(user: User) -> Limits:
    """False unless the user is held to some oil and gas fields, or has columns hidden."""
    return limits_of(user)


def coverage(caller: Caller, subjects: Iterable[Subject], with_documents: bool) -> str:
    """The sentence that says to which fields an answer from these is held, if to any."""
    models = [subject.model for subject in subjects] + ([Document] if with_documents else [])
    return coverage_note(caller.user, models, caller.lang)


def only_known(user: User, entity: Entity, names: list[str]) -> list[str]:
    known = known_names(user, entity)
    return names if known is None else [name for name in names if name in known]


def known_in(user: User, fields: list[tuple[Subject, Field]]) -> frozenset[str] | None:
    """What the user's limits leave of the one column that these fields read. None where they hold nothing back."""
    each = [known_values(user, subject, field.name) for subject, field in fields if may_read(user, subject)]
    if not each and limits_of(user):  # a well may be named for its locations' sake
        return known_names(user, entity) if (entity := fields[0][1].entity) else frozenset()
    known = [values for values in each if values is not None]
    return reduce(or_, set(known)) if known and len(known) == len(each) else None


def distinct_rows(user: User, subject: Subject, *columns: str) -> list[tuple[Any, ...]]:
    return list(within_limits(user, "view", subject.model).order_by().values_list(*columns).distinct())


def links_for_the_directory() -> Links:
    return links.get()


def listings() -> Listings:
    """Of every row, for the one index of names that all users share. A `Directory` gives each what they may know."""
    return all_listings.get()


def meanings(scale: str) -> Meanings:
    return Meanings(scale)


def sources() -> list[Source]:
    return Source.ranked()


def shared_subjects(user: User) -> list[Subject]:
    """Those that several sources have given, with the most disputed first."""
    return disputes.shared_subjects(user)


def has_exchange_rates(user: User) -> bool:
    return visible(user, ExchangeRate).exists()


def currency() -> str:
    return SiteSettings.current().currency


def production_day_start() -> timedelta:
    return day_start()


def writes_day_first() -> bool:
    return SiteSettings.current().day_first


def has_documents(user: User, titled: str = "") -> bool:
    return _any_document.get() and once(
        (Document, user.pk, titled), lambda: visible(user, Document).filter(title__icontains=titled).exists()
    )


def vectors_for(texts: list[str]) -> Any:
    """A unit vector for each, or None. A site with no documents is spared the encoder's half a gigabyte."""
    return encoders.embed_if_ready(texts) if _any_document.get() else None


def titles_in(text: str, user: User) -> list[tuple[Any, str]]:
    """The documents that a text names, each with the words that name it."""
    return [(document, matched) for document, _, matched in answers.titles_in(text, user)]


def latest_titles(user: User, limit: int) -> list[str]:
    return list(visible(user, Document).order_by("-pk").values_list("title", flat=True)[:limit])
