from django import template
from django.db.models import Q

from chat.alerts.models import Alert, Notice
from core.access import visible

register = template.Library()


@register.simple_tag(takes_context=True)
def alerts_in_trouble(context: template.Context) -> bool:
    """Whether one no longer works, or has news that could not be delivered."""
    undelivered = Notice.objects.filter(kind=Notice.Kind.CHANGE, failure__gt="").exclude(message={})
    troubled = Q(problem__gt="") | Q(pk__in=undelivered.values("alert"))
    return visible(context["request"].user, Alert).filter(troubled, is_paused=False).exists()
