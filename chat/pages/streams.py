"""Each turn has a channel of django-eventstream, stored from its first event, so that any tab can replay it."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone
from django_eventstream import send_event
from django_eventstream.channelmanager import DefaultChannelManager
from django_eventstream.models import Event, EventCounter

from chat.models import Turn
from core import jobs
from core.access import visible
from core.models import Job, User

KEPT = timedelta(days=2)
_PREFIX = "turn-"


def channel_of(turn_id: int) -> str:
    return f"{_PREFIX}{turn_id}"


def publish(turn: Turn, name: str, text: str) -> None:
    send_event(channel_of(turn.pk), name, text)


def forget(turn_ids: Iterable[int]) -> None:
    channels = list(map(channel_of, turn_ids))
    Event.objects.filter(channel__in=channels).delete()
    EventCounter.objects.filter(name__in=channels).delete()


@jobs.handler("forget_streams", every=KEPT)
def forget_old(job: Job) -> None:
    """The library drops old events, but never the counter that each channel leaves."""
    EventCounter.objects.filter(updated__lt=timezone.now() - KEPT).delete()


class Channels(DefaultChannelManager):
    def can_read_channel(self, user: User | None, channel: str) -> bool:
        turn_id = channel.removeprefix(_PREFIX)
        return user is not None and turn_id.isdecimal() and visible(user, Turn).filter(pk=turn_id).exists()
