"""Merging duplicate wells, vendors, locations, assets, rigs and tags."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from core import generations
from core.access import Person, can
from core.refusals import Forbidden, Refusal
from domains.journal import sql
from domains.journal.columns import columns_of
from domains.journal.ledger import Ledger, pages
from domains.journal.recording import Recording
from domains.journal.rows import Action, Step
from domains.journal.settling import Clash, absorb, settle
from domains.keys import is_same_uwi, uwi_key
from domains.limits.writing import require_within
from domains.models import RECORDS, ChangeSet, Claim, Named, Signal, Well
from domains.own.tables import referrers, title_for


@transaction.atomic
def merge(kept: Named, duplicates: Sequence[Named], user: Person) -> ChangeSet:
    """Move the duplicates' records to `kept`, and leave their names as its aliases.

    A record that both have is stored once, with the columns of both. If they differ in one, nothing is merged: only a
    person knows which figure is right.
    """
    model = type(kept)
    if not (can(user, "change", model) and can(user, "delete", model)):
        raise Forbidden(_("You may not change %(kind)s.") % {"kind": kept._meta.verbose_name_plural})
    require_within(user, "delete", model._default_manager.filter(pk__in=[row.pk for row in (kept, *duplicates)]))
    summary = f"{', '.join(row.name for row in duplicates)} → {kept}"
    recording = Recording(user, ChangeSet.Action.MERGE, model, summary)
    change, aliases, ids = recording.change, model.alias_model().objects, [row.pk for row in duplicates]
    if model._default_manager.filter(pk__in=[kept.pk, *ids]).count() <= len(ids):
        raise Refusal(_("One of them has been merged or deleted since."))
    keys = [*(row.key for row in duplicates), *aliases.filter(target__in=ids).values_list("key", flat=True)]
    change.details = {"kept": kept.pk, "keys": keys}
    change.names = {change.model: {str(pk): [] for pk in (kept.pk, *ids)}}
    change.save()
    _check_units([kept, *duplicates])
    _check_well_ids([kept, *duplicates])
    for duplicate in duplicates:
        for referrer, relation in referrers(model):
            _move(referrer, relation.field.attname, duplicate, kept, user, change)
        ledger = Ledger(model)
        host, guest = ledger.load([kept.pk, duplicate.pk])
        absorb(host, guest, change.pk)
        settle(ledger)
    with recording.watching(lambda: aliases.filter(key__in=[row.key for row in duplicates])):
        for duplicate in duplicates:
            aliases.create(name=duplicate.name, target=kept)
    generations.bump(RECORDS)
    kept.refresh_from_db()
    return change


def _check_units(rows: Sequence[Named]) -> None:
    one, *others = {row.unit.casefold(): row for row in rows if isinstance(row, Signal) and row.unit}.values() or [None]
    if others:
        raise Refusal(_("%(one)s and %(other)s are in different units.") % {"one": one, "other": others[0]})


def _check_well_ids(rows: Sequence[Named]) -> None:
    """Two API numbers are two wells, however alike their names."""
    for one, other in combinations((row for row in rows if isinstance(row, Well) and uwi_key(row.uwi)), 2):
        if not is_same_uwi(uwi_key(one.uwi), uwi_key(other.uwi)):
            raise _disagreement(one, other, "uwi")


def _move(model: Any, link: str, duplicate: Named, kept: Named, user: Person, change: ChangeSet) -> None:
    rows = model.objects.filter(Q((link, duplicate.pk)))
    if not rows.exists():
        return
    if not can(user, "change", model):
        raise Forbidden(_("You may not change %(kind)s.") % {"kind": title_for(user, model)})
    require_within(user, "change", rows)
    for page in pages(sorted({*_with_twins(rows, link, kept), *_with_claims(rows)})):
        ledger = Ledger(model)
        for row in ledger.load(page):
            row.add(Step(Action.MOVED, change.pk, change.pk, move=(link, duplicate.pk, kept.pk)))
        try:
            settle(ledger)
        except Clash as clash:
            raise _refusal(clash, link, duplicate, kept) from None
    sql.add_to_all(change, rows, Action.MOVED, {"column": link, "from": duplicate.pk, "to": kept.pk})
    rows.update(**{link: kept.pk})


def _with_twins(rows: QuerySet[Any], link: str, kept: Named) -> list[int]:
    key = columns_of(rows.model).key
    if link not in key:
        return []
    twins = rows.model.objects.filter(**{column: OuterRef(column) for column in key} | {link: kept.pk})
    return list(rows.filter(Exists(twins)).order_by("pk").values_list("pk", flat=True))


def _with_claims(rows: QuerySet[Any]) -> list[int]:
    claims = Claim.objects.filter(model=rows.model._meta.label_lower, row_id__in=rows.values("pk"))
    return list(claims.values_list("row_id", flat=True))


def _refusal(clash: Clash, link: str, duplicate: Named, kept: Named) -> Refusal:
    row = clash.rows[1]
    setattr(row, link, duplicate.pk)
    return _disagreement(kept, row, clash.column)


def _disagreement(kept: Named, row: Any, name: str) -> Refusal:
    message = _(
        "%(kept)s has another value for %(column)s in the %(kind)s “%(row)s”. "
        "Correct or clear the wrong one of the two values, then merge."
    )
    column = row._meta.get_field(name).verbose_name
    return Refusal(message % {"kept": kept, "column": column, "kind": row._meta.verbose_name, "row": row})
