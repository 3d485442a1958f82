from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class RagConfig(AppConfig):
    name = "rag"
    verbose_name = _("Documents")

    def ready(self) -> None:
        from core import groups
        from importing import kinds
        from importing.feeds.models import DOCUMENTS
        from importing.feeds.receivers import RECEIVERS
        from rag import feeding, ingest, upkeep  # noqa: F401 (they register their job handlers)
        from rag.importing import DOC_CHUNKS
        from rag.models import Document

        kinds.register(DOC_CHUNKS)
        RECEIVERS[DOCUMENTS] = feeding.RECEIVER
        groups.grant(groups.DATA_STAFF, groups.EDIT, Document)
        for group in (groups.ENGINEERS, groups.PROCUREMENT, groups.HSSE):
            groups.grant(group, groups.READ, Document)
