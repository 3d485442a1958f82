"""What Sumur takes a file's columns for, and that no value is lost or misread."""

import json
import random
from datetime import date, timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from core import groups
from core.access import operator, visible
from domains.catalog import SUBJECTS, Kind
from domains.models import (
    Asset,
    Import,
    Incident,
    Location,
    OwnColumn,
    OwnTable,
    PurchaseOrder,
    Vendor,
    Well,
    WorkOrder,
)
from domains.units import find_unit
from importing import exports
from importing.files import File
from importing.guessing.drafting import propose_table_in
from importing.options import NewTable, Options
from tests.api.stubs import says, status


@pytest.fixture
def guessed(db, file_of):
    def guess(content, name="things"):
        file = File("file", file_of(content))
        proposal = propose_table_in([file], Options(table=NewTable(name=name)), operator(), 10_000)
        return {column.name: column for column in proposal.columns}

    return guess


@pytest.fixture
def run(db, file_of):
    def command(name, kind, content, *arguments):
        out = StringIO()
        call_command(name, kind, file_of(content), "--json", *arguments, stdout=out)
        return json.loads(out.getvalue())

    return command


def stored(table, *names):
    """In the order of the file, and in each column's own unit."""
    subject = SUBJECTS[table]
    fields = [subject.by_name[name] for name in names]
    rows = subject.model.objects.order_by("pk").values_list(
        *(f.attr + "__name" * (f.kind == Kind.NAME) for f in fields)
    )

    def shown(field, value):
        return round(find_unit(field.unit).from_stored(value), 6) if field.quantity and value else value

    return [tuple(map(shown, fields, row)) if len(names) > 1 else shown(fields[0], row[0]) for row in rows]


def key_of(columns):
    return [name for name, column in columns.items() if column.is_key]


COLUMNS = [
    ("Diesel Used (L)", ["120", "80.5"], "diesel_used number L"),
    ("weight_kg", ["12", "14"], "weight number kg"),
    ("Harga Satuan (Rp)", ["12.500", "1.250.000"], "harga_satuan money IDR level"),
    ("Fee", ["$1,200.50", "$80"], "fee money USD"),
    ("Nilai Rp juta", ["12", "15"], "nilai money IDR"),
    ("Tariff (USD/day)", ["900", "950"], "tariff number USD/day level"),
    ("Salary", ["900", "950"], "salary number"),
    ("Progress", ["45%", "100%"], "progress number % level"),
    ("Stok Akhir", ["5", "7"], "stok_akhir number level"),
    ("Stock Min", ["5", "7"], "stock_min number level"),
    ("Oil (BOPD)", ["500", "700"], "oil number BOPD level"),
    ("Built", ["1998", "2011"], "built number level"),
    ("Latitude", ["-6.2", "-6.4"], "latitude number level"),
    ("No of Guests", ["3", "4"], "no_of_guests number"),
    ("Running Hours", ["23:30", "12"], "running_hours number hours duration"),
    ("Gate", ["007", "012"], "gate id"),
    ("Badge No", ["4411", "4412"], "badge_no id"),
    ("Meter", ["1234567890123456789", "2"], "meter id"),
    ("Tgl Jatuh Tempo", ["17 Agustus 2025", "2 Mei 2025"], "tgl_jatuh_tempo date due_date"),
    ("Date Closed", ["45901", "45930"], "date_closed date done_date"),
    ("Closing Stock", ["45901", "45930"], "closing_stock number level"),
    ("Left", ["2025-09-01 06:30", "2025-09-02 00:00"], "left time"),
    ("Escorted?", ["1", "0"], "escorted yes_no"),
    ("Sealed", ["Ya", "tidak"], "sealed yes_no"),
    ("Reason", ["Rain", "Wind"], "reason category cause"),
    ("Remarks", ["Gate was shut on arrival", "ok"], "remarks text description"),
    ("Reading", ["12", "off scale"], "reading category"),
    ("Number Deaths", ["0", "3"], "number_deaths number"),
    ("Size", ["12 bbl", "3 m3"], "size category"),
]


def test_each_column_gets_its_type_unit_level_and_role(guessed):
    headers, cells, expected = zip(*COLUMNS, strict=True)
    columns = guessed({"Sheet": [headers, *zip(*cells, strict=True)]})
    found = [(c.name, c.type, c.unit, "level" * c.is_level, c.role) for c in columns.values() if c.headers]
    assert [" ".join(filter(None, traits)) for traits in found] == list(expected)


