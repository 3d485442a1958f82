"""Adding, ordering and removing sources, and working out again the rows that this bears on."""

from collections.abc import Iterable
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from core import generations
from core.refusals import Refusal
from domains.journal.ledger import Ledger, pages
from domains.journal.ranking import Ranking
from domains.journal.recording import take_turn
from domains.journal.settling import settle
from domains.models import RECORDS, Claim, Difference, Import, Layer, Source
from domains.own.tables import model_called


@transaction.atomic
def add(source: Source) -> None:
    """With a second source, what the first gave for the rows that were edited by hand can be asked for."""
    take_turn()
    source.save()
    if len(Source.ranked()) != 2:
        return
    edits = Layer.objects.filter(action=Layer.Action.GAVE, change__source=None).order_by()
    for label in list(edits.values_list("model", flat=True).distinct()):
        for page in pages(edits.filter(model=label).values_list("row_id", flat=True).distinct()):
            ledger = Ledger(model_called(label))
            ledger.load(page)
            ledger.write_layers()


def move(source: Source, rank: int) -> None:
    """Give a source this rank, where 1 is the highest. The others keep their order."""
    try:
        with transaction.atomic():
            take_turn()
            sources = [other for other in Source.ranked() if other != source]
            sources.insert(rank - 1, source)
            labels = Claim.objects.order_by().values_list("model", flat=True).distinct()
            work_out_again(map(model_called, list(labels)), [each.pk for each in sources])
            for number, each in enumerate(sources, 1):
                each.rank = number
                each.save(update_fields=["rank"])
    except IntegrityError:
        raise Refusal(_("In that order, some row would have values that do not fit together.")) from None


@transaction.atomic
def work_out_again(models: Iterable[Any], order: list[int] | None = None) -> None:
    """The rows of these models that have claims, with the sources in this order."""
    take_turn()
    for model in models:
        claims = Claim.objects.filter(model=model._meta.label_lower)
        for page in pages(claims.order_by("row_id").values_list("row_id", flat=True).distinct()):
            ranking = Ranking()
            ledger = Ledger(model, ranking)
            ledger.load(page)  # in the old order, or the journal would take the difference for an edit
            ranking.order = order or ranking.order
            settle(ledger)
    generations.bump(RECORDS)


def is_in_use(source: Source) -> bool:
    return source.is_default or source.imports.filter(state=Import.State.DONE).exists()


@transaction.atomic
def remove(source: Source) -> None:
    """One that was made by mistake, once its imports are undone."""
    take_turn()
    if is_in_use(source):
        raise Refusal(_("Undo its imports first."))
    source.imports.update(given_by=None)
    source.delete()
    if not Source.ranked()[1:]:
        Claim.objects.all().delete()
        Difference.objects.all().delete()
