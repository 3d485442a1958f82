"""Storing a checked import with its record, in one transaction."""

from django.core.files.base import ContentFile
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from domains.journal.announcing import announce_import
from domains.journal.recording import take_turn
from domains.models import Import, Source
from domains.sources import ranks
from importing.destinations import Destination
from importing.report import ImportRefused, Report


def commit(
    source: Import,
    given_by: Source | None,
    destination: Destination,
    report: Report,
    rejects: bytes,
    previewed: Report | None,
) -> None:
    if rejects:
        source.rejects.save("rejects.csv", ContentFile(rejects), save=False)
    source.state, source.created_at = Import.State.DONE, timezone.now()
    changed = _("The stored records changed while this import was prepared, so nothing was stored. Check it again.")
    try:
        with transaction.atomic():
            take_turn()
            if given_by and not given_by.pk:
                ranks.add(given_by)
            elif not given_by and Source.ranked()[1:]:  # a second source has come, whose values it must respect
                raise ImportRefused(changed)
            source.given_by = given_by
            drafts = Import.objects.filter(pk=source.pk, state=Import.State.DRAFT)
            if source.pk and not drafts.update(state=source.state):  # a worker that outlived its lease
                raise ImportRefused(changed)
            source.save()
            destination.commit(source, report)
            if previewed and (report.overwrites != previewed.overwrites or report.updated > previewed.updated):
                raise ImportRefused(changed)
            report.count_unchanged()
            source.report = report.model_dump() | {"import_id": source.pk}
            source.save(update_fields=["report"])
            announce_import(source)
    except IntegrityError:
        raise ImportRefused(changed) from None
    report.import_id = source.pk
