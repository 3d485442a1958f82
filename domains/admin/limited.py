"""What the pages of records do for a user whose groups are limited."""

from typing import Any

from django.core.exceptions import FieldDoesNotExist
from django.http import HttpRequest

from core.access import hidden_fields, within_limits
from core.admin.base import GatedAdmin
from core.limits import limits_of
from domains.limits.rows import references
from domains.limits.writing import are_within, is_field_limited, outside_message, would_be_within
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

    def lookup_allowed(self, lookup: str, value: str, request: Any) -> bool:
        """A filter shows the name that its id stands for."""
        if (
            limits_of(request.user)
            and (named := self._named_by(lookup))
            and is_field_limited(request.user, "view", named)
        ):
            ids = {int(pk) for pk in value.split(",") if pk.isdecimal()}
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
        if not limits_of(request.user):
            return form
        for name, entry in form.base_fields.items():
            if getattr(entry, "queryset", None) is not None:
                offered = within_limits(request.user, "view", entry.queryset.model).values("pk")
                present = entry.queryset.filter(pk=getattr(obj, f"{name}_id", None))
                entry.queryset = entry.queryset.filter(pk__in=offered) | present
        action = "change" if obj else "add"
        return _kept_within(form, request.user, action) if is_field_limited(request.user, action, self.model) else form


def _kept_within(form: Any, user: Any, action: str) -> Any:
    class KeptWithin(form):
        def _post_clean(self) -> None:
            # First, or the model's own checks would tell of a row that the user may not see.
            for attr, other, key in references(self._meta.model):
                named = other.objects.filter(**{key: self.cleaned_data.get(attr, "")})
                is_needed = not limits_of(user).on(self._meta.model, action=action).unassigned and not named.exists()
                if self.cleaned_data.get(attr) and (is_needed or not are_within(user, "view", named)):
                    self.add_error(attr, outside_message())
            super()._post_clean()
            if not self.errors and not would_be_within(user, action, self.instance):
                self.add_error(None, outside_message())

    return KeptWithin
