"""The form for a period: words that move on with the day, or dates."""

from datetime import datetime, time, timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from asking.chosen.parameters import Ends, dated, ends_of
from asking.chosen.plans import period_named, usual_periods
from chat.editing.conditions import date_field, time_field
from chat.editing.forms import PartForm
from domains.catalog import Kind

_DAY = timedelta(days=1)
_EDGES = {"first_day", "last_day", "from_time", "to_time"}


class PeriodForm(PartForm):
    def build(self) -> None:
        step = self.step
        beside = step.params.get("period") or {}  # a period to compare with starts out on the same date
        held = self.period = self.held or ({"field": beside["field"]} if beside.get("field") else {})
        start, end = ends_of(held)
        own = step.chosen.wording_of((start, end))
        wordings = dict.fromkeys(filter(None, [own, *usual_periods(step.caller.lang)]))
        choices = [(words, capfirst(words)) for words in wordings]
        self.choose("words", _("When"), choices, own, blank=_("These dates"))
        self.fields["first_day"] = date_field(start and start.date(), label=_("First day"), required=False)
        last = end and (end - _DAY if end.time() == time.min else end).date()
        self.fields["last_day"] = date_field(last, label=_("Last day"), required=False)
        times = [field for field in step.fields if field.is_time]
        clocks = [edge.time() if edge and edge.time() != time.min else None for edge in (start, end)]
        if any(clocks) or any(field.kind == Kind.TIME for field in times):
            self.fields["from_time"] = time_field(clocks[0], label=_("From (optional)"), required=False)
            self.fields["to_time"] = time_field(clocks[1], label=_("Up to (optional)"), required=False)
        if step.query and (times[1:] or held.get("field") or not step.subject.time):
            choices = [(field.name, capfirst(step.label(field.name))) for field in times]
            self.choose("field", _("Applies to"), choices, held.get("field") or step.subject.time)

    def value(self) -> Any:
        period, given = dict(self.period), self.cleaned_data
        if "field" in self.changed_data:
            period = {name: value for name, value in period.items() if name != "field"}
            period |= {"field": given["field"]} if given["field"] != self.step.subject.time else {}
        dates_were_typed = "words" not in self.changed_data and _EDGES & set(self.changed_data)
        if given["words"] and not dates_were_typed and (named := period_named(given["words"], self.step.caller)):
            self.worded = {given["words"]: named}
            return dated(period, ends_of(named))
        return dated(period, self._typed_ends())

    def _typed_ends(self) -> Ends:
        given = self.cleaned_data
        first, last, since, until = (given.get(name) for name in ("first_day", "last_day", "from_time", "to_time"))
        if not (first or last) or (since and not first) or (until and not last):
            raise forms.ValidationError(_("Choose a period, or give its days."))
        if any(day and not 1800 <= day.year <= 2199 for day in (first, last)):
            raise forms.ValidationError(_("The year must be between 1800 and 2199."))
        start = first and timezone.make_aware(datetime.combine(first, since or time.min))
        end = last and timezone.make_aware(datetime.combine(last if until else last + _DAY, until or time.min))
        if start and end and end <= start:
            raise forms.ValidationError(_("The period ends before it starts."))
        return start, end
