from core.models.accounts import ApiToken, User
from core.models.audit import AuditEntry
from core.models.jobs import Job
from core.models.limits import GroupLimit
from core.models.signin import BotUser, GroupMapping, Identity, SecondFactor, SignInRules
from core.models.site import Generation, SiteSettings

__all__ = [
    "ApiToken",
    "AuditEntry",
    "BotUser",
    "Generation",
    "GroupLimit",
    "GroupMapping",
    "Identity",
    "Job",
    "SecondFactor",
    "SignInRules",
    "SiteSettings",
    "User",
]
