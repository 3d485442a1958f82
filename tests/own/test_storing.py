"""Own tables and columns are stored, queried, edited, merged and undone as shipped ones are."""

import random
from datetime import UTC, date, datetime

import pytest
from django.contrib.auth.models import Group

from core import groups
from core.access import operator
from core.caller import Caller
from core.refusals import Forbidden, Refusal
from domains.catalog import SUBJECTS
from domains.journal import undoing
from domains.merging import merge
from domains.models import ChangeSet, Import, OwnTable, Well
from domains.models.base import Extensible
from domains.models.own import MAX_COLUMNS
from domains.own import defining, tables
from domains.query import Filter, Query, run
from importing import destinations
from importing.report import ImportRefused
from importing.undo import undo
from tests.admin.pages import act, edit, listed, told, totals, url
from tests.own.tables import HAULS, column, haul_columns, load, make_table, result

pytestmark = pytest.mark.django_db


@pytest.fixture
def hauls(tmp_path):
    return make_table(tmp_path)


def values(subject, *names):
    rows = subject.model.objects.order_by("pk")
    return list(rows.values_list(*(subject.by_name[name].attr for name in names)))


def undo_last():
    undo(Import.objects.filter(state="done").latest("pk"), operator())


def test_every_shipped_kind_can_have_own_columns():
    assert [name for name, subject in SUBJECTS.items() if not issubclass(subject.model, Extensible)] == []


def test_each_type_comes_back_as_it_was_given(hauls):
    assert values(hauls, "ticket", "hauler", "charge", "left_at", "paid_on", "note") == [
        ("T-1", "Rimba", 300, datetime(2025, 9, 1, 6, 30, tzinfo=UTC), date(2025, 9, 20), "Gate closed"),
        ("T-2", "Sawah", 210.25, datetime(2025, 9, 1, 23, 15, tzinfo=UTC), None, ""),
        ("T-3", "Rimba", None, None, date(2025, 10, 9), 'Said "later" at 100%'),
    ]


def test_it_is_summed_grouped_and_filtered(hauls):
    by_hauler = result("hauls", measures=[{"name": "load"}], group_by=["hauler"])
    assert {row["hauler"]: row["load"] for row in by_hauler} == {"Rimba": 220.5, "Sawah": 80}
    assert [row["count"] for row in result("hauls", measures=[{"name": "count"}], group_by=["month"])] == [2, 1]
    for wanted, condition in [
        (["T-1", "T-3"], {"field": "load", "op": "gt", "values": [15], "unit": "m3"}),
        (["T-3"], {"field": "paid_on", "op": "gte", "values": ["2025-10-01"]}),
        (["T-2"], {"field": "left_at", "op": "gte", "values": ["2025-09-01T23:15:00Z"]}),
        (["T-1"], {"field": "note", "op": "contains", "values": ["GATE"]}),
        (["T-2"], {"field": "well", "values": ["k2"]}),
    ]:
        assert sorted(row["ticket"] for row in result("hauls", filters=[condition])) == wanted


def test_the_same_file_changes_nothing_and_a_later_one_is_undone(hauls, tmp_path):
    names = [field.name for field in hauls.fields if field.is_stored]
    before = values(hauls, *names)
    again = load(tmp_path, "hauls", HAULS)
    assert (again.created, again.updated, again.unchanged) == (0, 0, 3)
    later = load(tmp_path, "hauls", "Ticket,Day,Load,Note\nT-1,2025-09-01,121,\nT-4,2025-11-05,50,New\n")
    assert (later.created, later.updated) == (1, 1)
    assert [(change.field, change.old, change.new) for change in later.changes] == [
        ("load", "120.5 bbl", "121 bbl"),
        ("note", "Gate closed", ""),
    ]
    assert values(hauls, "hauler", "note")[0] == ("Rimba", "")
    undo_last()
    assert values(hauls, *names) == before
    undo_last()
    undo_last()
    assert values(hauls, "ticket") == []


