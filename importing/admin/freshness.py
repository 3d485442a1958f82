"""The home page's box of feeds that are not keeping the data current."""

from typing import Any

from django.utils import timezone

from core.access import visible
from core.admin.panels import HOME_PANELS
from domains.admin.columns import caller_of
from importing.freshness import state_of
from importing.freshness.caveats import caveat_of, may_know_of
from importing.models import Feed


@HOME_PANELS.register("admin/imports/troubled_feeds.html", position=15)
def troubled_feeds(request: Any) -> dict[str, Any] | None:
    """Whoever reads a kind is told of its feeds. Only those who may see a feed get the cause, and the way to it."""
    caller = caller_of(request)
    theirs = set(visible(request.user, Feed).values_list("pk", flat=True))
    rows = []
    for feed in Feed.objects.defer("position"):
        state, since = state_of(feed, timezone.now())
        if state.is_trouble and (feed.pk in theirs or may_know_of(feed, request.user)):
            text = caveat_of(feed, state, since, caller)
            rows.append({"state": state.label, "text": text, "feed": feed if feed.pk in theirs else None})
    return {"rows": rows} if rows else None
