"""A question about a hidden column is refused. Planned without it, it would get the answer to another question."""

from collections import defaultdict

from asking.replies import Parsed, Replies
from asking.tagging import Tagged
from asking.tagging.tags import Tag
from core.limits import limits_of
from core.models import User
from domains.catalog import SUBJECTS
from domains.limits import hidden_names, hidden_refusal
from mcp_router.plans import DOCUMENTS


def unless_hidden(parsed: Parsed, replies: Replies) -> Parsed:
    is_for_documents = parsed.subjects == [DOCUMENTS] and not parsed.otherwise and not parsed.demands.names_the_period
    if is_for_documents or not (tag := _hidden_tag(parsed, replies.tagged, replies.caller.user)):
        return parsed
    refusal = hidden_refusal(SUBJECTS[tag.sense.subject], tag.sense.field, replies.lang)
    refused = replies.plain("declined", str(refusal))
    refused.is_forbidden = True
    return refused


def _hidden_tag(parsed: Parsed, tagged: Tagged, user: User) -> Tag | None:
    """Words that can only mean a hidden column of the records asked about."""
    if not limits_of(user):
        return None
    hidden = [
        tag
        for tag in tagged.tags
        if tag.sense.subject and tag.sense.field in hidden_names(user, SUBJECTS[tag.sense.subject])
    ]
    subjects = _subjects(parsed, tagged) if hidden else set()
    others = [tag for tag in tagged.tags if tag not in hidden and tag.sense.subject in ("", *subjects)]
    asked = (tag for tag in hidden if tag.sense.subject in subjects)
    return next((tag for tag in asked if not any(_outranks(other, tag) for other in others)), None)


def _outranks(other: Tag, tag: Tag) -> bool:
    """The "water" of "water injection" is not water, nor is a word that names another column as plainly."""
    if (other.start, other.end) != (tag.start, tag.end):
        return other.start <= tag.start and tag.end <= other.end
    is_a_column = bool(other.sense.field) and other.sense.subject == tag.sense.subject
    return (is_a_column or other.sense.kind == "hint") and other.sense.weight >= tag.sense.weight


def _subjects(parsed: Parsed, tagged: Tagged) -> set[str]:
    """Those of the plan. Without one, those that the words point at most."""
    if planned := set(parsed.subjects) - {DOCUMENTS}:
        return planned
    weights: dict[str, float] = defaultdict(float)
    for subject, _start, weight in {(t.sense.subject, t.start, t.sense.weight) for t in tagged.tags if t.sense.subject}:
        weights[subject] += weight
    return {subject for subject, weight in weights.items() if weight == max(weights.values())}
