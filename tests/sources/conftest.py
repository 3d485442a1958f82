from io import StringIO

import pytest
from django.core.management import call_command

from core.access import operator
from domains.journal.recording import Recording
from domains.models import ChangeSet, Import, Production
from domains.units import find_unit
from importing.undo import undo
from tests.admin.conftest import staff
from tests.conftest import make_user
from tests.importing.conftest import file_of, load, refused

__all__ = ["file_of", "load", "refused", "staff"]


def oil(*figures, unit="bbl", well="K-1"):
    """A file with these figures for the days from 1 May 2025. None leaves a day out."""
    days = (f"2025-05-{day:02},{well},{figure}" for day, figure in enumerate(figures, 1) if figure is not None)
    return "\n".join([f"date,well,oil ({unit})", *days])


def held():
    rows = Production.objects.order_by("well__name", "date").values_list("oil_sm3", flat=True)
    return [value and round(value / find_unit("bbl").factor, 3) for value in rows]


def take_back(report):
    undo(Import.objects.get(pk=report.import_id), operator())


def by_hand(row, **values):
    recording = Recording(operator(), ChangeSet.Action.EDIT, type(row), row)
    with recording.watching(type(row).objects.filter(pk=row.pk).all):
        for name, value in values.items():
            setattr(row, name, value)
        row.save()
    return recording.change


def limited_user(name, *limits):
    call_command("limit_group", name, "--like", "Data staff", *limits, stdout=StringIO())
    return make_user(name, name, is_staff=True)


@pytest.fixture
def disputed(load):
    """The two sources differ on K-1's second and third day, and only the default one has its fourth."""
    load("wells", "well_id,field\nK-1,Camar\nK-2,Merak\n")
    days = "".join(f"2025-05-0{day},K-1,{100 * day},{day},24\n" for day in range(1, 5))
    load("production", f"date,well,oil (bbl),gas (MMSCF),hours_on\n{days}2025-05-01,K-2,50,1,24\n")
    return load("production", oil(100, 190, 280) + "\n2025-05-01,K-2,50", source="Finance")