def test_columns_get_labels_and_words_in_both_languages(guessed):
    columns = guessed("SALARY,Tanggal Mulai,ValveType,Cost,Price\n1,2025-01-05,Gate,4,5\n")
    assert (columns["salary"].label_en, columns["salary"].label_id) == ("salary", "gaji")
    assert "earn" in columns["salary"].words.split(", ")
    assert columns["tanggal_mulai"].labels == {"en": "start date", "id": "tanggal mulai"}
    assert columns["valve_type"].labels == {"en": "valve type", "id": "jenis katup"}
    assert {"cost", "expensive"}.isdisjoint(columns["price"].words.split(", "))  # which would fit two
    fuel = guessed("Site,Cost Fuel,Cost Xyz\nA,4,5\n")["cost_fuel"]
    assert (fuel.words, fuel.role) == ("", "")


def test_known_names_and_ids_are_linked_and_unknown_ones_are_not(guessed):
    well = Well.objects.create(name="K-1", field="Kirana")
    Vendor.objects.create(name="Rimba Jaya")
    Asset.objects.create(name="P-7")
    Location.objects.create(name="East Jetty")
    WorkOrder.objects.create(wo_id="WO-9", currency="USD")
    columns = guessed(f"Source,Done By,Unit,Block,Job,Location\nk 1,RIMBA JAYA,P-7,{well.field},WO-9,Paris\n")
    types = [column.type for column in columns.values() if column.headers]
    assert types == ["well", "vendor", "asset", "field", "id", "category"]
    assert columns["job"].refers_to == "work_orders"


def days(count, *cells):
    return "".join(f"{date(2025, 9, 1) + timedelta(n)},{each},{n}\n" for n in range(count) for each in cells)


@pytest.mark.parametrize(
    ("name", "text", "key"),
    [
        ("hauls", "Ticket,Date,Load\nT-1,2025-09-01,4\nT-2,2025-09-01,5\n", ["ticket"]),
        ("hauls", "No,Date,Load\n1,2025-09-01,4\n2,2025-09-02,5\n", ["row_id"]),
        ("hauls", "Date,Truck,Load\n2025-09-01,Red,4\n2025-09-09,Blue,5\n2025-09-11,Red,5\n", ["row_id"]),
        ("courses", "Employee ID,Date,Score\n71,2025-09-01,4\n85,2025-09-02,5\n", ["row_id"]),
        ("crew", "Employee ID,Hire Date,Age\n71,2021-09-01,40\n85,2022-09-02,50\n", ["employee_id"]),
        ("pay", "Employee ID,Month,Bonus\n71,Sep 2025,4\n85,Sep 2025,5\n", ["employee_id", "month"]),
        ("lifts", "Hoist ID,Date,Load\nH-7,2025-09-01,4\nH-2,2025-09-02,5\nH-5,2025-09-04,5\n", ["row_id"]),
        ("dips", "Date,Pit,Level\n" + days(9, "North", "South"), ["date", "pit"]),
        ("dips", "Date,Pit,Level\n" + days(9, "North"), ["date", "pit"]),
        ("vents", "Date,Cause,Volume\n" + days(9, "Purge"), ["row_id"]),
    ],
)
def test_a_key_is_chosen_only_if_it_will_hold_in_the_next_file(guessed, name, text, key):
    assert key_of(guessed(text, name)) == key


MESSY = {
    "Cover": [["Prepared by:", "the depot"]],
    "Sep": [
        ["Fuel deliveries"],
        ["Printed on:", "2025-10-01"],
        [],
        ["No", "Date", "Depot", "Volume", None, "Weight", None],
        [None, None, None, "Ordered", "Received", "Ordered", "Received"],
        [None, None, None, "bbl", "bbl", "kg", "kg"],
        [1, date(2025, 9, 3), "North", 10, 9.5, 100, 95],
        [2, date(2025, 9, 9), "South", 20, "n/a", 200, None],
        ["Total", None, None, 30, 9.5, 300, 95],
    ],
}


def test_a_workbook_as_people_save_it_and_the_next_months_in_another_unit(run):
    report = run("add_table", "fuel", MESSY, "--group", groups.HSSE)
    assert (report["created"], report["ignored_columns"]) == (2, [])
    names = ("depot", "volume_ordered", "volume_received", "weight_received")
    assert stored("fuel", *names) == [("North", 10, 9.5, 95), ("South", 20, None, None)]

    header = MESSY["Sep"][3:5]
    october = [*header, [None, None, None, "m3", "m3", "kg", "kg"], [1, date(2025, 10, 3), "North", 1, 1, 5, 6]]
    assert run("import_data", "fuel", {"Oct": october})["created"] == 1
    assert stored("fuel", *names)[2] == ("North", 6.2898, 6.2898, 6)
    october[2][-1] = "lb"
    with pytest.raises(CommandError, match="is in lb, which cannot be converted"):
        run("import_data", "fuel", {"Oct": october})