def test_two_tables_with_the_same_keys_stay_apart(hauls, tmp_path):
    other = make_table(tmp_path, "returns", HAULS.replace("Rimba", "Bukit"))
    assert values(other, "hauler") == [("Bukit",), ("Sawah",), ("Bukit",)]
    undo_last()
    assert values(hauls, "hauler") == [("Rimba",), ("Sawah",), ("Rimba",)]


def test_a_number_keeps_every_digit(tmp_path):
    dice = random.Random(5)
    numbers = [dice.uniform(-1, 1) * 10 ** dice.randint(-9, 14) for _ in range(50)]
    text = "code,size\n" + "".join(f"N{n},{number!r}\n" for n, number in enumerate(numbers))
    subject = make_table(tmp_path, "sizes", text, [column("code", "id", is_key=True), column("size", "number")])
    assert [size for (size,) in values(subject, "size")] == pytest.approx(numbers, rel=1e-15)


def test_the_widest_table_is_imported_changed_and_undone(tmp_path):
    names = [f"c{n}" for n in range(MAX_COLUMNS - 1)]
    columns = [column("code", "id", is_key=True), *(column(name, "category") for name in names)]
    text = f"code,{','.join(names)}\nA,{','.join(['old'] * len(names))}\n"
    subject = make_table(tmp_path, "wide", text, columns)
    load(tmp_path, "wide", text.replace("old", "new"))
    assert set(values(subject, *names)[0]) == {"new"}
    undo_last()
    assert set(values(subject, *names)[0]) == {"old"}
    with pytest.raises(Refusal, match=f"at most {MAX_COLUMNS} columns"):
        defining.draft("wide", [column("one_more", "text")])


def test_rows_past_the_limit_are_refused(hauls, tmp_path, monkeypatch):
    monkeypatch.setattr(destinations, "MAX_ROWS", 3)
    with pytest.raises(ImportRefused, match="at most 3 rows"):
        load(tmp_path, "hauls", "Ticket,Day\nT-9,2025-11-05\n")


def test_a_refused_file_publishes_no_table(tmp_path):
    drafted = defining.draft("hauls", haul_columns(), OwnTable(name="hauls", label_en="hauls"))
    with pytest.raises(ImportRefused):
        load(tmp_path, "hauls", HAULS.replace("120.5", "lots"), drafted)
    assert "hauls" not in SUBJECTS
    assert len(values(make_table(tmp_path), "ticket")) == 3


def test_merged_wells_join_the_rows_of_one_key_and_part_again(tmp_path):
    columns = [column("day", "date", is_key=True, is_time=True), column("well", "well", is_key=True)]
    columns += [column("sand", "number"), column("wax", "number")]
    subject = make_table(tmp_path, "solids", "day,well,sand,wax\n2025-09-01,K-1,4,\n2025-09-01,Kay One,,7\n", columns)
    kept, other = Well.objects.order_by("name")
    change = merge(kept, [other], operator())
    assert values(subject, "well", "sand", "wax") == [(kept.pk, 4, 7)]
    undoing.undo(change, operator())
    assert values(subject, "well", "sand", "wax") == [(kept.pk, 4, None), (other.pk, None, 7)]


def test_a_column_of_a_shipped_kind_is_kept_matched_and_undone(tmp_path):
    load(tmp_path, "wells", "well,field\nK-1,Kenari\nK-2,Kenari\n")
    text = "well,Pump Make\nK-1,Arus\nK-2,Baja\n"
    load(tmp_path, "wells", text, defining.draft("wells", [column("pump_make", "category")]))
    load(tmp_path, "wells", "well,pump make\nK-2,Arus\n")
    asked = {"measures": [{"name": "count"}], "filters": [{"field": "pump_make", "values": ["arus"]}]}
    assert result("wells", **asked) == [{"count": 2}]
    undo_last()
    assert values(SUBJECTS["wells"], "field", "pump_make") == [("Kenari", "Arus"), ("Kenari", "Baja")]


