"""A change of definitions loses nothing for good, and imports from before and after it are still undone."""

from datetime import UTC, date, datetime

import pytest

from core.access import operator
from core.refusals import Refusal
from domains.catalog import SUBJECTS
from domains.journal import undoing
from domains.journal.recording import Recording
from domains.merging import merge
from domains.models import ChangeSet, OwnColumn, Well
from importing.redefining import changing
from importing.redefining.edits import Reading, edit
from importing.redefining.planning import Plan
from tests.own.changes import alter, define, definition, make, undo_change, undo_import, values
from tests.own.tables import HAULS, column, load, make_table, result

pytestmark = pytest.mark.django_db

SIZES = 'code,size,seen\nA,"1.234,5",01/02/2025\nB,about 7,03/02/2025\nC,,soon\n'


@pytest.fixture
def hauls(tmp_path):
    return make_table(tmp_path)


@pytest.fixture
def sizes(tmp_path):
    columns = [column("code", "id", is_key=True), column("size", "category"), column("seen", "category")]
    return make_table(tmp_path, "sizes", SIZES, columns)


def losses(subject, name, reading=None, **wanted):
    return [loss[1:] for loss in Plan(subject, [edit(definition(subject, name), reading, **wanted)]).effects.losses]


def rekey(*key, time):
    columns = OwnColumn.objects.filter(state="in_use")
    return make("hauls", [edit(each, is_key=each.name in key, is_time=each.name == time) for each in columns])


def test_an_undo_brings_back_what_was_lost_and_keeps_later_values(sizes, tmp_path):
    assert losses("sizes", "size", type="number") == [("about 7", "", "It is not a number.")]
    with pytest.raises(Refusal, match="would be lost"):
        changing.change("sizes", [edit(definition("sizes", "size"), type="number")], operator())
    alter("sizes", "size", type="number", unit="ft")
    assert result("sizes", measures=[{"name": "size"}]) == [{"size": 1234.5}]

    load(tmp_path, "sizes", "code,size\nC,12\nD,3\n")
    undo_change()
    assert values("sizes", "size") == ["1.234,5", "about 7", "12", "3"]
    undo_import()
    assert values("sizes", "size") == ["1.234,5", "about 7", ""]
    undo_change()  # the undo itself
    assert result("sizes", measures=[{"name": "size"}]) == [{"size": 1234.5}]
    assert OwnColumn.objects.filter(state="former").count() == 1


def test_imports_from_before_a_retyping_are_undone_after_it(sizes, tmp_path):
    load(tmp_path, "sizes", 'code,size\nA,"8,5"\nB,\nD,2\n')
    alter("sizes", "size", type="number")
    assert values("sizes", "size") == [8.5, None, None, 2]
    undo_import()
    assert values("sizes", "size") == [1234.5, None, None]
    undo_change()
    assert values("sizes", "size") == ["1.234,5", "about 7", ""]
    undo_import()
    assert values("sizes", "code") == []


def test_dates_that_read_two_ways_are_never_guessed(sizes):
    assert [why for *_, why in losses("sizes", "seen", type="date")].count("It can be read in two ways.") == 2
    alter("sizes", "seen", Reading(day_first=False), type="date")
    assert values("sizes", "seen") == [date(2025, 1, 2), date(2025, 3, 2), None]


def test_a_unit_is_corrected_or_converted(hauls):
    for converts, total in ((False, 300.5), (True, 300.5 / 6.2898)):
        alter("hauls", "load", Reading(converts=converts), unit="Sm3")
        assert result("hauls", measures=[{"name": "load"}]) == [{"load": pytest.approx(total)}]
        undo_change()
        assert result("hauls", measures=[{"name": "load"}]) == [{"load": 300.5}]
    with pytest.raises(Refusal, match="USD cannot be converted to IDR"):
        alter("hauls", "charge", Reading(converts=True), unit="IDR")


