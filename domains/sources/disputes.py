"""The values on which two sources differ, one by one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from core.access import Person, can, closed_fields, visible
from domains.catalog import SUBJECTS, Field, Subject
from domains.journal.columns import Values, columns_of, is_blank
from domains.journal.gaps import compared_fields, gap
from domains.journal.ledger import pages
from domains.models import Claim, Difference, Import, Source


@dataclass(frozen=True)
class Dispute:
    row_id: int
    column: str
    field: Field
    versions: tuple[Values, Values]


def disputed_subjects(user: Person) -> list[Subject]:
    """Those in which this user can see differences, with the most first."""
    counts = dict(visible(user, Difference).values_list("model").annotate(n=Count("pk")).order_by())
    found = [subject for subject in SUBJECTS.values() if subject.model._meta.label_lower in counts]
    return sorted(found, key=lambda subject: -counts[subject.model._meta.label_lower])


def shared_subjects(user: Person) -> list[Subject]:
    """Those to which another source than the default one has added, with the disputed first."""
    imports = Import.objects.filter(given_by__is_default=False, state=Import.State.DONE)
    kinds = set(imports.order_by().values_list("kind", flat=True).distinct())
    shared = (subject for name, subject in SUBJECTS.items() if name in kinds and can(user, "view", subject.model))
    return list(dict.fromkeys([*disputed_subjects(user), *shared]))


def given_by_all(sources: Sequence[Source], model: Any, column: str = "") -> Q:
    """The rows that each of these sources gave, and with a value in this column."""
    claims = Claim.objects.filter(model=model._meta.label_lower, row_id=OuterRef("pk"))
    claims = claims.filter(content__has_key=column) if column else claims
    return Q(*(Exists(claims.filter(source=source)) for source in sources))


def open_fields(subject: Subject, user: Person) -> dict[str, Field]:
    """By column, the fields whose values this user may compare."""
    closed = {field.attname for field in closed_fields(user, subject.model)}
    return {column: field for column, field in compared_fields(subject).items() if column not in closed}


def versions_of(model: Any, ids: Sequence[int]) -> dict[int, dict[int, Values]]:
    """By row and source, the values given. The caller has taken the ids from the gate."""
    found: dict[int, dict[int, Values]] = {pk: {} for pk in ids}
    claims = Claim.objects.filter(model=model._meta.label_lower, row_id__in=ids).order_by("source__rank")
    for pk, source, content in claims.values_list("row_id", "source", "content"):
        found[pk][source] = columns_of(model).parse(content)
    return found


def disputes_in(rows: QuerySet[Any], sources: Sequence[Source], fields: dict[str, Field]) -> Iterator[Dispute]:
    """Two sources can differ only where one of them differs from the value in use."""
    label, tolerance = rows.model._meta.label_lower, max(source.tolerance for source in sources)
    suspects = Difference.objects.filter(model=label, source__in=sources, column__in=fields).values("row_id")
    for page in pages(rows.filter(pk__in=suspects).values_list("pk", flat=True)):
        for pk, versions in versions_of(rows.model, page).items():
            one, other = (versions.get(source.pk, {}) for source in sources)
            for column, field in fields.items():
                is_given = not (is_blank(one.get(column)) or is_blank(other.get(column)))
                if is_given and gap(field, column, one, other) > tolerance:
                    yield Dispute(pk, column, field, (one, other))
