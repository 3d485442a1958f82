from django.contrib.auth.models import Group
from django.db import models
from django.utils.translation import gettext_lazy as _


class GroupLimit(models.Model):
    """What a group's rights stop at. It holds names, not links, so that nothing which is deleted can widen it."""

    group = models.OneToOneField(Group, models.CASCADE, related_name="limit", verbose_name=_("group"))
    fields = models.JSONField(default=list)  # oil and gas fields; none means all
    unassigned = models.BooleanField(default=False)  # whether it also has the rows of no field
    former_fields = models.JSONField(default=list)  # those that had been merged or emptied when it was last set
    hidden = models.JSONField(default=list)  # columns, as `domains.limits.columns` writes them

    class Meta:
        db_table = "group_limits"
        verbose_name = _("group limit")
        verbose_name_plural = _("group limits")
        default_permissions = ()  # the right to change groups decides

    def __str__(self) -> str:
        return str(self.group)
