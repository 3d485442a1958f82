"""Verified questions: proposing, approving and rerunning them. asking.verified matches them."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import BaseModel, ValidationError

from asking.chosen.answering import understanding_of
from asking.chosen.parameters import subjects_in
from asking.composing import compose
from asking.replies import Parsed
from asking.understanding import understand
from asking.verified.wordings import Wording
from chat.models import Turn, VerifiedQuestion
from core import generations
from core.caller import Caller
from core.models import User
from core.refusals import Refusal
from mcp_router.executor import execute

GENERATION = "verified questions"
MAX_APPROVED = 2000
MAX_WAITING = 100  # of one user's
State, Verdict = VerifiedQuestion.State, VerifiedQuestion.Verdict


class Answer(BaseModel):
    """What a verified question gave, to compare with what it gives later."""

    outcome: str
    understood: str
    text: str
    routes: list[Any]
    rows: str  # a digest, since the text tells only the first
    subjects: list[str]

    @property
    def is_an_answer(self) -> bool:
        return self.outcome in ("answered", "no_data")


def wording_of(row: VerifiedQuestion) -> Wording | None:
    """None if a later release can no longer read it."""
    with suppress(ValidationError):
        return Wording.model_validate(row.wording)
    return None


def _approved() -> list[Wording]:
    return list(filter(None, map(wording_of, VerifiedQuestion.objects.filter(state=State.APPROVED))))


approved = generations.Cached(GENERATION, _approved)


@receiver([post_save, post_delete], sender=VerifiedQuestion)
def _changed(**_details: Any) -> None:
    generations.bump(GENERATION)


@transaction.atomic
def propose(turn: Turn, question: str, wording: Wording, asker: Caller) -> VerifiedQuestion:
    """The same meaning for the same wording is proposed once."""
    User.objects.select_for_update().get(pk=asker.user.pk)  # two presses take turns
    key = hashlib.sha256(wording.key.encode()).hexdigest()
    dumped = wording.model_dump(mode="json", exclude_defaults=True)
    for row in VerifiedQuestion.objects.filter(key=key):
        if row.turn_id == turn.pk or (row.wording == dumped and row.state != State.REJECTED):
            return row
    if VerifiedQuestion.objects.filter(proposed_by=asker.user, state=State.PROPOSED).count() >= MAX_WAITING:
        raise Refusal(_("%(count)d of your proposals are waiting for staff already.") % {"count": MAX_WAITING})
    return VerifiedQuestion.objects.create(
        question=question,
        lang=asker.lang,
        wording=dumped,
        key=key,
        subjects=sorted(subject.name for subject in subjects_in(wording.chosen.routes)),
        turn=turn,
        asked_at=asker.now,
        proposed_by=asker.user,
    )


def as_proposed(row: VerifiedQuestion, user: User) -> Answer:
    """Its plan, run now with this user's rights."""
    caller, wording = _caller(row, user), wording_of(row)
    if not wording:
        raise Refusal(_("This proposal can no longer be read. Delete it, and propose it again."))
    return _answer(understanding_of(wording.chosen.routes, caller.lang, caller), caller)


def as_asked(row: VerifiedQuestion, user: User) -> Answer:
    """Its question, asked afresh at its own time, with this user's rights and no language model."""
    caller = _caller(row, user)
    return _answer(understand(row.question, caller, {}, caller.lang), caller)


def _caller(row: VerifiedQuestion, user: User) -> Caller:
    return Caller(user, row.asked_at, "id" if row.lang == "id" else "en")


def _answer(parsed: Parsed, caller: Caller) -> Answer:
    """No passage is quoted: whoever reads this later may not be allowed the document."""
    parsed.plan.routes = [route for route in parsed.plan.routes if route.kind != "rag"]
    if not (parsed.outcome or parsed.plan.routes):
        parsed.outcome, parsed.message = "declined", _("It would be looked for in the documents.")
    parsed.is_backed_by_documents, parsed.otherwise, parsed.notes = False, None, []
    sources = [] if parsed.outcome else execute(parsed.plan, caller)
    composed, tables = compose(parsed, sources, caller), [source.data or {} for source in sources]
    mixed = (name for table in tables for name in table.get("summary", {}).get("subjects", ()))
    return Answer(
        outcome=composed.outcome,
        understood=parsed.understood,
        text=composed.text,
        routes=[route.model_dump(mode="json", exclude_none=True) for route in parsed.plan.routes],
        rows=hashlib.sha256(json.dumps([table.get("rows") for table in tables], sort_keys=True).encode()).hexdigest(),
        subjects=sorted({*mixed, *(subject.name for subject in subjects_in(parsed.plan.routes))}),
    )


def approve(row: VerifiedQuestion, user: User) -> None:
    """It replaces any other meaning of its wording. For one in use, today's answer becomes the approved one."""
    answer = as_proposed(row, user)
    if not answer.is_an_answer:
        raise Refusal(_("It cannot be approved, since its plan gives no answer: %(why)s") % {"why": answer.text})
    with transaction.atomic():
        generations.bump(GENERATION)  # two approvals take turns
        in_use = VerifiedQuestion.objects.filter(state=State.APPROVED).exclude(pk=row.pk)
        in_use.filter(key=row.key).update(state=State.REJECTED, decided_by=user.pk, decided_at=timezone.now())
        if in_use.count() >= MAX_APPROVED:
            raise Refusal(_("A site may have %(count)d verified questions at most.") % {"count": MAX_APPROVED})
        row.approved_answer, row.subjects = answer.model_dump(), answer.subjects
        _decide(row, State.APPROVED, user)


def reject(row: VerifiedQuestion, user: User) -> None:
    _decide(row, State.REJECTED, user)


def _decide(row: VerifiedQuestion, state: str, user: User) -> None:
    row.state, row.decided_by_id, row.decided_at = state, user.pk, timezone.now()
    row.rerun_answer, row.rerun_at, row.verdict = None, None, ""
    row.save()


def rerun(rows: Iterable[VerifiedQuestion], user: User) -> list[VerifiedQuestion]:
    """Ask those that are in use again, and keep with each how its answer compares with the approved one."""
    done = [row for row in rows if row.state == State.APPROVED]
    for row in done:
        now = as_asked(row, user)
        row.rerun_answer, row.rerun_at = now.model_dump(), timezone.now()
        row.verdict = _compared(Answer.model_validate(row.approved_answer), now)
        VerifiedQuestion.objects.filter(pk=row.pk, decided_at=row.decided_at).update(
            rerun_answer=row.rerun_answer, rerun_at=row.rerun_at, verdict=row.verdict
        )
    return done


def _compared(then: Answer, now: Answer) -> VerifiedQuestion.Verdict:
    if not now.is_an_answer:
        return Verdict.UNANSWERED
    if now.routes != then.routes:
        return Verdict.OTHER_READING
    return Verdict.SAME if now.rows == then.rows else Verdict.OTHER_FIGURES
