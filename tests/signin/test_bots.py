from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client

from chat.models import Conversation
from core.models import ApiToken, AuditEntry, BotUser, Identity, User
from core.tokens import issue_jwt, issue_token
from domains.models import Incident
from tests.admin.pages import url
from tests.pages.conftest import at, client_of
from tests.signin.conftest import last_seen

QUESTION = "how many incidents in March 2025"


@pytest.fixture
def token(administrator, safety_officer):
    """Of a bot with no rights of its own, whose WhatsApp user 7 is the safety officer."""
    Incident.objects.create(incident_id="INC-1", event_time=at(20, 8), category="Spill")
    call_command("create_token", "bot", "--create-user", "--acts-for-people", stdout=(printed := StringIO()))
    link = {"bot": User.objects.get(username="bot").pk, "channel": "whatsapp", "sender": "7", "user": safety_officer.pk}
    assert client_of(administrator).post(url(BotUser, "add"), link).status_code == 302
    return printed.getvalue().strip()


def send(token, sender="7", channel="whatsapp"):
    message = {"text": QUESTION, "user_id": sender, "channel": channel}
    return Client().post("/orchestrate", message, "application/json", HTTP_X_API_KEY=token)


def test_a_linked_user_has_the_accounts_rights_and_any_other_the_bots(token, engineer):
    assert send(token).json()["outcome"] == "answered"
    entry = AuditEntry.objects.get(action="question")
    assert (entry.username, Conversation.objects.get().user.username) == ("safety", "safety")
    assert entry.credential.endswith("of bot, for 7 (whatsapp)")

    other_bot = issue_token(engineer, acts_for_people=True)[1]
    for sent in ({"token": token, "sender": "8"}, {"token": token, "channel": "telegram"}, {"token": other_bot}):
        send(**sent)
    assert list(Conversation.objects.order_by("pk").values_list("user__username", flat=True)[1:]) == [
        "bot",
        "bot",
        "engineer",
    ]


def test_the_envelope_asks_as_the_linked_account_too(token):
    session = {"session_id": "a", "user_id": "7"}
    envelope = {"context": {"channel": "whatsapp"}, "session": session, "request": {"text": QUESTION}}
    answered = Client().post("/canonical/message", envelope, "application/json", HTTP_X_API_KEY=token).json()
    assert answered["response"]["metadata"]["outcome"] == "answered"


def test_no_other_credential_of_the_bot_acts_for_people(token):
    bot = User.objects.get(username="bot")
    assert [send(other).status_code for other in (issue_token(bot)[1], issue_jwt(bot)[0])] == [403, 403]


def test_a_lapsed_or_disabled_account_is_refused(token, provider, safety_officer):
    Identity.objects.create(issuer=provider.url, subject="s-1", user=safety_officer)
    last_seen(days=31)
    assert send(token).status_code == 403
    last_seen(days=1)
    assert send(token).status_code == 200
    User.objects.filter(pk=safety_officer.pk).update(is_active=False)
    assert send(token).status_code == 403


def test_only_an_administrator_lets_a_token_act_for_people(administrator, engineer):
    engineer.user_permissions.set(engineer.user_permissions.model.objects.filter(codename__endswith="apitoken"))
    for user in (engineer, administrator):
        client_of(user).post(url(ApiToken, "add"), {"user": user.pk, "acts_for_people": "on"})
    assert dict(ApiToken.objects.values_list("user__username", "acts_for_people")) == {
        "engineer": False,
        "administrator": True,
    }
    assert client_of(engineer).get(url(BotUser, "add")).status_code == 403
