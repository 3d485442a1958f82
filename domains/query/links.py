"""A link from an answer to the same records in the admin."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from django.core import signing
from django.db.models import Model, Q, QuerySet
from django.urls import NoReverseMatch, reverse

from core.caller import Caller
from core.models import User
from core.refusals import Refusal
from domains.catalog import subject_of
from domains.phrases import say
from domains.query.conditions import any_of
from domains.query.selection import Selection
from domains.query.spec import Query

_SALT = "sumur.rows"


def admin_url(query: Query, caller: Caller) -> str:
    meta = query.about.model._meta
    held = {"query": query.model_dump(mode="json", exclude_defaults=True), "now": caller.now.isoformat()}
    with suppress(NoReverseMatch):  # a subject need not have an admin page
        page = reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist")
        return f"{page}?rows={signing.Signer(salt=_SALT).sign_object(held, compress=True)}"
    return ""


def query_behind(token: str, user: User) -> tuple[Query, Caller]:
    try:
        held = signing.Signer(salt=_SALT).unsign_object(token)
    except signing.BadSignature:
        raise Refusal(say("en", "bad_link")) from None
    return Query.model_validate(held["query"]), Caller(user, datetime.fromisoformat(held["now"]))


def records_behind(token: str, user: User, model: type[Model]) -> QuerySet[Any]:
    """The records that an answer rested on, as far as this user may see them."""
    query, caller = query_behind(token, user)
    if subject_of(model) is not query.about:
        raise Refusal(say("en", "bad_link"))
    each = [Selection(query.but(period=period), caller).rows for period in (query.period, *query.compare_with)]
    return each[0] if len(each) == 1 else model._default_manager.filter(any_of(Q(pk__in=r.values("pk")) for r in each))