def test_a_link_becomes_words_and_words_a_link(hauls, tmp_path):
    load(tmp_path, "hauls", "Ticket,Well\nT-3,Kay Two\n")
    merge(Well.objects.get(name="K-2"), [Well.objects.get(name="Kay Two")], operator())
    alter("hauls", "well", type="category")
    assert values("hauls", "well") == ["K-1", "K-2", "K-2"]
    assert not hauls.model.objects.filter(well__isnull=False).exists()
    load(tmp_path, "hauls", "Ticket,Well\nT-1,Nowhere\nT-2,k 1\n")
    assert [old for old, *_ in losses("hauls", "well", type="well")] == ["Nowhere"]
    alter("hauls", "well", type="well")
    assert values("hauls", "well") == [None, "K-1", "K-2"]
    undo_import()
    assert values("hauls", "well") == ["K-1", "K-2", "K-2"]
    with pytest.raises(Refusal, match="one of each type"):
        alter("hauls", "hauler", type="well")


def test_the_key_and_the_time_move_to_other_columns(hauls, tmp_path):
    load(tmp_path, "hauls", HAULS.replace("2025-10-09", "2025-11-09"))
    for key, reason in (
        (["hauler"], "same key: RIMBA"),
        (["paid_on"], "rows where it is blank: 1"),
        ([], "needs a key"),
    ):
        with pytest.raises(Refusal, match=reason):
            rekey(*key, time="day")
    rekey("hauler", "day", time="paid_on")
    subject = SUBJECTS["hauls"]
    assert (subject.key, subject.time, subject.by_name["paid_on"].attr) == (("day", "hauler"), "paid_on", "date")
    with pytest.raises(Refusal, match="same key"):
        make("hauls", changing.retiring("hauls", definition("hauls", "day")))
    load(tmp_path, "hauls", "Day,Hauler,Ticket\n2025-09-01,Sawah,T-7\n")
    assert values("hauls", "ticket") == ["T-1", "T-7", "T-3"]
    undo_import()
    undo_import()
    assert values("hauls", "paid_on") == [date(2025, 9, 20), None, date(2025, 10, 9)]
    undo_change()
    assert load(tmp_path, "hauls", HAULS).unchanged == 3


def test_an_import_still_replaces_its_period_when_another_column_dates_the_rows(tmp_path):
    make_table(tmp_path, text="Day,Load,Paid On\n2025-09-02,1,2025-12-05\n2025-10-02,2,2025-09-03\n")
    rows = SUBJECTS["hauls"].model.objects
    deletion = Recording(operator(), ChangeSet.Action.DELETE, rows.model, "both")
    with deletion.watching(rows.all):
        rows.all().delete()
    load(tmp_path, "hauls", "Day,Load\n2025-09-01,5\n2025-09-09,6\n", overlap="replace")
    rekey("ticket", time="paid_on")
    undoing.undo(deletion.change, operator())
    assert values("hauls", "day") == [date(2025, 10, 2), date(2025, 9, 1), date(2025, 9, 9)]


def test_a_time_loses_its_clock_and_gets_it_back(hauls):
    assert losses("hauls", "left_at", type="date")[0] == ("2025-09-01 06:30", "2025-09-01", "Its time of day is lost.")
    alter("hauls", "left_at", type="date")
    undo_change()
    assert values("hauls", "left_at")[1] == datetime(2025, 9, 1, 23, 15, tzinfo=UTC)
    alter("hauls", "day", type="time")
    assert values("hauls", "day")[2] == datetime(2025, 10, 2, tzinfo=UTC)


def test_formulas_block_a_retyping_and_follow_a_retiring(hauls):
    define("hauls", "double", "Charge * 2")
    define("hauls", "dear", "double > 500")
    with pytest.raises(Refusal, match="“double” would not work"):
        alter("hauls", "charge", type="category", unit="")
    with pytest.raises(Refusal, match="circle"):
        alter("hauls", "double", text="if([dear], 1, 0)")
    make("hauls", changing.retiring("hauls", definition("hauls", "charge")))
    assert {"charge", "double", "dear"}.isdisjoint(SUBJECTS["hauls"].by_name)
    with pytest.raises(Refusal, match="no column called “charge”"):
        make("hauls", changing.bringing_back(definition("hauls", "double")))
    undo_change()
    assert result("hauls", measures=[{"name": "double"}]) == [{"double": 1020.5}]


def test_a_merge_is_not_half_undone_after_its_link_has_changed_type(hauls):
    merged = merge(Well.objects.get(name="K-1"), [Well.objects.get(name="K-2")], operator())
    alter("hauls", "well", type="category")
    with pytest.raises(Refusal, match="has changed its type since"):
        undoing.undo(merged, operator())
    assert Well.objects.count() == 1
