from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from core.models import AuditEntry, Identity
from tests.signin.provider import Provider


@pytest.fixture(autouse=True)
def _without_earlier_failures(empty_cache):
    """Failed sign-ins are counted in the cache."""


@pytest.fixture(scope="session")
def running_provider():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        with Provider().running() as provider:
            yield provider


@pytest.fixture
def provider(running_provider, settings, db):
    for name, value in running_provider.settings.items():
        setattr(settings, name, value)
    running_provider.asked.clear()
    return running_provider


def sign_on(provider, subject, client=None, then="/", **claims):
    """Return the response to the browser's return from the provider."""
    client = client or Client()
    provider.knows(subject, **claims)
    return client.get(provider.approve(client.get("/signin/sso", {"next": then}).url, subject))


def account(subject):
    return Identity.objects.get(subject=subject).user


def groups_of(subject):
    return sorted(account(subject).groups.values_list("name", flat=True))


def is_signed_in(client):
    return client.get("/c").status_code == 200


def status_with(credential):
    return Client().get("/metrics", HTTP_X_API_KEY=credential).status_code


def last_seen(**ago):
    Identity.objects.update(confirmed_at=timezone.now() - timedelta(**ago))


def sign_ins():
    entries = AuditEntry.objects.filter(action="sign_in").order_by("pk")
    return [(entry.username, entry.target, entry.outcome, entry.detail.get("reason")) for entry in entries]
