"""Deliveries: signed, retried, shown, and never doubled."""

import hashlib
import hmac
import json
import smtplib

import pytest
from django.contrib.admin.models import LogEntry
from django.core.mail import EmailMessage
from django.utils import timezone

from chat.alerts import sending
from chat.alerts.models import Alert, Notice, Webhook
from core.encryption import decrypt
from core.models import AuditEntry
from tests.alerts.conftest import SECRET, produce, run, settle, submit, talk, watch
from tests.pages.conftest import client_of


def cross(user, send_to="mail"):
    watch(user, "Total oil yesterday", condition="above", limit=500, send_to=send_to)
    produce("TERN-1", 900)
    run("check_alerts", "check_alerts")


def when_due():
    Notice.objects.update(due_at=timezone.now())
    run("send_alerts")


def test_a_post_is_signed_and_holds_the_rows(wells, engineer, webhook, receiver, mailoutbox):
    cross(engineer, webhook.pk)
    when_due()
    when_due()
    [post] = receiver.posts
    signed = post.headers["Sumur-Timestamp"].encode() + b"." + post.body
    assert post.headers["Sumur-Signature"] == f"sha256={hmac.new(SECRET.encode(), signed, hashlib.sha256).hexdigest()}"
    sent = json.loads(post.body)
    assert (sent["event"], sent["limit"], sent["unit"], sent["rows"][0]["oil"]) == ("above", 500, "Sm3", 1000)
    assert sent["id"] == post.headers["Sumur-Delivery"] and not mailoutbox


@pytest.mark.parametrize(("status", "said"), [(500, "status 500"), (307, "a redirect")])
def test_a_failed_post_is_shown_and_retried_under_one_id(wells, administrator, webhook, receiver, status, said):
    cross(administrator, webhook.pk)
    receiver.status = status
    run("send_alerts", "send_alerts")
    assert said in client_of(administrator).get("/admin/chat/webhook/").text
    page = client_of(administrator).get("/alerts").text
    assert said in page and "The next attempt" in page and "token-4417" not in page
    assert [post.path for post in receiver.posts] == ["/hook/token-4417"]
    receiver.status = 200
    when_due()
    assert len(receiver.posts) == 2 and len({post.headers["Sumur-Delivery"] for post in receiver.posts}) == 1
    assert Notice.objects.get().state == "sent"


def test_after_its_last_attempt_a_mail_waits_for_its_owner(wells, engineer, mailoutbox, monkeypatch):
    def refuse(message):
        raise smtplib.SMTPServerDisconnected

    cross(engineer)
    with monkeypatch.context() as patch:
        patch.setattr(EmailMessage, "send", refuse)
        for _attempt in range(8):
            when_due()
    notice = Notice.objects.get()
    assert (notice.state, notice.attempts) == ("failed", 6)
    for _click in range(2):
        client_of(engineer).post(f"/alerts/notices/{notice.pk}/send")
        run("send_alerts")
    assert len(mailoutbox) == 1


def test_two_workers_send_one_mail(wells, engineer, mailoutbox):
    cross(engineer)
    for notice in [Notice.objects.get(), Notice.objects.get()]:
        sending.send(notice)
    assert len(mailoutbox) == 1


def test_what_a_dead_worker_may_have_sent_is_not_sent_again_unasked(wells, engineer, mailoutbox):
    cross(engineer)
    Notice.objects.update(state="sending", attempts=1)
    when_due()
    when_due()
    assert not mailoutbox and "may or may not have arrived" in client_of(engineer).get("/alerts").text


def test_a_waiting_message_is_withdrawn_when_its_owner_loses_the_right(wells, engineer, mailoutbox):
    cross(engineer)
    engineer.groups.clear()
    run("send_alerts")
    settle()
    assert [mail.subject for mail in mailoutbox] == ["This alert no longer works: Total oil yesterday"]


def test_a_withdrawn_message_is_written_afresh_if_the_right_remains(wells, engineer, buyer, mailoutbox):
    cross(engineer)
    engineer.groups.add(buyer.groups.get())
    run("send_alerts")
    settle()
    assert ["1,000 Sm³" in mail.body for mail in mailoutbox] == [True]


def test_only_the_groups_named_may_use_a_webhook(wells, engineer, data_clerk, webhook, receiver, mailoutbox):
    assert "Select a valid choice" in submit(data_clerk, talk(data_clerk, "Oil yesterday"), send_to=webhook.pk).text
    watch(engineer, "Total oil yesterday", condition="above", limit=500, send_to=webhook.pk)
    webhook.groups.clear()
    produce("TERN-1", 900)
    settle()
    assert not receiver.posts and "may no longer use it" in mailoutbox[0].body and Alert.objects.count() == 1


def test_an_administrator_sets_up_a_webhook_whose_address_is_never_shown(administrator, data_clerk, receiver):
    client, pages = client_of(administrator), "/admin/chat/webhook/"
    form = {"name": "Night shift", "new_url": receiver.url, "new_secret": SECRET, "is_active": "on"}
    assert client_of(data_clerk).post(f"{pages}add/", form).status_code == 403
    assert "starts with https://" in client.post(f"{pages}add/", form | {"new_url": "ftp://127.0.0.1/x"}).text
    assert client.post(f"{pages}add/", form).status_code == 302
    pk = Webhook.objects.get().pk
    assert client.post(f"{pages}{pk}/change/", form | {"name": "Days", "new_url": "", "new_secret": ""}).url == pages
    assert decrypt(Webhook.objects.get().secret) == SECRET
    tested = client.post(pages, {"action": "send_a_test", "_selected_action": pk}, follow=True).text
    assert "Days took the test" in tested and json.loads(receiver.posts[0].body)["event"] == "test"
    stored = [list(model.objects.values()) for model in (Webhook, AuditEntry, LogEntry)]
    everything = str([stored, tested, *(client.get(f"{pages}{pk}/{page}/").text for page in ("change", "history"))])
    assert "token-4417" not in everything and SECRET not in everything
