"""The form under an answer, with which it is watched."""

from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from asking.tagging.quantities import Amount
from chat.alerts import channels
from chat.alerts.models import Alert
from chat.alerts.observing import Figure, Part, figures_in, in_unit
from chat.alerts.wishes import Wish
from core.caller import Caller
from domains.numerals import LARGEST

MAIL = "mail"
Condition = Alert.Condition


class WatchForm(forms.Form):
    condition = forms.ChoiceField(label=_("Tell me when"))
    limit = forms.FloatField(label=_("Value"), required=False, min_value=-LARGEST, max_value=LARGEST)
    figure = forms.TypedChoiceField(label=_("Figure"), coerce=int, required=False, empty_value=0)  # type: ignore[arg-type]
    send_to = forms.ChoiceField(label=_("Send it to"))

    def __init__(self, data: Any, parts: list[Part], caller: Caller, wish: Wish | None = None) -> None:
        super().__init__(data)
        self.figures = figures_in(parts, caller.lang)
        self.obstacle_to_mail = channels.obstacle_to_mail(caller.user, caller.lang)
        self.destinations = [(MAIL, caller.user.email)] * (not self.obstacle_to_mail)
        self.destinations += [(str(webhook.pk), webhook.name) for webhook in channels.webhooks_for(caller.user)]
        fields: dict[str, Any] = self.fields
        fields["send_to"].choices = self.destinations
        fields["condition"].choices = Condition.choices if self.figures else Condition.choices[:1]
        fields["figure"].choices = [(n, _named(figure, parts)) for n, figure in enumerate(self.figures)]
        if not self.figures:
            del fields["figure"], fields["limit"]
        elif wish and wish.limit:
            self.initial = {"condition": wish.condition} | self._in_the_answers_unit(wish.limit)

    def _in_the_answers_unit(self, amount: Amount) -> dict[str, Any]:
        """The first figure that the typed amount fits. If none does, the value is left for the user to give."""
        for number, figure in enumerate(self.figures):
            if (limit := in_unit(amount.value, amount.unit or figure.unit, figure.unit)) is not None:
                return {"figure": number, "limit": f"{limit:.12g}"}
        return {}

    def clean(self) -> None:
        has_limit = self.cleaned_data.get("condition") in (Condition.ABOVE, Condition.BELOW)
        if has_limit and self.cleaned_data.get("limit") is None and "limit" not in self.errors:
            self.add_error("limit", _("Give the value that it must pass."))

    def alert(self, **about: Any) -> Alert:
        given = self.cleaned_data
        alert = Alert(condition=given["condition"], by_mail=given["send_to"] == MAIL, **about)
        alert.webhook_id = None if alert.by_mail else int(given["send_to"])
        if alert.condition != Condition.ROWS:
            alert.figure, alert.limit = self.figures[given["figure"]].model_dump(), given["limit"]
        return alert


def _named(figure: Figure, parts: list[Part]) -> str:
    name = capfirst(figure.label) + (f" ({figure.unit.replace('m3', 'm³')})" if figure.unit else "")
    return f"{name} · {parts[figure.part].table.understood}" if len(parts) > 1 else name
