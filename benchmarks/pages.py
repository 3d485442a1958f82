"""Whole pages, made in this process for an administrator."""

from functools import cache

from django.test import Client

from core.models import User


@cache
def _client() -> Client:
    user, _is_new = User.objects.get_or_create(username="administrator", is_staff=True, is_superuser=True)
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    return client


def open_page(path: str, must_hold: str) -> None:
    response = _client().get(path)
    text = response.content.decode()
    if response.status_code != 200 or must_hold not in text or "is incomplete" in text:
        raise RuntimeError(f"{path} came with status {response.status_code}, without {must_hold!r} or incomplete")
