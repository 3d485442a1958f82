from dataclasses import dataclass, field
from datetime import date, datetime

from django.utils import timezone

from core.formats import Lang
from core.models import User


@dataclass(frozen=True)
class Caller:
    """Who asks, when, and in which language."""

    user: User
    now: datetime = field(default_factory=timezone.now)
    lang: Lang = "en"
    wants_all_rows: bool = False  # of an indicator, for a download or an alert; an answer holds only the first

    @property
    def today(self) -> date:
        return timezone.localdate(self.now)
