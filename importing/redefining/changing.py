"""Making a change of definitions, keeping it in the history, and undoing it."""

from collections.abc import Sequence

from django.contrib.auth.models import Group
from django.db import transaction
from django.utils.translation import gettext as _

from core import generations, jobs
from core.access import Person, can
from core.limits import limits_of
from core.models import GroupLimit
from core.phrases import first_of
from core.refusals import Forbidden, Refusal
from domains.journal.recording import take_turn
from domains.models import RECORDS, DefinitionChange, OwnColumn, OwnTable
from domains.models.own import Definition
from domains.own import tables
from domains.own.loading import model_of
from importing.redefining import starting
from importing.redefining.carrying import Carrier
from importing.redefining.edits import Edit, edit
from importing.redefining.planning import Plan, Stale

State = Definition.State


def may_see(user: Person, name: str) -> bool:
    model = model_of(name)
    return can(user, "view", OwnColumn) and can(user, "view", model) and not limits_of(user).on(model)


def may_change(user: Person, name: str) -> bool:
    return may_see(user, name) and can(user, "change", OwnColumn) and can(user, "change", model_of(name))


def change(
    name: str, edits: Sequence[Edit], user: Person, agreed: str = "", undoes: int | None = None
) -> DefinitionChange | None:
    """All of it or nothing. `agreed` is the mark of the losses that the person was shown. None if nothing differs."""
    if not may_change(user, name) or (
        any(each.model == "owntable" for each in edits) and not can(user, "change", OwnTable)
    ):
        raise Forbidden(_("You may not change the definitions of this table."))
    with transaction.atomic():
        take_turn()
        generations.catch_up()  # with whatever change this waited for
        if undoes and DefinitionChange.objects.filter(undoes=undoes).exists():
            raise Stale(_("It is undone already."))
        if not (plan := Plan(name, edits)).edits:
            return None
        plan.check()
        _keep_rows_placed(plan.edits)
        if plan.effects.mark not in ("", agreed):
            raise Stale(_("Other values would be lost than those that you were shown. Look at it again."))
        _save(plan)
        made = [each.model_dump() for each in plan.edits]
        done = DefinitionChange.objects.create(subject=name, edits=made, made_by_id=user.pk, undoes_id=undoes)
        claims = None
        if plan.moves or any("state" in each.after for each in plan.edits):
            generations.bump(RECORDS)
            claims = starting.renew_claims(name)
    generations.catch_up()
    if claims:
        jobs.run(claims.pk)
    return done


def _keep_rows_placed(edits: Sequence[Edit]) -> None:
    """Without its link a row has no field, and so would show to the groups that are granted such rows."""
    places = set(OwnColumn.LINKS) - {OwnColumn.Type.VENDOR}
    unlinks = any(each.before.get("type") in places or each.before.get("refers_to") for each in edits)
    if unlinks and (granted := list(GroupLimit.objects.filter(unassigned=True).select_related("group"))):
        message = _("This column says which field a row is in. Without it, every field's would show to: %(groups)s.")
        raise Refusal(message % {"groups": first_of(granted)})


def _save(plan: Plan) -> None:
    if plan.moves:
        Carrier(plan.model, plan.moves, plan.cleared).carry()
    OwnColumn.objects.filter(pk__in=[each.restores for each in plan.edits if each.restores]).delete()
    for move in (move for move in plan.moves if move.target.pk):  # two may change places, and none share one
        OwnColumn.objects.filter(pk=move.target.pk).update(attr=f"moving_{move.target.pk}")
    for definition in (*plan.replaced, *plan.edited, *plan.formers.values()):
        definition.save()
    for each, definition in zip(plan.edits, plan.edited, strict=True):
        each.id, each.former = definition.pk, plan.formers[definition.pk].pk if each.retypes else None
        if "readers" in each.after:
            tables.set_audience(
                definition, *(Group.objects.filter(pk__in=each.after[n]) for n in ("readers", "editors"))
            )


def undoing(done: DefinitionChange) -> list[Edit]:
    return [Edit(**each).reversed() for each in done.edits]


def retiring(name: str, definition: Definition) -> list[Edit]:
    """The formulas that cannot do without it go with it."""
    first = edit(definition, state=State.RETIRED)
    return [first, *(edit(formula, state=State.RETIRED) for formula, _fault in Plan(name, [first]).broken)]


def bringing_back(definition: Definition) -> list[Edit]:
    """If another column has come to date the rows meanwhile, it goes on doing so."""
    others = OwnColumn.objects.filter(subject=getattr(definition, "subject", ""), state=State.IN_USE, is_time=True)
    yields = {"is_time": False} if isinstance(definition, OwnColumn) and others.exists() else {}
    return [edit(definition, None, state=State.IN_USE, **yields)]
