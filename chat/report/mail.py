"""Mailing each subscriber their reports, with their own rights and in their own language."""

import re
import smtplib
from datetime import date, timedelta
from email.mime.image import MIMEImage
from email.mime.multipart import MIMEMultipart
from email.utils import make_msgid
from typing import Any

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone, translation

from chat.models import Mailing
from chat.report.spans import DAY, KINDS, Kind, bounds
from core import audit, jobs
from core.caller import Caller
from core.models import Job, SiteSettings
from core.signin.identities import current_users

CHECK_EVERY = timedelta(minutes=10)


def is_set_up() -> bool:
    return bool(settings.EMAIL_HOST) or not settings.EMAIL_BACKEND.endswith("smtp.EmailBackend")


def mailing_day(kind: Kind, today: date) -> date:
    """The day of this week or month on which the last one's report goes out."""
    site = SiteSettings.current()
    later = {"daily": 0, "weekly": site.weekly_report_day, "monthly": site.monthly_report_day - 1}[kind]
    return bounds(kind, today)[0] + later * DAY


@jobs.handler("queue_reports", every=CHECK_EVERY)
def queue_reports(job: Job) -> None:
    """Each mail is a job of its own, so that one bad address holds up no other. A day that was missed is made up."""
    now = timezone.localtime()
    if now.hour < settings.REPORT_MAIL_HOUR or not is_set_up():
        return
    for kind in (kind for kind in KINDS if mailing_day(kind, now.date()) <= now.date()):
        first = bounds(kind, now.date())[0]
        due = Mailing.objects.filter(kind=kind).exclude(last_queued_on__gte=first)
        for pk in list(due.filter(user__in=current_users()).values_list("pk", flat=True)):
            with transaction.atomic():
                if due.filter(pk=pk).update(last_queued_on=now.date()):  # unless another worker just has
                    jobs.enqueue("mail_report", mailing=pk, day=(first - DAY).isoformat())


class IllustratedMail(EmailMultiAlternatives):
    """Its pictures travel with its HTML: mail programs drop those in data addresses, and block those on a server."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.pictures: dict[str, bytes] = {}

    def embed(self, png: bytes) -> str:
        """Returns the address by which the HTML shows it."""
        content_id = make_msgid(domain="sumur.invalid")
        self.pictures[content_id] = png
        return f"cid:{content_id.strip('<>')}"

    def message(self, **options: Any) -> Any:
        message: Any = super().message(**options)
        versions = next(part for part in message.walk() if part.get_content_type() == "multipart/alternative")
        text, html = versions.get_payload()
        related = MIMEMultipart("related", _subparts=[html], type="text/html")
        for number, (content_id, png) in enumerate(self.pictures.items(), 1):
            picture = MIMEImage(png, "png")
            picture["Content-ID"] = content_id
            picture.add_header("Content-Disposition", "inline", filename=f"chart-{number}.png")
            related.attach(picture)
        versions.set_payload([text, related if self.pictures else html])
        return message


@jobs.handler("mail_report")
def mail_report(job: Job) -> None:
    from chat.report import files  # every command loads this module, and few need the whole pipeline
    from chat.report.contents import build_report

    wanted = Mailing.objects.filter(pk=job.payload["mailing"], user__in=current_users()).exclude(user__email="")
    mailing: Any = wanted.first()
    if mailing is None:
        return
    with translation.override(mailing.lang):
        caller = Caller(mailing.user, lang="id" if mailing.lang == "id" else "en")
        report = build_report(caller, date.fromisoformat(job.payload["day"]), mailing.kind)
        text = render_to_string("report/mail.txt", {"report": report, "site": settings.SITE_URL})
        message = IllustratedMail(report.title, re.sub(r"\n{3,}", "\n\n", text), to=[mailing.user.email])
        message.attach_alternative(files.as_html(report, message.embed), "text/html")
        message.attach(files.name_of(report, "xlsx"), files.as_workbook(report))
    if not wanted.exists():  # disabled while the report was being built
        return
    try:
        message.send()
    except smtplib.SMTPRecipientsRefused:
        raise jobs.PermanentFailure(f"The mail server refused the address {mailing.user.email}.") from None
    audit.record(mailing.user, audit.Action.EXPORT, files.name_of(report, "xlsx"), mailed_to=mailing.user.email)
