"""Which records each of the standard groups may read and edit."""

from django.apps import apps

from core import groups
from core.models import Job, SiteSettings
from domains import models


def grant_records() -> None:
    # These have no rights of their own, or may name what the group does not see.
    definitions = (models.OwnTable, models.OwnColumn, models.OwnFormula, models.DefinitionChange)
    apart = (models.ChangeSet, models.Layer, models.Claim, models.Difference, models.OwnRow, *definitions)
    everything = [model for model in apps.get_app_config("domains").get_models() if model not in apart]
    groups.grant(groups.ENGINEERS, groups.READ, *everything)
    groups.grant(groups.DATA_STAFF, groups.EDIT, *everything, models.OwnTable, models.OwnColumn, Job, SiteSettings)
    purchasing = (models.PurchaseOrder, models.OrderLine, models.ExchangeRate, models.Vendor, models.VendorAlias)
    groups.grant(groups.PROCUREMENT, groups.EDIT, *purchasing, models.WorkOrder, models.Asset, models.AssetAlias)
    safety = (models.Incident, models.ExposureHours, models.Location, models.LocationAlias)
    groups.grant(groups.HSSE, groups.EDIT, *safety)
    groups.grant(groups.HSSE, groups.READ, models.ExchangeRate)
