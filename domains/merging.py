"""Merging duplicate wells, vendors, locations and tags."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.lookups import IsNull
from django.utils.translation import gettext as _

from core import generations
from core.access import Person, can
from core.refusals import Forbidden, Refusal
from domains.models import RECORDS, Named, Record, Signal


@transaction.atomic
def merge(kept: Named, duplicates: Sequence[Named], user: Person) -> None:
    """Move the duplicates' records to `kept`, and leave their names as its aliases.

    A record that both have is stored once if the two agree. If they differ, nothing is merged: only a person knows
    which figure is right. No row that is touched links to its import any longer.
    """
    if not (can(user, "change", type(kept)) and can(user, "delete", type(kept))):
        raise Forbidden(_("You may not change %(kind)s.") % {"kind": kept._meta.verbose_name_plural})
    for duplicate in duplicates:
        _check_units(kept, duplicate)
        for relation in kept._meta.related_objects:
            _move(relation.related_model, relation.field.name, duplicate, kept, user)
        _fill_blanks(kept, duplicate)
        duplicate.delete()
        kept.alias_model().objects.create(name=duplicate.name, target=kept)
    kept.last_import = None
    kept.save()
    generations.bump(RECORDS)


def _check_units(kept: Named, duplicate: Named) -> None:
    if isinstance(kept, Signal) and isinstance(duplicate, Signal):
        units = {tag.unit.casefold() for tag in (kept, duplicate) if tag.unit}
        if len(units) > 1:
            raise Refusal(_("%(one)s and %(other)s are in different units.") % {"one": kept, "other": duplicate})


def _move(model: Any, link: str, duplicate: Named, kept: Named, user: Person) -> None:
    rows = model.objects.filter(Q((link, duplicate)))
    if not rows.exists():
        return
    if not can(user, "change", model):
        raise Forbidden(_("You may not change %(kind)s.") % {"kind": model._meta.verbose_name_plural})
    _drop_repeats(rows, model.objects.filter(Q((link, kept))), link, kept)
    rows.update(**{link: kept}, **({"last_import": None} if issubclass(model, Record) else {}))


def _drop_repeats(rows: QuerySet, kept_rows: QuerySet, link: str, kept: Named) -> None:
    options = rows.model._meta
    for constraint in options.total_unique_constraints:
        # A target's constraint names the link through a generated column, "well_or_zero".
        key = [name for name in constraint.fields if not name.startswith(link)]
        if len(key) == len(constraint.fields):
            continue
        twins = kept_rows.filter(**{name: OuterRef(name) for name in key})
        values = [f.attname for f in options.fields if f.editable and not f.primary_key and f.name not in (*key, link)]
        same = twins.filter(*(_equal(name) for name in values if not name.endswith("_unit")))
        if clash := rows.filter(Exists(twins), ~Exists(same)).first():
            raise Refusal(
                _("%(kept)s has other values for the %(kind)s “%(row)s”. Delete the wrong one of the two, then merge.")
                % {"kept": kept, "kind": options.verbose_name, "row": clash}
            )
        rows.filter(Exists(twins)).delete()


def _equal(name: str) -> Q:
    return Q((name, OuterRef(name))) | Q((f"{name}__isnull", True), IsNull(OuterRef(name), True))


def _fill_blanks(kept: Named, duplicate: Named) -> None:
    for field in kept._meta.fields:
        if field.editable and getattr(kept, field.attname) in (None, ""):
            setattr(kept, field.attname, getattr(duplicate, field.attname))