def test_only_the_chosen_groups_see_a_table(hauls, client, engineer, buyer):
    tables.set_audience(hauls.model.definition, [Group.objects.get(name=groups.ENGINEERS)], [])
    assert len(result("hauls", engineer)) == 3
    with pytest.raises(Forbidden):
        result("hauls", buyer)
    client.force_login(buyer)
    assert client.get(url(hauls.model)).status_code == 403
    assert url(hauls.model) not in client.get("/admin/").text
    client.force_login(engineer)
    assert url(hauls.model) in client.get("/admin/").text
    assert client.post(url(hauls.model, "delete", hauls.model.objects.first().pk), {"post": "yes"}).status_code == 403


def test_its_list_is_filtered_searched_sorted_and_totalled(hauls, client, administrator):
    client.force_login(administrator)
    model, paid = hauls.model, hauls.by_name["paid_on"].attr
    assert [str(row) for row in listed(client, model, hauler="Sawah")] == ["T-2"]
    assert [str(row) for row in listed(client, model, q="gate")] == ["T-1"]
    assert [str(row) for row in listed(client, model, **{f"{paid}_from": "2025-10-01"})] == ["T-3"]
    assert [str(row) for row in listed(client, model, o="5")] == ["T-2", "T-3", "T-1"]
    assert totals(client, model) == [("", {"Load": "300.5 bbl", "Charge": "USD 510.25"})]


def test_edits_by_hand_have_a_history_and_are_undone(hauls, client, administrator):
    client.force_login(administrator)
    model, attr = hauls.model, {field.name: field.attr for field in hauls.fields}
    names = [field.name for field in hauls.fields if field.is_stored]
    before, row = values(hauls, *names), model.objects.get(row_key="T-1")
    assert "Another row has the same Ticket" in edit(client, row, row_key="T-2").text
    assert edit(client, row, **{attr["load"]: "99"}).status_code == 302
    assert result("hauls", measures=[{"name": "load"}]) == [{"load": 279}]
    assert "120.5" in client.get(url(model, "history", row.pk)).text
    act(client, model, "edit_selected", [row], confirmed=1, field=attr["hauler"], value="Laut")
    assert "Deleted 1 row" in told(
        act(client, model, "delete_selected", [model.objects.get(row_key="T-2")], confirmed=1)
    )
    assert values(hauls, "hauler") == [("Laut",), ("Rimba",)]
    for change in ChangeSet.objects.filter(source=None):
        undoing.undo(change, administrator)
    assert values(hauls, *names) == before


def test_an_export_imports_back_unchanged(hauls, client, administrator, tmp_path):
    client.force_login(administrator)
    response = act(client, hauls.model, "export_csv", hauls.model.objects.all())
    report = load(tmp_path, "hauls", b"".join(response.streaming_content).decode("utf-8-sig"))
    assert (report.unchanged, report.ignored_columns) == (3, [])


def test_a_time_falls_due_on_the_sites_day(tmp_path, settings):
    settings.TIME_ZONE = "Asia/Jakarta"
    columns = [
        column("code", "id", is_key=True),
        column("status", "category", role="status"),
        column("due", "time", role="due_date"),
    ]
    dues = ["2025-09-01 23:30", "2025-09-02 00:30", "2025-12-01 23:30", "2025-12-02 00:30"]
    lines = "".join(f"{code},Open,{due}\n" for code, due in zip("ABCD", dues, strict=True))
    make_table(tmp_path, "permits", f"code,status,due\n{lines}", columns)
    caller = Caller(operator(), datetime(2025, 9, 2, 5, tzinfo=UTC))
    for rule, codes in (("overdue", ["A"]), ("expiring", ["B", "C"])):
        asked = Query(subject="permits", filters=[Filter(field=rule, values=[True])])
        assert sorted(row["code"] for row in run(asked, caller).rows) == codes
