"""Taking a change back."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from django.db import IntegrityError, connection, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from core import generations
from core.access import Person, can, closed_fields
from core.limits import limits_of
from core.phrases import first_of
from core.refusals import Forbidden, Refusal
from domains.journal import scopes, sql
from domains.journal.columns import LAST_IMPORT, columns_of
from domains.journal.ledger import PAGE, Ledger, pages
from domains.journal.names import NameKeeper
from domains.journal.recording import take_turn
from domains.journal.rows import GIVING, MERGING, Action, Row, Step
from domains.journal.settling import Clash, part, settle
from domains.limits.writing import require_within
from domains.models import RECORDS, ChangeSet, Claim, DefinitionChange, Layer, Named, OwnRow
from domains.models.base import Alias, Keyed, depth_of
from domains.own.tables import model_called

_RIGHTS: dict[str, tuple[str, ...]] = {
    ChangeSet.Action.IMPORT: ("change", "delete"),
    ChangeSet.Action.ADD: ("delete",),
    ChangeSet.Action.EDIT: ("change",),
    ChangeSet.Action.DELETE: ("add",),
    ChangeSet.Action.MERGE: ("add", "change", "delete"),
}


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    holders: set[int | None] = field(default_factory=set)  # the other changes that hold what was kept
    names: list[str] = field(default_factory=list)

    def sentences(self) -> list[str]:
        said = [_("Rows deleted: %(deleted)d. Rows put back as they would be without it: %(restored)d.") % self.counts]
        if kept := self.counts["kept"]:
            message = ngettext(
                "%(count)d row stays, in whole or in part, as another change also holds it: %(changes)s.",
                "%(count)d rows stay, in whole or in part, as other changes also hold them: %(changes)s.",
                kept,
            )
            others = ChangeSet.objects.filter(pk__in=sorted(pk for pk in self.holders if pk)[:50]).order_by("pk")
            unknown = [_("an edit by hand")] * (None in self.holders)
            said.append(message % {"count": kept, "changes": first_of([*others.select_related("source"), *unknown], 5)})
        if unlinked := self.counts["unlinked"]:
            said.append(_("Rows left as they are, having been edited, merged or deleted since: %d.") % unlinked)
        if self.names:
            said.append(_("These names stay, as other records use them: %(names)s.") % {"names": first_of(self.names)})
        return said


def may_undo(user: Person, change: ChangeSet) -> bool:
    if limits_of(user).on(change.row_model, action="change") and change.made_by_id != user.pk:
        return False
    closed = [field.attname for field in closed_fields(user, change.row_model)]
    given = change.layers.filter(model=change.model, action=Action.GAVE)
    if closed and given.filter(content__has_any_keys=closed).exists():
        return False
    others = [] if change.source_id else _layered_models(change)  # an import's names come and go with it
    own = all(can(user, right, change.row_model) for right in _RIGHTS[change.action])
    return own and all(can(user, "change", model) for model in others if model is not change.row_model)


def why_not_undo(change: ChangeSet) -> str:
    if change.undone_at:
        return _("It is undone already.")
    if change.action != ChangeSet.Action.MERGE:
        return ""
    if _has_retyped_links(change):
        return _(
            "A column of an own table that held these names has changed its type since, and cannot tell them apart."
        )
    kept, keys, blocking = str(change.details["kept"]), set(change.details["keys"]), []
    for later in ChangeSet.objects.filter(pk__gt=change.pk, undone_at=None).select_related("source"):
        used = later.names.get(change.model, {})
        if kept in used and (later.action == ChangeSet.Action.MERGE or keys & set(used[kept])):
            blocking.append(later)
    message = _("Later changes built on the merged names, and must be undone first: %(changes)s.")
    return message % {"changes": first_of(blocking, 5)} if blocking else ""


def _has_retyped_links(merge: ChangeSet) -> bool:
    """Its rows were given the kept name as text, which the journal cannot trace to the merged one."""
    tables = [model.definition.name for model in _layered_models(merge) if issubclass(model, OwnRow)]
    later = DefinitionChange.objects.filter(subject__in=tables, made_at__gt=merge.made_at)
    link = merge.row_model._meta.model_name
    return any(edit["before"].get("type") == link for change in later for edit in change.edits)


def undo(change: ChangeSet, user: Person) -> Outcome:
    """Leave the records as they would be had this change never been made, or refuse with the reason."""
    if not may_undo(user, change):
        raise Forbidden(_("You may not undo this change."))
    try:
        with transaction.atomic():
            take_turn()
            generations.catch_up()  # a column may have changed its type while this waited
            change.refresh_from_db()
            if reason := why_not_undo(change):
                raise Refusal(reason)
            touched = _touched(change) if limits_of(user) else []
            _require_within(user, touched)
            outcome = _Undoing(change).run()
            ChangeSet.objects.filter(pk=change.pk).update(undone_at=timezone.now(), undone_by=user.pk)
            generations.bump(RECORDS)
            _require_within(user, touched)  # as they were, they may lie elsewhere
            if touched:  # others' changes may name other fields
                outcome.holders, outcome.names = {None}, []
    except Clash as clash:
        message = _("Two merged records for “%(row)s” would then disagree. Undo the merge first.")
        raise Refusal(message % {"row": clash.rows[0]}) from None
    except IntegrityError:
        raise Refusal(_("What it would put back does not fit with later changes. Undo those first.")) from None
    change.refresh_from_db()
    return outcome


def _touched(change: ChangeSet) -> list[QuerySet[Any]]:
    """The rows that a change gave values, whether or not they stand at present."""
    touched = []
    for model in {change.row_model, *_layered_models(change)}:
        layered = change.layers.filter(model=model._meta.label_lower).values_list("row_id", flat=True)
        touched += [model.objects.filter(pk__in=page) for page in pages(set(layered))]
    return [*touched, *([change.row_model.objects.filter(last_import=change.source_id)] if change.source_id else [])]


def _require_within(user: Person, touched: list[QuerySet[Any]]) -> None:
    for rows in touched:
        require_within(user, "change", rows)


def _layered_models(change: ChangeSet) -> list[Any]:
    return [model_called(label) for label in change.layers.order_by().values_list("model", flat=True).distinct()]


class _Undoing:
    def __init__(self, change: ChangeSet) -> None:
        self.change, self.outcome = change, Outcome()
        model = change.row_model
        # A tag comes before its asset, which is unused only once the tag has gone.
        named = [*([model] if issubclass(model, Named) else ()), *columns_of(model).links.values()]
        for other in _layered_models(change) if change.source_id else ():  # lines bring orders, and those vendors
            named += columns_of(other).links.values()
        self.keepers = {model: NameKeeper(model, change) for model in named}
        self.outlined: dict[Any, list[int]] = {model: [] for model in named}

    def run(self) -> Outcome:
        self.outcome.counts["unlinked"] = self.change.details.get("unlinked", 0)  # before there was a journal
        if self.change.source_id:
            self._begin_with_untouched_rows()
        # Names first, so that they are there for the records that come back.
        for model in sorted(_layered_models(self.change), key=depth_of):
            for ids in self._pages(model):
                self._undo_rows(Ledger(model), ids)
        for model, keeper in self.keepers.items():
            self.outcome.names += keeper.finish(self.outlined[model])
        return self.outcome

    def _begin_with_untouched_rows(self) -> None:
        """Those that an import created have no layers. Records go in one statement, and names get theirs."""
        model, source = self.change.row_model, self.change.source_id
        if not issubclass(model, Keyed):
            layers = Layer.objects.filter(model=self.change.model, row_id=OuterRef("pk"))
            self.outcome.counts["deleted"] = model.objects.filter(~Exists(layers), last_import=source).delete()[0]
            # Nor need a row be worked out again if the import was the last to touch it, and found it unchanged.
            others = model.objects.filter(pk=OuterRef("row_id")).exclude(last_import=source)
            later = Layer.objects.filter(
                model=self.change.model, row_id=OuterRef("row_id"), position__gt=self.change.pk
            )
            shared = Claim.objects.filter(model=self.change.model, row_id=OuterRef("row_id"))
            self.change.layers.filter(
                Exists(others), ~Exists(later), ~Exists(shared), model=self.change.model, action=Action.GAVE
            ).delete()
        for named in (each for model in self.keepers for each in (model, model.alias_model())):
            table = connection.ops.quote_name(named._meta.db_table)
            sql.keep_as_created(named, f"{table} t", "t.last_import_id = %s", [source])

    def _pages(self, model: Any) -> Iterator[list[int]]:
        ids = (
            self.change.layers.filter(model=model._meta.label_lower).order_by("row_id").values_list("row_id", flat=True)
        )
        page = list(ids[:PAGE])
        while page:
            yield list(dict.fromkeys(page))
            page = list(ids.filter(row_id__gt=page[-1])[:PAGE])

    def _undo_rows(self, ledger: Ledger, ids: list[int]) -> None:
        ledger.load(ids)
        before = {row: row.stored for row in ledger.rows.values()}
        for row in before:
            for step in [s for s in row.steps if s.change == self.change.pk and s.action == Action.FILLED]:
                assert step.twin is not None
                part(row, step.twin, self.change.pk)
        for row in before:
            self._take_out(ledger, row)
        settle(ledger, may_join_names=self.change.action == ChangeSet.Action.DELETE)
        self._replace_again(
            ledger, [row.id for row in ledger.rows.values() if row.stored and not before.get(row, True)]
        )
        for row, old in before.items():
            if old and not row.stored and issubclass(ledger.model, Alias):
                self.keepers[ledger.columns.links["target_id"]].lost.append(old["name"])
            if self._counts(ledger) and _without_source(old) != _without_source(row.stored):
                self.outcome.counts["restored" if row.stored else "deleted"] += 1

    def _counts(self, ledger: Ledger) -> bool:
        return not self.change.source_id or ledger.model is self.change.row_model

    def _take_out(self, ledger: Ledger, row: Row) -> None:
        own = [step for step in row.steps if step.change == self.change.pk]
        row.steps = [step for step in row.steps if step.change != self.change.pk]
        for step in own:
            if step.action in GIVING and self._counts(ledger):
                self._note_holders(row, step)
            if step.action == Action.CREATED:
                row.steps.insert(0, row.outline(step.values, min([step.position, *(s.position for s in row.steps)])))
                if row.columns.is_named and not row.state().is_given:
                    self.outlined[ledger.model].append(row.id)
            elif row.columns.is_named:
                if "name" in step.values:
                    self.keepers[ledger.model].unname(row, step.values["name"])
            elif step.move or (not step.is_import and step.values.keys() & set(row.columns.key)):
                _split(ledger, row, step)

    def _note_holders(self, row: Row, undone: Step) -> None:
        if row.first(Action.REMOVED):
            return
        given = undone.values.keys() - {LAST_IMPORT, *(row.columns.key if undone.is_import else ())}
        holders = {
            step.change
            for step in row.steps
            if step.position >= undone.position
            and (step.action in GIVING or (step.action == Action.FILLED and step.twin and step.twin.state().is_given))
            and (undone.action == Action.CREATED or given & step.values.keys())
        }
        self.outcome.holders |= holders
        self.outcome.counts["kept"] += bool(holders)

    def _replace_again(self, ledger: Ledger, revived: list[int]) -> None:
        """A later import that replaced a whole period would have removed the rows that come back in it."""
        later = ChangeSet.objects.filter(pk__gt=self.change.pk, model=ledger.columns.label, undone_at=None)
        for change in later.filter(details__has_key="scopes").order_by("pk") if revived else ():
            found = (
                ledger.model.objects.filter(scopes.parse(scope), pk__in=page).values_list("pk", flat=True)
                for scope in change.details["scopes"]
                for page in pages(revived)
            )
            rows = ledger.load({pk for ids in found for pk in ids})
            if rows := [row for row in rows if not any(step.position >= change.pk for step in row.steps)]:
                for row in rows:
                    row.add(Step(Action.REMOVED, change.pk, change.pk, {LAST_IMPORT: change.source_id}))
                settle(ledger)


def _without_source(values: dict[str, Any] | None) -> dict[str, Any] | None:
    return values and values | {LAST_IMPORT: None}


def _split(ledger: Ledger, row: Row, undone: Step) -> None:
    """The row goes back to its former key. What later imports gave for the other key stays, as a new row."""
    if any(step.action in MERGING and step.position > undone.position for step in row.steps):
        raise Refusal(_("Its row has been merged with another since. Undo the merge first."))
    key_of = row.columns.key_of
    for number, step in enumerate(row.steps):
        if step.position < undone.position or step.action not in GIVING or not step.is_import:
            continue
        if key_of(step.values) != key_of(before := row.state(number).values):
            later = row.steps[number:]
            shared = [replace(s) for s in later if s.move or (s.action == Action.REMOVED and not s.is_import)]
            row.steps = row.steps[:number] + shared
            later[0] = replace(step, action=Action.CREATED, values=row.outline(before, 0).values | step.values)
            ledger.new_row(later)
            return
