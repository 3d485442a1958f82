"""What the tables hold when several sources give the same rows."""

import random
from decimal import Decimal

import pytest

from core.access import operator
from domains.journal.undoing import undo
from domains.merging import merge
from domains.models import Claim, Difference, Incident, Production, PurchaseOrder, Source, Well
from domains.sources import ranks
from domains.sources.choosing import choose
from domains.units import find_unit
from tests.importing.conftest import counts
from tests.own import tables
from tests.sources.conftest import by_hand, held, oil, take_back

BBL = find_unit("bbl").factor


def listed(**conditions):
    rows = Difference.rows_for(operator()).filter(**conditions).order_by("day")
    return [(row.day.day, row.source.name) for row in rows]


def test_a_lower_source_overwrites_nothing_and_its_other_rows_count(load):
    load("production", oil(205, 210, ""))
    preview = load("production", oil(188, 210, 70, 80), source="Finance", dry_run=True)
    assert not Source.objects.exists()
    report = load("production", oil(188, 210, 70, 80), source="Finance")
    assert held() == [205, 210, 70, 80]
    for each in (preview, report):
        assert counts(each) == {"created": 1, "updated": 1, "unchanged": 2}
        assert (each.source, each.differing, each.outranked, each.overwrites) == ("Finance", 1, 1, report.overwrites)
    assert [(change.old, change.new) for change in preview.changes] == [("", "70 bbl")]
    assert [source.name for source in Source.ranked()] == ["Operations", "Finance"]


def test_a_source_corrects_only_itself(load):
    load("production", oil(205, 210))
    load("production", oil(188, 190), source="Finance")
    load("production", oil("", 195), source="Finance")
    assert (held(), listed()) == ([205, 210], [(2, "Finance")])
    report = load("production", oil(206, ""))
    assert (held(), listed(), report.updated) == ([206, 195], [], 2)


def test_replacing_a_period_takes_back_only_the_sources_own_rows(load):
    def incidents(*texts):
        return "event_time,description\n" + "".join(f"2025-05-01 08:00,{text}\n" for text in texts)

    load("hsse_incidents", incidents("Slip", "Cut"))
    report = load("hsse_incidents", incidents("Cut", "Burn"), source="Clinic")
    assert "count beside 1 row that another source gave" in " ".join(report.warnings)
    report = load("hsse_incidents", incidents("Fall"), source="Clinic", overlap="replace")
    assert (report.removed, {row.description for row in Incident.objects.all()}) == (1, {"Slip", "Cut", "Fall"})
    emptied = load("hsse_incidents", incidents("Fall"), overlap="replace")
    assert [row.description for row in Incident.objects.all()] == ["Fall"]
    take_back(emptied)
    take_back(report)
    assert {row.description for row in Incident.objects.all()} == {"Slip", "Cut", "Burn"}


def test_an_edit_by_hand_outranks_every_source_once_there_are_two(load):
    load("production", oil(205, 210))
    by_hand(Production.objects.get(date__day=1), oil_sm3=200 * BBL)
    load("production", oil(206, 210))
    edit = by_hand(Production.objects.get(date__day=2), oil_sm3=211 * BBL)
    load("production", oil(188, 190), source="Finance")
    report = load("production", oil(207, 215))
    assert (held(), report.outranked) == ([207, 211], 1)
    undo(edit, operator())
    assert held() == [207, 215]


def test_a_second_source_brings_back_no_edit_that_a_merge_set_aside(load):
    load("wells", "well_id,field\nK-1,Camar\nKenari One,\n")
    by_hand(Well.objects.get(name="Kenari One"), field="Merak", area="North")
    merge(Well.objects.get(name="K-1"), [Well.objects.get(name="Kenari One")], operator())
    load("wells", "well_id,field,area\nK-1,Camar,South\n", source="Finance")
    assert Well.objects.values_list("field", "area").get() == ("Camar", "North")


def test_an_edit_can_still_be_undone_once_the_second_source_is_deleted(load):
    load("production", oil(205, 210))
    edit = by_hand(Production.objects.get(date__day=1), oil_sm3=200 * BBL)
    by_hand(Production.objects.get(date__day=2), oil_sm3=211 * BBL)
    Source.objects.create(name="Finance")
    load("production", oil(206, 212))
    ranks.remove(Source.called("Finance"))
    assert held() == [200, 211]
    undo(edit, operator())
    last = load("production", oil(None, 213))
    assert held() == [206, 213]
    take_back(last)
    assert held() == [206, 211]


