"""The pages of the site's own tables, which come and go while the server runs."""

import importlib
import sys
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.contenttypes.models import ContentType
from django.http import HttpRequest
from django.urls import clear_url_caches

from core.admin.navigation import Menu, Section
from domains.admin.columns import label
from domains.admin.records import RecordAdmin
from domains.catalog import SUBJECTS
from domains.models import OwnRow
from domains.own import loading


class OwnRowAdmin(RecordAdmin):
    menu = Menu(Section.OWN, "table")
    most_own_columns = 12

    def __init__(self, model: Any, admin_site: admin.AdminSite) -> None:
        super().__init__(model, admin_site)
        self.date_hierarchy = self.subject.time and self.subject.by_name[self.subject.time].attr

    def _editable_names(self) -> list[str]:
        return [field.attr for field in self.subject.fields if field.is_stored]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        labels = {field.attr: label(self.subject, field.name) for field in self.subject.fields}
        return super().get_form(request, obj, change, labels=labels, **kwargs)


def renew_pages() -> None:
    """Give each subject a page that is made from its present columns."""
    site = admin.site
    pages = {model: page for model, page in site._registry.items() if not issubclass(model, OwnRow)}
    for subject in SUBJECTS.values():
        page = pages.get(subject.model)
        if subject.is_own:
            pages[subject.model] = OwnRowAdmin(subject.model, site)
        elif isinstance(page, RecordAdmin) and page.subject is not subject:
            pages[subject.model] = type(page)(page.model, site)
    ContentType.objects.clear_cache()  # a restore may have given the tables other ones
    site._registry = pages  # a new one, since other threads may be going through the last
    if urls := sys.modules.get(settings.ROOT_URLCONF):
        importlib.reload(urls)
        clear_url_caches()


loading.LISTENERS.append(renew_pages)
