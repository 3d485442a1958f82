"""Verified questions: what users propose that a wording means, and what became of those in use."""

import json
from collections import Counter
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from asking.verified.wordings import Wording
from chat import verified
from chat.models import VerifiedQuestion, may_read_all
from chat.pages.links import explore_url
from chat.pages.requests import page_lang
from core.access import visible
from core.admin.base import GatedAdmin
from core.admin.navigation import Menu, Section
from core.refusals import Refusal
from domains.query.describe import period_text

State, Verdict = VerifiedQuestion.State, VerifiedQuestion.Verdict
COLOURS = {
    State.PROPOSED: "info",
    State.APPROVED: "success",
    State.REJECTED: "",
    Verdict.SAME: "success",
    Verdict.OTHER_FIGURES: "warning",
    Verdict.OTHER_READING: "danger",
    Verdict.UNANSWERED: "danger",
}


def waiting(request: Any) -> int:
    return visible(request.user, VerifiedQuestion).filter(state=State.PROPOSED).count()


@admin.register(VerifiedQuestion)
class VerifiedQuestionAdmin(GatedAdmin):
    menu = Menu(Section.WORDS, "verified", 11, badge="chat.admin.verified.waiting")
    list_display = ["pattern", "shown_state", "shown_verdict", "rerun_at", "proposed_by", "asked_at"]
    list_filter = ["state", "verdict"]
    list_select_related = ["proposed_by"]
    search_fields = ["question"]
    change_list_template = "admin/chat/verified_list.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @display(description=_("wording"), ordering="question")
    def pattern(self, row: VerifiedQuestion) -> str:
        wording = verified.wording_of(row)
        return Truncator(wording.pattern(page_lang()) if wording else row.question).chars(120)

    @display(description=_("state"), label=COLOURS, ordering="state")
    def shown_state(self, row: VerifiedQuestion) -> tuple[str, Any]:
        return row.state, row.get_state_display()

    @display(description=_("last rerun"), label=COLOURS, ordering="verdict")
    def shown_verdict(self, row: VerifiedQuestion) -> tuple[str, Any] | None:
        return (row.verdict, row.get_verdict_display()) if row.verdict else None

    def changelist_view(self, request: Any, extra_context: Any = None) -> Any:
        if "rerun" not in request.POST:
            return super().changelist_view(request, {"may_change": self.has_change_permission(request)})
        if not self.has_change_permission(request):
            raise PermissionDenied
        self._rerun(request, self.get_queryset(request))
        return redirect("admin:chat_verifiedquestion_changelist")

    def _rerun(self, request: Any, rows: QuerySet) -> None:
        counts = Counter(row.get_verdict_display() for row in verified.rerun(rows, request.user))
        told = "; ".join(f"{verdict} ({count})" for verdict, count in counts.items())
        level = messages.WARNING if counts.keys() - {Verdict.SAME.label} else messages.SUCCESS
        self.message_user(
            request, _("Asked again: %(counts)s.") % {"counts": told} if told else _("None is in use."), level
        )

    def change_view(self, request: Any, object_id: str, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        row = get_object_or_404(self.get_queryset(request), pk=object_id if object_id.isdecimal() else None)
        if request.method == "POST":
            self._decide(request, row)
            return redirect("admin:chat_verifiedquestion_change", row.pk)
        wording = verified.wording_of(row)
        context = {
            **self.admin_site.each_context(request),
            "opts": self.opts,
            "title": Truncator(row.question).chars(60),
            "row": row,
            "opened": _mark(row),
            "answers": self._answers(request, row) if wording else [],
            "rivals": self.get_queryset(request).filter(key=row.key, state=State.APPROVED).exclude(pk=row.pk),
            "may_change": self.has_change_permission(request),
            "may_delete": self.has_delete_permission(request),
        }
        return TemplateResponse(request, "admin/chat/verified.html", context | (_described(wording) if wording else {}))

    def _decide(self, request: Any, row: VerifiedQuestion) -> None:
        if not self.has_change_permission(request):
            raise PermissionDenied
        try:
            if request.POST.get("opened") != _mark(row):
                raise Refusal(_("Nothing was done: someone decided on this after you opened the page."))
            if "rerun" in request.POST:
                return self._rerun(request, self.get_queryset(request).filter(pk=row.pk))
            (verified.approve if "approve" in request.POST else verified.reject)(row, request.user)
        except Refusal as refusal:
            self.message_user(request, str(refusal), messages.ERROR)
        else:
            self.log_change(request, row, row.get_state_display())
            told = (
                _("Approved. It applies at once, for everyone.")
                if row.state == State.APPROVED
                else _("It is not in use.")
            )
            self.message_user(request, told, messages.SUCCESS)

    def _answers(self, request: Any, row: VerifiedQuestion) -> list[tuple[Any, dict[str, Any] | None]]:
        """Each under its heading. A rerun may have read other subjects, which this user may not."""
        if row.state != State.APPROVED:
            return [
                (_("The proposed answer"), verified.as_proposed(row, request.user).model_dump()),
                (_("The answer without it"), verified.as_asked(row, request.user).model_dump()),
            ]
        answers = [(_("The approved answer"), row.approved_answer)]
        if now := row.rerun_answer:
            is_open = may_read_all(request.user, now["subjects"])
            answers.append((_("The answer at the last rerun"), now if is_open else None))
        return answers


def _mark(row: VerifiedQuestion) -> str:
    return row.decided_at.isoformat() if row.decided_at else ""


def _described(wording: Wording) -> dict[str, Any]:
    lang, chosen = page_lang(), wording.chosen
    return {
        "pattern": wording.pattern(lang),
        "slots": [(slot.kind(lang), slot.typed) for slot in wording.slots],
        "relative": list(chosen.worded),
        "fixed": list(dict.fromkeys(period_text(period, lang) for period in wording.fixed_periods)),
        "plan": json.dumps(
            [route.model_dump(exclude_defaults=True) for route in chosen.routes], indent=2, ensure_ascii=False
        ),
        "explore_url": explore_url(chosen),
    }
