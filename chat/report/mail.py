"""Mailing each subscriber the report, with their own rights and in their own language."""

import re
import smtplib
from datetime import date, timedelta

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from chat.models import Mailing
from core import audit, jobs
from core.caller import Caller
from core.models import AuditEntry, Job

CHECK_EVERY = timedelta(minutes=10)


def is_set_up() -> bool:
    return bool(settings.EMAIL_HOST) or not settings.EMAIL_BACKEND.endswith("smtp.EmailBackend")


@jobs.handler("queue_reports", every=CHECK_EVERY)
def queue_reports(job: Job) -> None:
    """Each mail is a job of its own, so that one bad address holds up no other."""
    now = timezone.localtime()
    if now.hour < settings.REPORT_MAIL_HOUR or not is_set_up():
        return
    due = Mailing.objects.exclude(last_queued_on=now.date())
    for pk in list(due.filter(user__is_active=True).values_list("pk", flat=True)):
        with transaction.atomic():
            if due.filter(pk=pk).update(last_queued_on=now.date()):  # unless another worker just has
                jobs.enqueue("mail_report", mailing=pk, day=(now.date() - timedelta(days=1)).isoformat())


@jobs.handler("mail_report")
def mail_report(job: Job) -> None:
    from chat.report import files  # every command loads this module, and few need the whole pipeline
    from chat.report.contents import build_report

    wanted = Mailing.objects.filter(pk=job.payload["mailing"], user__is_active=True).exclude(user__email="")
    if (mailing := wanted.first()) is None:
        return
    with translation.override(mailing.lang):
        caller = Caller(mailing.user, lang="id" if mailing.lang == "id" else "en")
        report = build_report(caller, date.fromisoformat(job.payload["day"]))
        text = render_to_string("report/mail.txt", {"report": report, "site": settings.SITE_URL})
        subject = _("Morning report for %(day)s") % {"day": report.written_day}
        message = EmailMultiAlternatives(subject, re.sub(r"\n{3,}", "\n\n", text), to=[mailing.user.email])
        message.attach_alternative(files.as_html(report), "text/html")
        message.attach(files.name_of(report, "xlsx"), files.as_workbook(report))
    if not wanted.exists():  # disabled while the report was being built
        return
    try:
        message.send()
    except smtplib.SMTPRecipientsRefused:
        raise jobs.PermanentFailure(f"The mail server refused the address {mailing.user.email}.") from None
    audit.record(mailing.user, AuditEntry.Action.EXPORT, files.name_of(report, "xlsx"), mailed_to=mailing.user.email)