def test_a_titles_currency_and_scale_hold_for_the_actual_beside_the_budget(run):
    text = "Biaya pagar (dalam juta Rupiah)\n\nKode,Anggaran,Realisasi,Tiang\nP-1,12,5,40\nP-2,3,1,10\n"
    run("add_table", "fences", text)
    figures = [field for field in SUBJECTS["fences"].fields if field.kind == Kind.NUMBER and field.is_stored]
    row = SUBJECTS["fences"].model.objects.first()
    assert [(getattr(row, f.attr), f.unit) for f in figures] == [(12e6, "IDR"), (5e6, "IDR"), (40, "")]


def test_groups_above_repeated_headers_and_units_below(run):
    rows = [["Day", "P-1", None, "P-2", None], [None, *["In", "Out"] * 2], [None, *["psi", "°C"] * 2]]
    run("add_table", "rounds", {"Sheet": [*rows, [date(2025, 9, 1), 1, 2, 3, 4]]})
    assert stored("rounds", "p_1_in", "p_1_out", "p_2_in", "p_2_out") == [(1, 2, 3, 4)]


def test_what_only_a_sheets_name_says_is_kept(run):
    rows = [["Camp", "Meals", 2024], ["North", 5, 6]]
    run("add_table", "meals", {"Aug 2025": rows, "Sep 2025": rows})
    run("import_data", "meals", {"Oct 2025": rows})
    assert stored("meals", "month", "column_2024") == [(date(2025, month, 1), 6) for month in (8, 9, 10)]


