"""Which date a register's rows are divided by, where no period says: "completed by month" goes by completion."""

from asking import site
from asking.grammar.frames import Frame
from core.caller import Caller
from domains.catalog import Role
from domains.query import Filter
from domains.query.spec import is_bucket

_DONE = {"delivered", "completed", "closed"}


def date_of_buckets(frame: Frame, caller: Caller) -> str | None:
    """None for the subject's usual date."""
    subject, entries = frame.about, frame.about.words["fields"]
    if subject.is_own or not any(map(is_bucket, (*frame.group_by, *frame.which))):
        return None
    flags = [condition.field for condition in frame.filters if condition.values == [True]]
    dates = [
        *(name for name in frame.shown if subject.by_name[name].is_time),
        *(entries.get(name, {}).get("dated") for name in (*flags, *frame.measures)),
        *(subject.name_of(Role.DONE_DATE) for condition in frame.filters if _is_done(frame, condition)),
    ]
    date = next((name for name in dates if name and site.is_recorded(subject, name, caller)), None)
    return None if date == subject.time else date


def _is_done(frame: Frame, condition: Filter) -> bool:
    field = frame.about.by_name[condition.field]
    if condition.op != "in" or condition.alternatives or not condition.values:
        return False
    if field.role == Role.STATUS and field.scale:
        return set(map(site.meanings(field.scale).of, map(str, condition.values))) <= _DONE
    return field.role in (Role.FINISHED, Role.DONE_ON_TIME) and condition.values == [True]
