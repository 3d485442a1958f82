"""What an undo means for wells, vendors, locations and tags, and for their aliases."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from django.db.models import PROTECT, Exists, F, OuterRef
from django.db.models.fields.json import KT

from domains.journal.ledger import Ledger, pages
from domains.journal.rows import Action, Row
from domains.journal.settling import name_is_taken
from domains.keys import name_key
from domains.models import ChangeSet, Layer
from domains.names import find_ids
from domains.own.tables import referrers


class NameKeeper:
    """For one named model, during one undo."""

    def __init__(self, model: Any, undone: ChangeSet) -> None:
        self.model, self.undone = model, undone
        self.aliases = model.alias_model().objects
        self.lost: list[str] = []  # names and aliases that the undo takes away
        self._renamed: list[tuple[Row, str]] = []

    def unname(self, row: Row, name: str) -> None:
        """The row's renaming to this name is being undone."""
        self._renamed.append((row, name))

    def finish(self, outlined: Iterable[int]) -> list[str]:
        """Returns those of the names to go that stay, because something else uses them."""
        for row, name in self._renamed:
            self._settle_former_name(row, name)
        self.aliases.filter(
            pk__in=list(self.aliases.filter(key=F("target__key")).values_list("pk", flat=True))
        ).delete()
        if taken := self.aliases.filter(key__in=self.model.objects.values("key")).first():
            raise name_is_taken(taken.name)
        kept = self._keep_used_aliases()
        self._drop_unused()
        for page in pages(outlined):
            kept += self.model.objects.filter(pk__in=page).values_list("name", flat=True)
        return kept

    @cached_property
    def _uses(self) -> list[tuple[int | None, dict[str, list[str]]]]:
        standing = ChangeSet.objects.filter(undone_at=None).exclude(pk=self.undone.pk).order_by("pk")
        label = self.model._meta.label_lower
        return [(source, names[label]) for source, names in standing.values_list("source", "names") if label in names]

    def _settle_former_name(self, row: Row, name: str) -> None:
        if row.stored is None or name_key(name) == row.stored["key"]:
            return
        if not any(step.values.get("key") == name_key(name) for step in row.steps):
            self.aliases.filter(key=name_key(name), target=row.id).delete()
            self.lost.append(name)
        elif not find_ids(self.model, [name]):
            self.aliases.create(name=name, target_id=row.id)

    def _keep_used_aliases(self) -> list[str]:
        """Or the next file like that import's would create the well again. The alias then goes with that import."""
        known = find_ids(self.model, self.lost)
        lost, kept = {name_key(name): name for name in self.lost if name not in known}, []
        for source, uses in self._uses if lost else ():
            for pk, key in ((pk, key) for pk, keys in uses.items() for key in keys if key in lost):
                if self.model.objects.filter(pk=pk).exists():
                    kept.append(self.aliases.create(name=lost.pop(key), target_id=pk, last_import_id=source).name)
        return kept

    def _named_in_journal(self) -> set[int]:
        named: set[int] = set()
        for model, relation in (pair for pair in referrers(self.model) if pair[1].on_delete is PROTECT):
            layers = Layer.objects.filter(model=model._meta.label_lower)
            ids = layers.values_list(KT(f"content__{relation.field.attname}"), flat=True).distinct()
            named |= {int(pk) for pk in ids if str(pk).isdecimal()}
        return named

    def _drop_unused(self) -> None:
        """Remove the names that no standing change gives, and that no record has or could get back."""
        ledger = Ledger(self.model)
        unused = self.model.objects.filter(pk__in=ledger.layers.filter(action=Action.OUTLINED).values("row_id"))
        for relation in self.model._meta.related_objects:
            users = relation.related_model._default_manager
            unused = unused.exclude(Exists(users.filter(**{relation.field.name: OuterRef("pk")})))
        rows = [row for row in ledger.load(unused.values_list("pk", flat=True)) if not row.state().is_given]
        used = self._named_in_journal() if rows else set()
        for page in pages(row.id for row in rows if row.id not in used and not row.first(Action.FILLED)):
            self.model.objects.filter(pk__in=page).delete()
            Layer.objects.filter(model=ledger.columns.label, row_id__in=page).delete()
