"""A feed's settings. No secret that is typed here is ever shown again, not even beside an error."""

from dataclasses import replace
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.models import Group
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django.views.decorators.debug import sensitive_variables
from unfold import widgets

from core.refusals import Refusal
from domains.models import Source
from importing.feeds import setup
from importing.feeds.addresses import LOCAL, MASK, Address
from importing.feeds.models import Feed
from importing.feeds.receivers import RECEIVERS
from importing.kinds import all_kinds

# Each type's own fields. Those of the others are hidden on the page, and ignored.
FIELDS_OF = {
    Feed.Type.FOLDER: ("pattern", "host_key", "audience"),
    Feed.Type.SQL: ("query", "since"),
    Feed.Type.OPCUA: ("nodes", "first_day", "look_back_hours"),
}
_ADDRESS_HELP = _(
    "A folder under %(roots)s, or sftp://user@host/path, smb://user@host/share/path, s3://key@bucket/path, "
    "postgresql://user@host/database, mysql://user@host/database or opc.tcp://host:4840."
)


def kind_labels() -> dict[str, str]:
    return {name: capfirst(str(kind.label)) for name, kind in (all_kinds() | RECEIVERS).items()}


def _masked(text: str) -> str:
    try:
        return str(Address.parse(text))
    except Refusal:
        return ""


class AddressInput(widgets.UnfoldAdminTextInputWidget):
    def format_value(self, value: Any) -> str:
        return _masked(value or "")


class NodesField(forms.CharField):
    def prepare_value(self, value: Any) -> str:
        return "\n".join(map("=".join, sorted(value.items()))) if isinstance(value, dict) else value

    def to_python(self, value: Any) -> Any:
        try:
            return setup.parse_nodes((value or "").splitlines())
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or "").split() != (data or "").split()


class FeedForm(forms.ModelForm):
    kind = forms.ChoiceField(label=_("Kind"), widget=widgets.UnfoldAdminSelectWidget)
    address = forms.CharField(label=_("Address"), max_length=1000, widget=AddressInput)
    password = forms.CharField(
        label=_("Password"),
        required=False,
        strip=False,
        widget=widgets.UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text=_("It is stored encrypted, and shown as ***. Leave this blank to keep it."),
    )
    host_key = forms.CharField(
        label=_("Host key"),
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text=_("Of an SFTP server, as SHA256:… If this is blank, the first run pins the key that it meets."),
    )
    audience = forms.TypedMultipleChoiceField(
        label=_("Limit documents to"),
        required=False,
        coerce=int,
        widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
    )
    nodes = NodesField(
        label=pgettext_lazy("sensors", "Tags"),
        required=False,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 6}),
        help_text=_("One on each line, as in PT-101=ns=2;s=Line1.Pressure."),
    )

    class Meta:
        model = Feed
        fields = ["name"]  # the page lists them
        help_texts = {
            "pattern": _("Such as *.csv, or **/*.csv with subfolders. Blank takes all that can be read, in those too."),
            "query": _("One SELECT. Name its columns as a file's headers, with their units: oil_bbl."),
            "since": _("A column that grows, such as an ID or the time of the last change. Blank reads all each time."),
            "first_day": _("Blank reads all that the historian has."),
            "look_back_hours": _("Values that reach the historian up to this late are still found."),
            "profile": _("Options that were saved from an import, such as units and columns."),
            "late_after_hours": _("Its data counts as late when nothing new has come for so long."),
            "most_changes": _(
                "An import that would change more stored rows waits for a person. Blank lets Sumur judge."
            ),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: Any = self.fields
        fields["kind"].choices = [("", "—"), *sorted(kind_labels().items(), key=lambda pair: pair[1])]
        fields["kind"].disabled = fields["type"].disabled = bool(self.instance.pk)  # its memory is of those
        # A deleted group stays ticked, or saving the form would open the documents to everyone.
        groups = dict.fromkeys(self.instance.audience, _("a deleted group"))
        fields["audience"].choices = (groups | dict(Group.objects.order_by("name").values_list("pk", "name"))).items()
        fields["address"].help_text = _ADDRESS_HELP % {"roots": ", ".join(map(str, settings.FEED_ROOTS))}
        fields["look_back_hours"].required = False
        fields["source"].help_text = _("Whose figures these are: %(sources)s, or a new name. Blank is the default.") % {
            "sources": ", ".join(source.name for source in Source.ranked())
        }
        self.stored = {field.name: getattr(self.instance, field.name) for field in Feed._meta.fields}

    @sensitive_variables()
    def clean(self) -> dict[str, Any]:
        data, feed = self.cleaned_data, self.instance
        typed, password = data.pop("address", ""), data.pop("password", "")
        for feed_type, names in FIELDS_OF.items():
            for name in names:
                if feed_type != data.get("type") or data.get(name) is None:
                    data[name] = Feed._meta.get_field(name).get_default()  # type: ignore[union-attr]
        if typed and "type" in data:
            feed.type = data["type"]
            try:
                self._set_address(typed, password)
            except Refusal as refusal:
                self.add_error("address", str(refusal))
        return data

    def _set_address(self, typed: str, password: str) -> None:
        feed, address = self.instance, Address.parse(typed)
        if password and address.scheme != LOCAL:
            address = replace(address, password=password)
        # A masked parameter may name files too.
        if str(address) != feed.address or any(name and text != MASK for name, text in address.secrets.items()):
            feed.is_confined = True
        if password or typed != feed.address:
            setup.set_address(feed, address)
        if "host_key" not in self.changed_data:
            self.cleaned_data["host_key"] = feed.host_key
        self.cleaned_data["address"] = feed.address

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        try:
            if not self.errors:
                setup.check(self.instance)
        except Refusal as refusal:
            self.add_error(None, str(refusal))

    @property
    def changed_columns(self) -> list[str]:
        return [name for name, value in self.stored.items() if getattr(self.instance, name) != value]
