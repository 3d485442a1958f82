"""The reports' page, the morning report's pinned questions, and their mailing."""

from io import BytesIO
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chat.models import Mailing, Pin, Turn
from chat.pages.requests import Request, caller_of, page, page_lang, valid
from chat.report import files, mail
from chat.report.contents import build_report, name_of
from chat.report.spans import DAY, EARLIEST_DAY, KINDS
from chat.threads import thread_of
from core import audit
from core.access import visible
from core.refusals import Refusal

MAX_PINS = 12


class KindForm(forms.Form):
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in KINDS], required=False)

    def clean_kind(self) -> str:
        return self.cleaned_data["kind"] or "daily"


class ReportForm(KindForm):
    date = forms.DateField(label=gettext_lazy("Day"), required=False, input_formats=["%Y-%m-%d"])
    format = forms.ChoiceField(choices=[("xlsx", "xlsx")], required=False)


@page()
def show(request: Request) -> HttpResponseBase:
    wanted = valid(ReportForm(request.GET)).cleaned_data
    report = build_report(caller_of(request), wanted["date"], wanted["kind"])
    if wanted["format"]:
        name = files.name_of(report, "xlsx")
        audit.record(request.user, audit.Action.EXPORT, name)
        return FileResponse(BytesIO(files.as_workbook(report)), as_attachment=True, filename=name)
    span = report.span
    context: dict[str, Any] = {
        "report": report,
        "kinds": [(kind, name_of(kind, report.lang)) for kind in KINDS],
        "day_before": span.first - DAY if span.first > EARLIEST_DAY else None,
        "day_after": span.last + DAY if span.last < report.today else None,
        "is_mailed": Mailing.objects.filter(user=request.user, kind=span.kind).exists(),
        "mail_is_set_up": mail.is_set_up(),
        "mail_day": mail.mailing_day(span.kind, report.today),
        "mail_time": f"{settings.REPORT_MAIL_HOUR:02}:00",
    }
    on_paper = {} if span.kind == "daily" else files.document(report)
    return render(request, "report/page.html", context | on_paper)


@page("POST")
def pin(request: Request, pk: int) -> HttpResponse:
    """Pin a turn's question or, without `pinned`, take it off."""
    turn = get_object_or_404(visible(request.user, Turn), pk=pk, state=Turn.State.DONE)
    pins = visible(request.user, Pin)
    if "pinned" not in request.POST:
        pins.filter(turn=turn).delete()
    elif not pins.filter(turn=turn).exists():
        if pins.count() >= MAX_PINS:
            raise Refusal(_("Your report has %(count)d pinned questions. Unpin one first.") % {"count": MAX_PINS})
        thread = thread_of(turn, caller_of(request, turn.asked_at))
        Pin.objects.get_or_create(user=request.user, turn=turn, defaults={"question": turn.question, "thread": thread})
    return HttpResponse(status=204)


@page("POST")
def unpin(request: Request, pk: int) -> HttpResponse:
    visible(request.user, Pin).filter(pk=pk).delete()
    return redirect("chat:report")


@page("POST")
def mailing(request: Request) -> HttpResponse:
    """Start or stop a report's mail. It goes only to the address that staff gave the account."""
    kind = valid(KindForm(request.POST)).cleaned_data["kind"]
    if "wanted" not in request.POST:
        Mailing.objects.filter(user=request.user, kind=kind).delete()
        messages.success(request, _("The report will no longer be mailed to you."))
    elif not (mail.is_set_up() and request.user.email):
        raise Refusal(_("The report cannot be mailed until the site has a mail server and your account an address."))
    else:
        Mailing.objects.update_or_create(user=request.user, kind=kind, defaults={"lang": page_lang()})
        messages.success(request, _("The report will be mailed to %(address)s.") % {"address": request.user.email})
    return redirect(reverse("chat:report") + f"?kind={kind}" * (kind != "daily"))
