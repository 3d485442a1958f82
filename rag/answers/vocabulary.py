"""The other names under which answers look for a question's words: the shipped ones, and the site's own."""

from collections import defaultdict
from typing import Any

from django.apps import apps

from core import generations
from domains.models import GlossaryTerm
from domains.models.base import RECORDS, Alias
from rag import thesaurus


def thesauri() -> list[thesaurus.Thesaurus]:
    return [_site_words.get(), thesaurus.shipped("thesaurus"), thesaurus.shipped("everyday")]


def _load_site_words() -> thesaurus.Thesaurus:
    names: dict[tuple[object, str], list[str]] = defaultdict(list)
    for model in apps.get_models():
        if issubclass(model, Alias):
            rows: Any = model._default_manager  # only the concrete models have a target
            for alias, name in rows.values_list("name", "target__name"):
                names[model, name].append(alias)
    glossary = GlossaryTerm.objects.exclude(reads_as="").values_list("term", "reads_as")
    return thesaurus.Thesaurus([*glossary, *([name, *aliases] for (_, name), aliases in names.items())])


_site_words = generations.Cached(RECORDS, _load_site_words)
