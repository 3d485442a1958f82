"""A link from an answer to the same records in the admin."""

from contextlib import suppress
from datetime import datetime
from urllib.parse import parse_qs, urlsplit

from django.core import signing
from django.urls import NoReverseMatch, reverse
from pydantic import ValidationError

from core.caller import Caller
from core.models import User
from core.refusals import Refusal
from domains.phrases import say
from domains.query.spec import Query

_SALT = "sumur.rows"


def admin_url(query: Query, caller: Caller) -> str:
    meta = query.about.model._meta
    asked = query.model_dump(mode="json", exclude_defaults=True) | {"subject": query.subject}
    held = {"query": asked, "now": caller.now.isoformat()}
    with suppress(NoReverseMatch):  # a subject need not have an admin page
        page = reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist")
        return f"{page}?rows={signing.Signer(salt=_SALT).sign_object(held, compress=True)}"
    return ""


def query_linked(url: str, user: User) -> tuple[Query, Caller] | None:
    """None for no link, an outside tool's, or one signed with an earlier secret key."""
    with suppress(Refusal, KeyError):
        return query_behind(parse_qs(urlsplit(url).query)["rows"][0], user)
    return None


def query_behind(token: str, user: User) -> tuple[Query, Caller]:
    try:
        held = signing.Signer(salt=_SALT).unsign_object(token)
        query = Query.model_validate(held["query"])
    except (signing.BadSignature, ValidationError):
        raise Refusal(say("en", "bad_link")) from None
    return query, Caller(user, datetime.fromisoformat(held["now"]))
