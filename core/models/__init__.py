from core.models.accounts import ApiToken, User
from core.models.audit import AuditEntry
from core.models.jobs import Job
from core.models.limits import GroupLimit
from core.models.site import Generation, SiteSettings

__all__ = ["ApiToken", "AuditEntry", "Generation", "GroupLimit", "Job", "SiteSettings", "User"]
