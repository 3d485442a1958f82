"""Times of day, and stretches between two of them."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from asking.tagging.dates import DAY, Clock, Point, When
from asking.tagging.periods.symbols import Symbols
from asking.tagging.tags import Sense

TIME = r"(?:clock |hour )?(?:\d{1,2}[:.]\d\d(?::\d\d)?(?: [ap]m)?|\d{1,2} [ap]m)|(?:clock|hour) \d{1,2}(?: P\d+-\d+)?"
_BARE_TIME = rf"(?:{TIME}|\d{{1,2}}(?: P\d+-\d+)?)"


def clocks(symbols: Symbols, today: date, at: int) -> Iterator[tuple[int, Sense]]:
    ranged = "|".join(
        [
            rf"(?:from )?({TIME})(?: Z\d)? <TO> ({_BARE_TIME})",
            rf"between ({TIME}) (?:and|<TO>) ({_BARE_TIME})",
            r"(?:from )?(\d\d?) <TO> (\d\d? [ap]m)",
        ]
    )
    if found := symbols.match(ranged, at):
        start, end = (clock_of(text) for text in found.groups() if text)
        if start and end:
            yield found.end(), Sense("clock", Clock(start.start, end.end))
    if (found := symbols.match(rf"(since |after |before )?({TIME})", at)) and (clock := clock_of(found[2])):
        mode = (found[1] or "").strip()
        is_decimal = re.fullmatch(r"\d+\.\d\d", found[2])
        open_ended = Clock(timedelta(), clock.start) if mode == "before" else Clock(clock.start, DAY)
        if not is_decimal:
            yield found.end(), Sense("clock", open_ended if mode else clock)
    if found := symbols.match(r"(this |tadi )?P(\d+)-(\d+)( this| tadi)?", at):
        part = Clock(timedelta(hours=int(found[2])), timedelta(hours=int(found[3])), is_vague=True)
        of_today = When(Point(fixed=(today,) * 2, clock=part))
        yield found.end(), Sense("period", of_today) if found[1] or found[4] else Sense("clock", part)


def clock_of(text: str) -> Clock | None:
    hour, minute, second = (*map(int, re.findall(r"(?<![P\d-])\d+", text.split(" P")[0])), 0, 0)[:3]
    after_noon = text.endswith("pm") or bool(re.search(r"P1[158]", text) and hour < 11)
    hour = hour % 12 + 12 if after_noon else hour % 12 if text.endswith("am") else hour
    if hour > 24 or minute > 59 or second > 59:
        return None
    start = timedelta(hours=hour, minutes=minute, seconds=second)
    return Clock(start, min(DAY, start + timedelta(seconds=1 if text.count(":") == 2 else 60)))