def test_only_the_chosen_groups_see_a_new_table(run, engineer, safety_officer, buyer):
    run("add_table", "fuel", MESSY, "--group", groups.HSSE, "--editors", groups.PROCUREMENT)
    rows = SUBJECTS["fuel"].model
    assert [visible(user, rows).count() for user in (engineer, safety_officer, buyer)] == [0, 2, 2]
    assert [user.has_perm("domains.change_own_fuel") for user in (safety_officer, buyer)] == [False, True]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("Date,Load\n01/02/2025,4\n03/04/2025,5\n", [], "--day-first or --month-first"),
        ("Pit;Load\nA;1.234\nB;2.345\n", [], "--decimal"),
        ("Pit,Load (bbl)\nA,1\nB,2\nC,3\nD,4 or so\n", [], "“4 or so” is not a number"),
        ("Pit,Load\nA,1\nB,2\nTotal,9\n", [], "--ignore-totals"),
        ("A,2025-09-01,4\nB,2025-09-02,5\n", [], "seems to have no header"),
        ("A,12,14\nB,none,low\n", [], "seems to have no header"),
        ("Pit,Load\n", [], "no rows"),
        ("Pit,Load\nA,1\n", ["--type", "Load=big"], "“big” is not a type"),
        ("Pit,Load\nA,1\n", ["--type", "Load=money"], "in no known currency"),
        ("Pit,Load\nA,1\n", ["--key", "Pits"], "no new column “Pits”"),
        ("Pit,Load\nA,1\nA,2\n", ["--key", "Pit"], "same pit as row 2"),
        ("Pit,Load\nA,1\n", ["--time", "Pit"], "holds no dates"),
        ("Pit,Load\nA,1\n", ["--group", "Nobody"], "no group “Nobody”"),
        (",".join(f"c{n}" for n in range(121)) + "\n" + "x," * 120 + "x\n", [], "at most 120 columns"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_nothing(run, text, arguments, message):
    with pytest.raises(CommandError, match=message):
        run("add_table", "pits", text, *arguments)
    assert not (OwnTable.objects.exists() or OwnColumn.objects.exists() or Import.objects.exists())


def test_a_dry_run_defines_nothing_and_a_name_is_used_once(run):
    text = "Pit,Budget (USD),Spent (USD)\nA,10,4\n"
    assert "remaining" in run("add_table", "pits", text, "--dry-run")["formulas"]
    assert "pits" not in SUBJECTS and not OwnColumn.objects.exists()
    run("add_table", "pits", text)
    assert "remaining" in SUBJECTS["pits"].by_name
    with pytest.raises(CommandError, match="called pits already"):
        run("add_table", "pits", text)


def test_options_name_add_leave_out_and_correct_columns(run):
    arguments = ["--map", "pit=Place", "--map", "Secret=", "--set", "camp=East", "--unit", "Fee=1000 USD"]
    run("add_table", "pits", "Place,Secret,Fee,Gate\nA,x1,2.5,12\n", *arguments, "--type", "Gate=id", "--key", "Place")
    assert stored("pits", "pit", "camp", "fee", "gate") == [("A", "East", 2500, "12")]
    assert (SUBJECTS["pits"].key, "secret" in SUBJECTS["pits"].by_name) == (("pit",), False)


def test_no_rule_for_a_shipped_fields_name_applies_to_an_own_column(run):
    text = (
        "Oil (%),Cum Oil (bbl),Priority,Quality,Grain,UWI,Start Date,End Date,Balance,Cost K-1 (USD),Currency\n"
        "12,900000,P1,good,fine,x,2025-09-09,2025-09-01,-999.99,0.125,points\n"
    )
    run("add_table", "odd", text)
    names = [field.name for field in SUBJECTS["odd"].fields if field.own and field.own.headers]
    dates = date(2025, 9, 9), date(2025, 9, 1)
    assert stored("odd", *names) == [(12, 900000, "P1", "good", "fine", "x", *dates, -999.99, 0.125, "points")]


@pytest.mark.parametrize(
    "text", ["Item,Cost,Mata Uang\nA,5,usd\nB,7000,Rp\n", "Item,Cost\nA,$5\nB,Rp 7.000\n"], ids=["column", "cells"]
)
def test_each_row_keeps_its_currency(run, text):
    run("add_table", "buys", text)
    assert stored("buys", "cost", SUBJECTS["buys"].name_of("currency")) == [(5, "USD"), (7000, "IDR")]


def test_any_table_reads_back_as_it_was_written_and_its_export_changes_nothing(run, administrator):
    roll = random.Random(7)
    makers = [
        lambda: round(roll.uniform(-1e6, 1e6), 2),
        lambda: date(2025, 1, 1) + timedelta(roll.randrange(900)),
        lambda: f"{roll.randrange(999):05}",
        lambda: roll.choice(["Red", "Sky blue", "=1+1", "12 or so"]),
    ]
    headers = ["Share", "Share %", "Note", "Note", "日期", "2nd Stage", "Count", "Own", "Well", "Hours"]
    for number in range(4):
        chosen = [roll.choice(makers) for _header in headers]
        rows = [(f"R-{n}", *(make() for make in chosen)) for n in range(12)]
        text = "\n".join(",".join(map(str, row)) for row in [["Ref", *roll.sample(headers, len(headers))], *rows])
        run("add_table", name := f"table_{number}", text, "--key", "Ref")
        assert stored(name, *(field.name for field in SUBJECTS[name].fields if field.own and field.is_stored)) == rows
        exported = b"".join(exports.export(SUBJECTS[name].model.objects.all(), "csv", administrator))
        assert run("import_data", name, exported)["unchanged"] == 12


ORDERS = "PO,Vendor,Amount,Currency,Description,Remarks,Tax,Amount %\nP-1,Rimba,100,USD,Pipe,Urgent job,11,40\n"


def test_kept_columns_are_matched_later_and_take_nothing_from_a_shipped_field(run):
    report = run("import_data", "purchase_orders", ORDERS, "--keep", "Tax")
    assert report["keepable_columns"] == ["Remarks", "Amount %"]
    run("import_data", "purchase_orders", ORDERS, "--keep-rest", "--keep", "Tax")
    tax, remarks, share = OwnColumn.objects.order_by("position")
    assert (tax.type, share.unit) == ("money", "%")

    run("import_data", "purchase_orders", "PO,Vendor,amount %,Amount,Remarks,TAX\nP-2,Rimba,7,50,Valves,5\n")
    assert stored("purchase_orders", "amount", "description", remarks.name, "tax", share.name) == [
        (100, "Pipe", "Urgent job", 11, 40),
        (50, "Valves", "Valves", 5, 7),
    ]
    with pytest.raises(CommandError, match="is read as vendor"):
        run("import_data", "purchase_orders", ORDERS, "--keep", "Vendor")
    assert PurchaseOrder.objects.count() == 2


def test_keeping_a_column_gives_rows_without_ids_no_new_ones(run):
    text = "Date,Category,Description,Weather\n2025-09-01,Spill,A drum leaked,Rain\n"
    run("import_data", "hsse_incidents", text)
    assert run("import_data", "hsse_incidents", text, "--keep-rest")["updated"] == Incident.objects.count() == 1


def test_a_model_adds_words_from_the_headers_alone(run, model):
    wanted = {"en": "pig run", "id": "jalur pig", "words": ["scraper run", "<b>x</b>", "load"]}
    model.will(says(json.dumps({"table": {"id": "pembersihan pipa"}, "columns": {"Pigrun": wanted, "Other": {}}})))
    run("add_table", "pigging", "Pigrun,Load\nSecret north,4\n")
    column = OwnColumn.objects.get(name="pigrun")
    assert (column.label_id, column.words) == ("jalur pig", "pig run, scraper run")
    assert OwnTable.objects.get().label_id == "pembersihan pipa"
    assert "Pigrun" in json.dumps(model.requests) and "Secret" not in json.dumps(model.requests)


@pytest.mark.parametrize("reply", [status(500), says("I cannot."), says('{"columns": 7}')])
def test_a_failing_model_is_no_obstacle(run, model, reply):
    model.will(reply)
    assert run("add_table", "pigging", "Pigrun,Load\nNorth,4\n")["created"] == 1
