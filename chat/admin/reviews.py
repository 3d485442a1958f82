"""The review list: questions that went badly, and the ways to teach Sumur what it lacked."""

import json
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from asking.understanding import understand
from chat import pipeline
from chat.access import reply_for
from chat.models import Review, ReviewManager, Turn
from core.access import can, visible
from core.admin.base import GatedAdmin
from core.admin.navigation import Menu, Section
from core.caller import Caller
from core.refusals import Refusal
from domains.models import (
    AssetAlias,
    GlossaryTerm,
    LocationAlias,
    Meaning,
    RigAlias,
    SignalAlias,
    VendorAlias,
    WellAlias,
)

OUTCOMES = {
    "answered": _("answered"),
    "no_data": _("no data"),
    "clarify": _("needed clarifying"),
    "declined": _("declined"),
}
COLOURS = {"bad": "danger", "good": "success", "declined": "warning", "clarify": "info"}
LESSONS = [
    (_("Another name for a well"), WellAlias),
    (_("Another name for a vendor"), VendorAlias),
    (_("Another name for a location"), LocationAlias),
    (_("Another name for a tag"), SignalAlias),
    (capfirst(AssetAlias._meta.verbose_name), AssetAlias),
    (capfirst(RigAlias._meta.verbose_name), RigAlias),
    (_("A glossary term"), GlossaryTerm),
    (_("A status's meaning"), Meaning),
]


def open_reviews(request: HttpRequest) -> int:
    return (visible(request.user, Review) & Review.objects.waiting()).count()


class ProgressFilter(admin.SimpleListFilter):
    title = _("progress")
    parameter_name = "progress"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("reviewed", _("Reviewed")), ("all", _("All"))]

    def choices(self, changelist: Any) -> Any:
        default, *others = super().choices(changelist)
        return [{**default, "display": _("Waiting")}, *others]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if self.value() is None:
            return queryset.filter(ReviewManager.NEEDS_ATTENTION, reviewed_at=None)
        return queryset.exclude(reviewed_at=None) if self.value() == "reviewed" else queryset


class OutcomeFilter(admin.SimpleListFilter):
    title = _("outcome")
    parameter_name = "outcome"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(OUTCOMES.items())

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(outcome=self.value()) if self.value() else queryset


@admin.register(Review)
class ReviewAdmin(GatedAdmin):
    menu = Menu(Section.WORDS, "rate_review", 10, badge="chat.admin.reviews.open_reviews")
    list_display = ["short_question", "reason", "short_comment", "asked_by", "asked_at"]
    list_filter = [ProgressFilter, OutcomeFilter, "rating"]
    search_fields = ["question", "comment"]
    change_list_template = "admin/chat/review_list.html"
    actions = ["mark_reviewed"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).select_related("conversation__user").defer("reply", "memory", "thread")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @display(description=_("question"))
    def short_question(self, review: Review) -> str:
        return Truncator(review.question).chars(120)

    @display(description=_("comment"))
    def short_comment(self, review: Review) -> str:
        return Truncator(review.comment).chars(120)

    @display(description=_("why"), label=dict.fromkeys(OUTCOMES, "") | COLOURS)
    def reason(self, review: Review) -> tuple[str, Any]:
        if review.rating:
            return review.rating, review.get_rating_display()
        return review.outcome, OUTCOMES[review.outcome]

    @display(description=_("asked by"), ordering="conversation__user__username")
    def asked_by(self, review: Review) -> str:
        return str(review.conversation.user or "manage.py")

    @admin.action(permissions=["change"], description=_("Mark as reviewed"))
    def mark_reviewed(self, request: HttpRequest, queryset: QuerySet) -> None:
        ids = list(queryset.values_list("pk", flat=True))
        count = Turn.objects.filter(pk__in=ids).update(reviewed_at=timezone.now())
        self.message_user(request, _("Marked as reviewed: %(count)d.") % {"count": count}, messages.SUCCESS)

    def change_view(self, request: Any, object_id: str, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        review = get_object_or_404(visible(request.user, Review), pk=object_id if object_id.isdecimal() else None)
        if "reviewed" in request.POST:
            if not self.has_change_permission(request):
                raise PermissionDenied
            self.mark_reviewed(request, Review.objects.filter(pk=review.pk))
            return redirect("admin:chat_review_changelist")
        now = self._asked_again(request, review) if "again" in request.POST else None
        context = {
            **self.admin_site.each_context(request),
            "opts": self.opts,
            "title": Truncator(review.question).chars(60),
            "review": review,
            "asked_by": self.asked_by(review),
            "reason": self.reason(review)[1],
            "then": _described(review.reply, reply_for(request.user, review)),
            "now": now,
            "explanation": now["reply"]["explanation"] if now else self._explained(request, review),
            "before": _asked_before(review),
            "lessons": [
                (label, reverse(f"admin:domains_{model._meta.model_name}_add"))
                for label, model in LESSONS
                if can(request.user, "add", model)
            ],
            "may_change": self.has_change_permission(request),
        }
        return TemplateResponse(request, "admin/chat/review.html", context)

    def _explained(self, request: Any, review: Review) -> list[str]:
        """As it is read now, with the reviewer's own rights and no language model."""
        caller = Caller(request.user, review.asked_at)
        asked = pipeline.asked_in(review, caller)
        return understand(asked.question, caller, asked.memory, day=asked.day).explain()

    def _asked_again(self, request: Any, review: Review) -> dict[str, Any] | None:
        """With the reviewer's own rights, at the question's time and after what came before it."""
        try:
            pipeline.admit(review.question, request.user)
            caller = Caller(request.user, review.asked_at)
            reply = pipeline.reply_to(pipeline.asked_in(review, caller), caller, explain=True)
        except Refusal as refusal:
            self.message_user(request, str(refusal), messages.ERROR)
            return None
        return _described(reply, reply)


def _asked_before(review: Review) -> list[str]:
    """A question that was asked again, or corrected, follows on from its own thread."""
    if review.thread:
        return [step["question"] for step in review.thread[:-1]]
    return list(review.conversation.turns.filter(number=review.number - 1).values_list("question", flat=True))


def _described(reply: Any, seen: dict[str, Any] | None) -> dict[str, Any]:
    """`seen` is the reply as the reviewer may see it, if they may."""
    return {
        "reply": seen or reply,
        "outcome": OUTCOMES[reply["outcome"]],
        "plan": json.dumps(reply["plan"], indent=2, ensure_ascii=False),
        "is_readable": seen is not None,
    }