def test_reordering_and_undo_work_the_rows_out_again(load, disputed):
    finance = Source.called("Finance")
    ranks.move(finance, 1)
    assert (held(), listed()) == ([100, 190, 280, 400, 50], [(2, "Operations"), (3, "Operations")])
    load("production", oil(None, 201))  # it is still the default source's
    assert held()[1] == 190
    take_back(disputed)
    assert (held(), Claim.objects.count(), listed()) == ([100, 201, 300, 400, 50], 0, [])
    ranks.remove(finance)
    assert [source.name for source in Source.ranked()] == ["Operations"]


@pytest.mark.parametrize(
    ("ours", "theirs", "unit", "differs"),
    [
        (188.4, 188, "bbl", False),
        (100, 15.9, "m3", False),
        (100, 15, "m3", True),
        (0.4, 0, "bbl", True),
        (5001, 5000, "bbl", False),
    ],
)
def test_rounding_units_and_the_tolerance_make_no_difference(load, ours, theirs, unit, differs):
    load("production", oil(ours))
    assert load("production", oil(theirs, unit=unit), source="Finance").differing == differs
    assert len(listed()) == differs


def test_a_name_is_matched_loosely_and_a_mistyped_one_is_refused(load, refused, disputed):
    assert load("production", oil(1), source=" FIN ance").source == "Finance"
    assert "Did you mean Finance?" in refused("production", oil(1), source="Finanse")
    assert Source.objects.count() == 2


def test_a_settled_difference_reopens_when_its_source_changes_its_figure(load, disputed):
    finance = Source.called("Finance")
    change = choose([Difference.objects.get(day__day=2)], finance, "Metered", operator(), "")
    assert (held()[1], listed(settled_by=change)) == (190, [(2, "Operations")])
    load("production", oil(None, 200))
    assert listed(settled_by=None) == [(3, "Finance")]
    load("production", oil(None, 200), source="Finance")
    assert (held()[1], listed(settled_by=None)) == (190, [(2, "Finance"), (3, "Finance")])
    undo(change, operator())
    assert (held()[1], listed()) == (200, [(3, "Finance")])


def test_two_sources_names_for_one_well_merge_though_their_figures_differ(load):
    load("production", oil(205))
    load("production", oil(188, 190, well="Kenari One"), source="Finance")
    change = merge(Well.objects.get(name="K-1"), [Well.objects.get(name="Kenari One")], operator())
    assert (held(), listed()) == ([205, 190], [(1, "Finance")])
    undo(change, operator())
    assert (held(), listed()) == ([205, 188, 190], [])


def test_an_amount_keeps_its_currency(load):
    load("purchase_orders", "po_number,vendor,amount,currency\nP-1,Rimba,100,USD\n")
    load("purchase_orders", "po_number,vendor,amount,currency,status\nP-1,Sawah,1500000,IDR,open\n", source="Finance")
    columns = PurchaseOrder.objects.values_list("vendor__name", "amount", "currency", "status")
    assert columns.get() == ("Rimba", Decimal(100), "USD", "open")
    ranks.move(Source.called("Finance"), 1)
    assert columns.get() == ("Sawah", Decimal(1500000), "IDR", "open")


def test_an_own_table_has_sources_too(db, tmp_path):
    tables.make_table(tmp_path)
    text = "Ticket,Day,Load (bbl),Paid On\nT-2,2025-09-01,70,2025-09-30\n"
    assert tables.load(tmp_path, "hauls", text, source="Hauler").outranked == 1
    row = tables.result("hauls", filters=[{"field": "ticket", "values": ["T-2"]}])[0]
    assert (row["load"], row["paid_on"]) == (80, "2025-09-30")


@pytest.mark.parametrize("seed", range(3))
def test_in_any_order_a_table_holds_the_highest_sources_last_value(load, seed):
    chance, names = random.Random(seed), ["Operations", "Finance", "Meters"]
    for name in names[1:]:
        Source.objects.create(name=name)
    standing = []
    for _turn in range(12):
        if standing and chance.random() < 0.25:
            take_back(standing.pop(chance.randrange(len(standing)))[0])
        elif chance.random() < 0.2:
            names.insert(0, names.pop(chance.randrange(3)))
            ranks.move(Source.called(names[0]), 1)
        else:
            name, figures = chance.choice(names), [*chance.choices([None, "", 10, 20, 30], k=3), 40]
            standing.append((load("production", oil(*figures), source=name), name, figures))
        expected = []
        for day in range(4):
            if last := {name: figures[day] for _report, name, figures in standing if figures[day] is not None}:
                expected.append(next((last[name] for name in names if last.get(name)), None))
        assert held() == expected
