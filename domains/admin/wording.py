"""Pages on which staff teach Sumur the company's words."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from core.access import Person, visible
from core.admin.navigation import Menu, Section
from domains.admin.journal import JournalledAdmin
from domains.catalog import SUBJECTS
from domains.meanings import Meanings
from domains.models import GlossaryTerm, Meaning

MAX_WORDS_A_SCALE = 30


@dataclass(frozen=True)
class Unmapped:
    scale: Meaning.Scale
    words: list[str]


def unmapped_words(user: Person) -> list[Unmapped]:
    """Statuses and severities in the records that have no meaning yet."""
    found, meanings = [], cache(Meanings)
    for subject in SUBJECTS.values():
        rows = visible(user, subject.model).order_by()
        # A category stands in for the severity only where that is missing; an unknown activity is simply not NPT.
        for field in (f for f in subject.fields if f.scale and f.name not in ("category", "event_type")):
            held = rows.values_list(field.attr, flat=True).distinct()
            words = sorted(word for word in held if word and not meanings(field.scale).of(word))
            if words:
                found.append(Unmapped(Meaning.Scale(field.scale), words[:MAX_WORDS_A_SCALE]))
    return found


@admin.register(Meaning)
class MeaningAdmin(JournalledAdmin):
    menu = Menu(Section.WORDS, "rule", 80)
    list_display = ["word", "meaning", "scale"]
    list_filter = ["scale", "meaning"]
    search_fields = ["word", "meaning"]
    change_list_template = "admin/domains/meaning_list.html"

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        """The theme would preselect the first meaning, and a word could get it unnoticed."""
        return super().formfield_for_choice_field(db_field, request, choices=db_field.get_choices(), **kwargs)

    def list_context(self, request: HttpRequest, changelist: Any) -> dict[str, Any]:
        return {"unmapped": unmapped_words(request.user) if self.has_add_permission(request) else []}


@admin.register(GlossaryTerm)
class GlossaryTermAdmin(JournalledAdmin):
    menu = Menu(Section.WORDS, "menu_book", 70)
    list_display = search_fields = ["term", "reads_as"]
