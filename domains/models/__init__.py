from domains.models.base import RECORDS, Named, Record
from domains.models.drilling import DrillingEvent, DrillingJob, Rig, RigAlias
from domains.models.hsse import ExposureHours, Incident, Location, LocationAlias
from domains.models.imports import Import, ImportProfile
from domains.models.journal import ChangeSet, Layer
from domains.models.links import Link, LinkBasis
from domains.models.maintenance import Asset, AssetAlias, WorkOrder
from domains.models.own import DefinitionChange, OwnColumn, OwnFormula, OwnRow, OwnTable
from domains.models.production import Deferment, Production, Target
from domains.models.purchasing import ExchangeRate, OrderLine, PurchaseOrder, Vendor, VendorAlias
from domains.models.sensors import Reading, Signal, SignalAlias
from domains.models.sources import Claim, Difference, Source
from domains.models.well_tests import WellTest
from domains.models.wells import Well, WellAlias
from domains.models.wording import GlossaryTerm, Meaning

__all__ = [
    "RECORDS",
    "Asset",
    "AssetAlias",
    "ChangeSet",
    "Claim",
    "Deferment",
    "DefinitionChange",
    "Difference",
    "DrillingEvent",
    "DrillingJob",
    "ExchangeRate",
    "ExposureHours",
    "GlossaryTerm",
    "Import",
    "ImportProfile",
    "Incident",
    "Layer",
    "Link",
    "LinkBasis",
    "Location",
    "LocationAlias",
    "Meaning",
    "Named",
    "OrderLine",
    "OwnColumn",
    "OwnFormula",
    "OwnRow",
    "OwnTable",
    "Production",
    "PurchaseOrder",
    "Reading",
    "Record",
    "Rig",
    "RigAlias",
    "Signal",
    "SignalAlias",
    "Source",
    "Target",
    "Vendor",
    "VendorAlias",
    "Well",
    "WellAlias",
    "WellTest",
    "WorkOrder",
]
