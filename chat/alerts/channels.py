"""The two ways out: a mail, and a signed post to a webhook."""

import hashlib
import hmac
import html
import json
import smtplib
import time
from typing import Any

import httpx2
from django.core.mail import EmailMessage
from django.db.models import QuerySet

from chat.alerts.models import Alert, Webhook
from chat.alerts.phrases import say
from chat.report import mail
from core.access import visible
from core.encryption import Undecryptable, decrypt
from core.formats import Lang
from core.models import User
from core.version import VERSION

WEBHOOK_TIMEOUT_SECONDS = 10


class NotDelivered(Exception):
    """Its message is for the alert's owner, and so holds no address."""


def webhooks_for(user: User) -> QuerySet[Webhook]:
    return visible(user, Webhook).filter(is_active=True)


def obstacle_to_mail(user: User, lang: Lang) -> str:
    return say(lang, "no_mail_server") if not mail.is_set_up() else "" if user.email else say(lang, "no_address")


def obstacle_to(alert: Alert, lang: Lang) -> str:
    """Why nothing can go where this alert sends."""
    if alert.by_mail:
        return obstacle_to_mail(alert.user, lang)
    return "" if webhooks_for(alert.user).filter(pk__in=[alert.webhook_id]).exists() else say(lang, "no_webhook")


def send_mail(user: User, delivery_id: str, title: str, text: str, lang: Lang) -> None:
    headers = {"Message-ID": f"<{delivery_id}@sumur.invalid>", "Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(title, text, to=[user.email], headers=headers).send()
    except smtplib.SMTPRecipientsRefused:
        raise NotDelivered(say(lang, "address_refused")) from None
    except OSError as error:  # of which smtplib's errors are kinds
        raise NotDelivered(say(lang, "mail_failed", cause=type(error).__name__)) from None


def post(webhook: Webhook, delivery_id: str, payload: dict[str, Any], lang: Lang) -> None:
    try:
        url, secret = decrypt(webhook.url), decrypt(webhook.secret)
    except Undecryptable:
        raise NotDelivered(say(lang, "no_secret")) from None
    # Chat services show `text`, and would take <…> in it for a link or a mention.
    payload = payload | {"id": delivery_id, "text": html.escape(payload["text"], quote=False)}
    body, timestamp = json.dumps(payload).encode(), str(int(time.time()))
    signature = hmac.new(secret.encode(), f"{timestamp}.".encode() + body, hashlib.sha256).hexdigest()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"Sumur/{VERSION}",
        "Sumur-Delivery": delivery_id,
        "Sumur-Timestamp": timestamp,
        "Sumur-Signature": f"sha256={signature}",
    }
    try:
        with httpx2.stream(  # so that the reply's body, of whatever size, is never read
            "POST", url, content=body, headers=headers, timeout=WEBHOOK_TIMEOUT_SECONDS, follow_redirects=False
        ) as response:
            status = response.status_code
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:  # whose messages may quote the address
        raise NotDelivered(say(lang, "unreachable", cause=type(error).__name__)) from None
    if status >= 300:
        raise NotDelivered(say(lang, "redirect" if status < 400 else "status", status=status))
