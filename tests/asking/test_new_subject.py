"""A subject is one model and one declaration: nothing in the parser or the composer names it."""

from datetime import date
from pathlib import Path

import pytest
from django.db import connection, models
from django.test.utils import isolate_apps

from domains.catalog import SUBJECTS, Field, Kind, Subject, register
from domains.models import Well
from mcp_router.registry import tools
from tests.asking.grading import figures_in
from tests.asking.talking import converse, figure_of, table_of


@pytest.fixture
def flaring(transactional_db):
    with isolate_apps("domains"):  # so that no other test meets the model

        class Flaring(models.Model):
            well = models.ForeignKey(Well, models.DO_NOTHING, related_name="+", db_constraint=False)
            date = models.DateField()
            trigger = models.CharField(max_length=40)
            soot = models.FloatField()

            class Meta:
                app_label = "domains"

            def __str__(self):
                return f"{self.well} {self.date}"

    with connection.schema_editor() as editor:
        editor.create_model(Flaring)
    register(
        Subject(
            "flaring",
            Flaring,
            key=("date", "well_id"),
            time="date",
            words_file=Path(__file__).with_name("flaring.toml"),
            fields=(
                Field("date", Kind.DATE),
                Field("well_id", Kind.NAME, "well"),
                Field("trigger", Kind.CATEGORY),
                Field("soot", Kind.NUMBER, unit="kg"),
            ),
        )
    )
    yield Flaring
    SUBJECTS.set_declared({name: subject for name, subject in SUBJECTS.declared.items() if name != "flaring"})
    with connection.schema_editor() as editor:
        editor.delete_model(Flaring)


def test_a_new_subject_is_asked_about_in_both_languages(flaring, administrator, engineer):
    events = [("WELL_A12", 9, "Purge", 1000.5), ("WELL_A12", 10, "Blowdown", 200), ("WELL_B07", 10, "Purge", 30)]
    for name, month, trigger, soot in events:
        well, _ = Well.objects.get_or_create(name=name)
        flaring.objects.bulk_create([flaring(well=well, date=date(2025, month, 4), trigger=trigger, soot=soot)])
        well.save()  # which tells the parser of the new words

    assert figure_of(converse(administrator, "How many flaring events were there in October?")) == 2
    assert figure_of(converse(administrator, "Ada berapa kejadian flaring karena blowdown?")) == 1
    assert "1,200.5 kg" in converse(administrator, "total soot of A12")["answer"]
    assert "1.200,5 kg" in converse(administrator, "berapa total jelaga A12?")["answer"]
    assert 30 in figures_in(converse(administrator, "total soot of A12", "and for B07?"))
    by_trigger = table_of(converse(administrator, "total jelaga per pemicu"))["rows"]
    assert {row["trigger"]: row["soot"] for row in by_trigger} == {"Purge": 1030.5, "Blowdown": 200}
    assert "query_flaring" in tools()
    assert (
        converse(engineer, "How many flaring events are on file?")["outcome"] == "declined"
    )  # no group has been given the right
