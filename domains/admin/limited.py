"""What the pages of records do for a user whose groups are limited."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.db.models import Q
from django.http import HttpRequest
from django.shortcuts import redirect

from core import audit
from core.access import hidden_fields, within_limits
from core.admin.base import GatedAdmin
from core.limits import limits_of
from core.refusals import Forbidden
from domains.limits.rows import references
from domains.limits.writing import (
    OtherFields,
    are_within,
    is_field_limited,
    knows_twin_of,
    outside_message,
    would_be_within,
)
from domains.models import Named


class LimitedAdmin(GatedAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        """No row can be made without a hidden column that it must have."""
        needs_hidden = any(not (f.blank or f.has_default()) for f in hidden_fields(request.user, self.model))
        return super().has_add_permission(request) and not needs_hidden

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and self._reaches(request, "change", obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and self._reaches(request, "delete", obj)

    def _reaches(self, request: HttpRequest, action: str, row: Any) -> bool:
        return row is None or are_within(request.user, action, self.model.objects.filter(pk=row.pk))

    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        if request.method != "POST":
            return super().changeform_view(request, *args, **kwargs)
        request.other_fields = OtherFields(request.user, self.model)
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Forbidden as refusal:
            _audit_refusal(request.user, self.model)
            self.message_user(request, str(refusal), messages.ERROR)
            return redirect(request.get_full_path())

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        """Only now are the row's aliases stored too."""
        super().save_related(request, form, formsets, change)
        if request.other_fields.have_moved():
            raise Forbidden(outside_message())

    def lookup_allowed(self, lookup: str, value: str, request: Any) -> bool:
        """A filter shows the name that its id stands for."""
        if (
            limits_of(request.user)
            and (named := self._named_by(lookup))
            and is_field_limited(request.user, "view", named)
        ):
            ids = set(filter(None, value.split(",")))
            if not all(map(str.isdecimal, ids)):  # Django reads " 7" and "+7" as 7
                return False
            if within_limits(request.user, "view", named).filter(pk__in=ids).count() < len(ids):
                return False
        return super().lookup_allowed(lookup, value, request)

    def _named_by(self, lookup: str) -> Any:
        model = self.model
        for step in lookup.partition("__id__")[0].split("__") if "__id__" in lookup else ():
            try:
                model = model._meta.get_field(step).related_model or self.model
            except FieldDoesNotExist:
                return None
        return model if model is not self.model and issubclass(model, Named) else None

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        return _built_on(LimitedForm, form, request.user, action="change" if obj else "add")

    def get_formsets_with_inlines(self, request: HttpRequest, obj: Any = None) -> Any:
        for formset, inline in super().get_formsets_with_inlines(request, obj):
            formset.form = _built_on(DiscreetForm, formset.form, request.user)
            yield formset, inline


def _built_on(base: type[forms.ModelForm], form: Any, user: Any, **more: Any) -> Any:
    if not limits_of(user):
        return form
    return type(form)(form.__name__, (base, form), {"Meta": form.Meta, "user": user, **more})


def _audit_refusal(user: Any, model: Any) -> None:
    """Names are unique across the site, so a run of these may be someone trying which are taken."""
    target = f"save {model._meta.model_name}"
    audit.record(user, audit.Action.REQUEST, target, audit.Outcome.REFUSED, reason=Forbidden.reason)


class DiscreetForm(forms.ModelForm):
    """A name or a key that another field has is refused in the same words as all else that reaches outside."""

    user: Any

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        errors = self.errors.as_data()
        twins = [error for each in errors.values() for error in each if error.code in ("unique", "unique_together")]
        is_limited = is_field_limited(self.user, "view", type(self.instance))
        if twins and is_limited and not knows_twin_of(self.user, self.instance):
            self.errors.clear()
            for name, each in errors.items():
                if others := [error for error in each if error not in twins]:
                    self.add_error(name, ValidationError(others))
            self._refuse()

    def _refuse(self, field: str | None = None) -> None:
        _audit_refusal(self.user, type(self.instance))
        self.add_error(field, outside_message())


class LimitedForm(DiscreetForm):
    """Offers only the names that its user may know, and saves nothing outside their fields."""

    action: str

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, entry in self.fields.items():
            if isinstance(entry, forms.ModelChoiceField) and (rows := entry.queryset) is not None:
                known = Q(pk__in=within_limits(self.user, "view", rows.model).values("pk"))
                entry.queryset = rows.filter(known | Q(pk=getattr(self.instance, f"{name}_id", None)))

    def _post_clean(self) -> None:
        limit = limits_of(self.user).on(type(self.instance), action=self.action)
        # First, or the model's own checks would tell of a row that the user may not see.
        for attr, other, key in references(type(self.instance)) if limit.fields is not None else ():
            named = other.objects.filter(**{key: (given := self.cleaned_data.get(attr, ""))})
            if given and not (are_within(self.user, "view", named) and (limit.unassigned or named.exists())):
                self._refuse(attr)
        super()._post_clean()
        if limit.fields is not None and not self.errors and not would_be_within(self.user, self.action, self.instance):
            self._refuse()
