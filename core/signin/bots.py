"""A bot's users, who ask as the accounts that an administrator has linked them to."""

from core import audit, tokens
from core.audit import origins
from core.models import BotUser, User
from core.refusals import Forbidden
from core.signin import identities


def asker(bot: User, credential: str | None, channel: str, sender: str) -> User:
    """The sender's account, or the bot's for one who has none. A link that cannot be honoured is never passed over."""
    link = BotUser.objects.select_related("user").filter(bot=bot, channel=channel, sender=sender).first()
    if link is None:
        return bot
    if not tokens.acts_for_people(credential):
        raise Forbidden("user_id: it is linked to an account, and this credential may not act for people")
    audit.signed_with(f"{origins.current().credential} of {bot}, for {link}")
    if not identities.is_current(link.user):
        raise Forbidden("user_id: its account is disabled, or must sign in to Sumur again")
    return link.user
