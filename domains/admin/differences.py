"""The page that lists where sources differ, and on which staff settle that."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.templatetags.admin_urls import add_preserved_filters
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from unfold.widgets import UnfoldAdminRadioSelectWidget, UnfoldAdminTextInputWidget

from core import formats
from core.access import Person, can, visible
from core.admin import history
from core.admin.base import ReadOnlyAdmin
from core.admin.navigation import Menu, Section
from core.refusals import Refusal
from domains.admin.columns import TEXT_LENGTH, figure, label, language
from domains.admin.journal import JournalledAdmin, summary, undo_url
from domains.catalog import SUBJECTS, Field, Kind, Subject
from domains.journal.columns import Values, columns_of, is_blank
from domains.journal.gaps import compared_fields
from domains.journal.ledger import pages
from domains.models import Difference, Source
from domains.sources.choosing import choose
from domains.sources.disputes import disputed_subjects, versions_of

MOST_AT_ONCE = 5000


@dataclass(frozen=True)
class Shown:
    """A difference with its row, and its values in words."""

    subject: Subject
    field: Field
    row: Any
    in_use: str
    given: dict[int, str]  # by source, the highest first

    @property
    def label(self) -> Any:
        return label(self.subject, self.field.name)


def _subject_labelled(name: str) -> Subject | None:
    return next((subject for subject in SUBJECTS.values() if subject.model._meta.label_lower == name), None)


def _with_values(differences: Sequence[Any], user: Person) -> Sequence[Any]:
    """Give each its `shown`."""
    for name, group in groupby(sorted(differences, key=lambda each: each.model), lambda each: each.model):
        subject, own = _subject_labelled(name), list(group)
        assert subject
        rows: dict[int, Any] = {}
        versions: dict[int, Any] = {}
        for page in pages({difference.row_id for difference in own}):
            rows |= visible(user, subject.model).select_related().in_bulk(page)
            versions |= versions_of(subject.model, page)
        for difference in own:
            row, field = rows[difference.row_id], compared_fields(subject)[difference.column]
            held = {column: getattr(row, column) for column in columns_of(subject.model).fields}
            text = partial(_text, user, subject, difference.column, held.get(field.unit_attr, ""))
            given = {source: text(values) for source, values in versions[row.pk].items()}
            difference.shown = Shown(subject, field, row, text(held), {pk: t for pk, t in given.items() if t})
    return differences


def _text(user: Person, subject: Subject, column: str, unit: str, values: Values) -> str:
    """A quantity is shown in the unit of the value in use, and an amount in its own currency."""
    field, value = compared_fields(subject)[column], values.get(column)
    if value is None or is_blank(value):
        return ""
    if linked := columns_of(subject.model).links.get(column):
        return str(visible(user, linked).filter(pk=value).first() or history.HIDDEN)
    if field.kind == Kind.NUMBER:
        return figure(field, value, unit if field.quantity else values.get(field.unit_attr, unit))
    if field.is_time:
        is_time = isinstance(value, datetime)
        return date_format(timezone.localtime(value), "j M Y H:i") if is_time else date_format(value, "j M Y")
    return str(_("yes") if value is True else _("no") if value is False else value)


class StateFilter(admin.SimpleListFilter):
    title = _("state")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("settled", _("Settled")), ("all", _("Open and settled"))]

    def choices(self, changelist: Any) -> Any:
        unfiltered, *others = super().choices(changelist)
        return [unfiltered | {"display": _("Open")}, *others]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset if self.value() == "all" else queryset.filter(settled_by__isnull=self.value() != "settled")


class FieldFilter(admin.SimpleListFilter):
    title = _("kind and column")
    parameter_name = "of"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        found = set(visible(request.user, Difference).order_by().values_list("model", "column").distinct())
        choices: list[tuple[str, Any]] = []
        for subject in disputed_subjects(request.user):
            name, title = subject.model._meta.label_lower, capfirst(subject.label(language()))
            fields = ((c, field) for c, field in compared_fields(subject).items() if (name, c) in found)
            choices += [
                (name, title),
                *((f"{name}:{c}", f"{title}: {label(subject, f.name, False)}") for c, f in fields),
            ]
        return choices

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        name, _colon, column = (self.value() or "").partition(":")
        return queryset.filter(Q(model=name) if name else Q(), Q(column=column) if column else Q())


class GapFilter(admin.SimpleListFilter):
    title = _("gap")
    parameter_name = "over"
    steps = ("1", "5", "10", "25")

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(step, _("Over %(gap)s%%") % {"gap": step}) for step in self.steps]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(gap__gt=float(self.value() or 0)) if self.value() in self.steps else queryset


class ChoiceForm(forms.Form):
    value = forms.ChoiceField(label=_("The value to use"), widget=UnfoldAdminRadioSelectWidget)
    reason = forms.CharField(label=_("Reason"), max_length=300, widget=UnfoldAdminTextInputWidget)

    def __init__(self, differences: Sequence[Any], data: Any) -> None:
        """It offers the sources that gave a value for each of the differences."""
        super().__init__(data)
        first, *others = (difference.shown for difference in differences)
        sources = [source for source in Source.ranked() if all(source.pk in each.given for each in (first, *others))]
        self.sources = {str(source.pk): source for source in sources}
        choices = {
            pk: source.name if others else f"{source}: {first.given[source.pk]}" for pk, source in self.sources.items()
        }
        if others or first.in_use not in first.given.values():
            choices["kept"] = str(_("The values in use") if others else f"{_('By hand')}: {first.in_use or '–'}")
        field: Any = self.fields["value"]
        field.choices = list(choices.items())


@admin.register(Difference)
class DifferenceAdmin(ReadOnlyAdmin, JournalledAdmin):
    """The rights to a kind of record decide who sees and settles its differences."""

    menu = Menu(Section.DATA, "difference", 17)
    change_list_template = "admin/domains/difference_list.html"
    list_display = ["record", "field", "in_use", "source", "its_value", "shown_gap", "settlement"]
    list_select_related = ["source", "settled_by__made_by"]
    list_filter = [StateFilter, FieldFilter, "source", GapFilter]
    search_fields = ["column"]  # for the box: `get_search_results` searches the records
    search_help_text = _("A well, or a record's number")
    date_hierarchy = "day"
    ordering = ["-day", "model", "row_id", "column"]
    actions = ["settle"]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return any(can(request.user, "view", subject.model) for subject in SUBJECTS.values())

    def has_settle_permission(self, request: HttpRequest) -> bool:
        return any(can(request.user, "change", subject.model) for subject in SUBJECTS.values())

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        if not (text := search_term.strip()):
            return queryset, False
        found = Q(pk__in=[])
        for subject in disputed_subjects(request.user):
            keys = (f for f in subject.fields if f.name in subject.key and f.is_dimension)
            paths = [f"{f.attr}__name" if f.kind == Kind.NAME and f.attr != "name" else f.attr for f in keys]
            matching = Q(*((f"{path}__icontains", text) for path in paths), _connector=Q.OR) or Q(pk__in=[])
            found |= Difference.within(visible(request.user, subject.model).filter(matching), request.user)
        return queryset.filter(found), False

    def list_context(self, request: HttpRequest, changelist: Any) -> dict[str, Any]:
        for difference in _with_values(changelist.result_list, request.user):
            kept = {"preserved_filters": changelist.preserved_filters, "opts": self.opts}
            difference.url = add_preserved_filters(kept, changelist.url_for_result(difference))
            difference.may_settle = can(request.user, "change", difference.shown.subject.model)
        return super().list_context(request, changelist) | {"sources": Source.ranked()}

    @admin.display(description=_("record"), ordering="day")
    def record(self, difference: Any) -> str:
        return Truncator(str(difference.shown.row)).chars(TEXT_LENGTH)

    @admin.display(description=_("column"), ordering="column")
    def field(self, difference: Any) -> str:
        subject, field = difference.shown.subject, difference.shown.field
        return f"{capfirst(subject.label(language()))}: {subject.label(language(), field.name)}"

    @admin.display(description=_("in use"))
    def in_use(self, difference: Any) -> str:
        return Truncator(difference.shown.in_use).chars(TEXT_LENGTH)

    @admin.display(description=_("its value"))
    def its_value(self, difference: Any) -> str:
        return Truncator(difference.shown.given[difference.source_id]).chars(TEXT_LENGTH)

    @admin.display(description=_("gap"), ordering="gap")
    def shown_gap(self, difference: Any) -> str | None:
        is_a_figure = difference.shown.field.kind == Kind.NUMBER
        return formats.amount(round(difference.gap, 2), "%", language()) if is_a_figure else None

    @admin.display(description=_("settled"))
    def settlement(self, difference: Any) -> str | None:
        if not (change := difference.settled_by):
            link = format_html('<a class="s-link" href="{}">{}</a>', difference.url, _("Settle…"))
            return link if difference.may_settle else None
        text = f"{change.made_by or 'manage.py'}: {change.details.get('reason') or _('an edit by hand')}"
        return format_html('<a class="s-link" href="{}">{}</a>', undo_url(change), Truncator(text).chars(TEXT_LENGTH))

    def change_view(self, request: Any, object_id: str, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if difference := self.get_object(request, object_id):
            [difference] = _with_values([difference], request.user)
            meta = difference.shown.row._meta
            if not can(request.user, "change", meta.model):
                return redirect(f"admin:{meta.app_label}_{meta.model_name}_change", difference.row_id)
            if page := self._settle(request, [difference]):
                page.context_data["cancel"] = self._list_url(request)
                return page
        else:
            text = _("Nothing was done: this row changed after you opened the page. Check it, and try again.")
            self.message_user(request, text, messages.ERROR)
        return redirect(self._list_url(request))

    def _list_url(self, request: HttpRequest) -> str:
        """With the filters that the list had."""
        return f"{reverse('admin:domains_difference_changelist')}?{request.GET.get('_changelist_filters', '')}"

    @admin.action(description=_("Settle…"), permissions=["settle"])
    def settle(self, request: HttpRequest, queryset: QuerySet) -> Any:
        differences = list(queryset[: MOST_AT_ONCE + 1])
        if 0 < len(differences) <= MOST_AT_ONCE:
            return self._settle(request, _with_values(differences, request.user))
        too_many = _("Settle at most %(most)d differences at a time.") % {"most": MOST_AT_ONCE}
        stale = _("These rows have changed since. Check them, and try again.")
        return self.message_user(request, too_many if differences else stale, messages.ERROR)

    def _settle(self, request: Any, differences: Sequence[Any]) -> Any:
        """The page that asks for the choice, or None once it is made."""
        first, count = differences[0].shown, len(differences)
        several = ngettext("Settle %(count)d difference", "Settle %(count)d differences", count) % {"count": count}
        form = self.confirm(
            request,
            title=several if count > 1 else f"{first.row} · {first.label}",
            text=_(
                "The value that you choose outranks every source. The difference reopens if a source changes its own."
            ),
            button=_("Settle"),
            form=partial(ChoiceForm, differences),
            about=[difference.pk for difference in differences],
        )
        if not isinstance(form, ChoiceForm):
            return form
        try:
            self._record(
                request, differences, form.sources.get(form.cleaned_data["value"]), form.cleaned_data["reason"]
            )
        except Refusal as refusal:
            self.message_user(request, str(refusal), messages.ERROR)
        return None

    @transaction.atomic
    def _record(self, request: Any, differences: Sequence[Any], source: Source | None, reason: str) -> None:
        shown = [difference.shown for difference in differences]
        change = choose(differences, source, reason, request.user, summary(list(dict.fromkeys(s.row for s in shown))))
        with translation.override(None):
            edits = [(each.label, each.in_use, each.given[source.pk] if source else each.in_use) for each in shown]
            logged = [
                (each.row, [history.changed([edit, (_("Reason"), "", reason)])])
                for each, edit in zip(shown, edits, strict=True)
            ]
        self.log_rows(request, change, logged)
        text = ngettext("%(count)d difference is settled.", "%(count)d differences are settled.", len(shown))
        self.offer_undo(request, text % {"count": len(shown)}, change)
