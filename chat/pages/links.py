"""Links to Explore. One holds its whole plan, which runs with the rights of whoever opens it."""

from django.core import signing
from django.urls import reverse
from django.utils.translation import gettext as _
from pydantic import ValidationError

from asking.chosen.plans import Chosen
from core.refusals import Refusal

_SALT = "sumur.pages.explore"


def token_for(chosen: Chosen) -> str:
    return signing.Signer(salt=_SALT).sign_object(chosen.model_dump(mode="json", exclude_defaults=True), compress=True)


def explore_url(chosen: Chosen) -> str:
    return f"{reverse('chat:explore')}?plan={token_for(chosen)}"


def chosen_in(token: str) -> Chosen:
    try:
        return Chosen.model_validate(signing.Signer(salt=_SALT).unsign_object(token))
    except (signing.BadSignature, ValidationError):
        raise damaged_link() from None


def damaged_link() -> Refusal:
    return Refusal(_("This link is damaged. Ask the question again for a new one."))
