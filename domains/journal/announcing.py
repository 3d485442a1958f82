"""Telling every process what has changed, so that each updates the names that it knows and reads no others again."""

from core import generations
from domains.linking import update_links
from domains.models import RECORDS, Import, Layer, Record
from domains.models.journal import journalled_models


def announce_import(source: Import) -> None:
    """Last in the import's transaction."""
    kinds = (model for model in journalled_models() if issubclass(model, Record))
    made = {model._meta.label_lower for model in kinds if model.objects.filter(last_import=source).exists()}
    changed = Layer.objects.filter(change__source=source).values_list("model", flat=True).distinct()
    generations.bump(RECORDS, {"models": sorted({*made, *changed}), "import": source.pk})
    update_links()
