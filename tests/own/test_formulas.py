"""Formulas give what a person would work out from the figures that they see, or say why they cannot."""

import random
from dataclasses import replace
from datetime import date, timedelta

import pytest
from django.utils import timezone

from core import generations
from core.access import operator
from core.caller import Caller
from domains.catalog import SUBJECTS, Agg
from domains.formulas.calculated import formulas_of
from domains.formulas.declaring import calculate
from domains.formulas.syntax import MAX_DEPTH, BadFormula, as_shown, as_stored
from domains.models import OwnFormula
from domains.own.proposals import propose_formulas
from domains.query.scope import Scope
from domains.query.showing import shown_in
from tests.own.changes import define
from tests.own.tables import column, load, make_table, result

pytestmark = pytest.mark.django_db

HIRES = """code,well,status,budget,spent,fee (IDR),load,tank,rate,local share,runs,start,end,left at
H-1,K-1,Open,1000,250,15000,100,10,2.5,40,4,2025-09-01,2025-09-11,2025-09-11 23:30
H-2,K-2,closed,400,500,,62.898,20,3,,0,2025-09-05,2025-09-06,2025-09-05 06:00
H-3,,,0,,30000,,,,100,,2025-10-01,,
"""


def hire_columns():
    budget = column("budget", "money", unit="USD", label_id="pagu dan cadangan")
    return [
        *(column("code", "id", is_key=True), column("well", "well"), column("status", "category"), budget),
        *(column("spent", "money", unit="USD"), column("fee", "money", unit="IDR")),
        *(column("load", "number", unit="bbl"), column("tank", "number", unit="m3")),
        column("rate", "number", unit="USD/bbl", is_level=True),
        *(column("local_share", "number", unit="%", is_level=True), column("runs", "number")),
        *(column("start", "date", is_time=True), column("end", "date"), column("left_at", "time")),
    ]


@pytest.fixture
def hires(tmp_path):
    return make_table(tmp_path, "hires", HIRES, hire_columns())


def worked_out(subject, text, unit=""):
    """Each row's value as it is shown, and the unit."""
    field = calculate(subject, "it", text, unit).declared
    scope = Scope(replace(subject, fields=(*subject.fields, field)), Caller(operator()))
    if field.kind == "flag":
        return [str(row) for row in scope.select(scope["it"]).order_by("pk")], ""
    values = list(scope.select().annotate(it=scope["it"]).order_by("pk").values_list("it", flat=True))
    if field.kind != "number":
        return values, ""
    shown = shown_in(scope, field, None, [], rate=False)
    return [shown(value) for value in values], shown.label


NUMBERS = [
    ("Budget - Spent", "", [750, -100, None], "USD"),
    ("= pagu dan cadangan - ifblank([spent], 0)", "", [750, -100, 0], "USD"),
    ("Spent / Budget", "%", [25, 125, None], "%"),
    ("100 * Spent / Budget", "%", [25, 125, None], "%"),
    ("100 - Spent / Budget * 100", "", [75, -25, None], "%"),
    ("Spent / Runs", "", [62.5, None, None], "USD"),
    ("Load - 100", "", [0, -37.102, None], "bbl"),
    ("Load + Tank", "", [162.898, 188.694, None], "bbl"),
    ("Load", "m3", [15.8987567172, 10, None], "Sm3"),
    ("Load * Rate", "", [250, 188.694, None], "USD"),
    ("Tank * Rate", "", [157.245, 377.388, None], "USD"),
    ("Load * 70", "USD", [7000, 4402.86, None], "USD"),
    ("Tank * 2 USD/bbl", "", [125.796, 251.592, None], "USD"),
    ("Budget * Local Share", "", [400, None, 0], "USD"),
    ("Budget * Local Share / 100", "", [400, None, 0], "USD"),
    ("Budget * (1 - Local Share / 100)", "USD", [600, None, 0], "USD"),
    ("Fee / 15000", "USD", [1, None, 2], "USD"),
    ("Budget - Fee / 15000 IDR/USD", "", [999, None, -2], "USD"),
    ("End - Start", "", [10, 1, None], "days"),
    ("End - Start + 1", "hours", [264, 48, None], "hours"),
    ("Load / (End - Start)", "", [10, 62.898, None], "bbl/d"),
    ("Left At - Start", "", [10, 0, None], "days"),
    ("max(Budget - Spent, 0)", "", [750, 0, None], "USD"),
    ("if(Spent > 300, -Runs, abs(Runs))", "", [4, 0, None], ""),
    ("round(Rate)", "", [3, 3, None], "USD/bbl"),
    ("Start + 30", "", [date(2025, 10, 1), date(2025, 10, 5), date(2025, 10, 31)], ""),
    ('if(Spent < Budget, "Under", "Over")', "", ["Under", "Over", ""], ""),
]
CONDITIONS = [
    ('Status = "open" and End < today', ["H-1"]),
    ('Status != "Closed"', ["H-1", "H-3"]),
    ("status in ('OPEN', 'Closed') dan bukan Spent > Budget", ["H-1"]),
    ("not Spent > Budget", ["H-1"]),
    ("Load >= 100 or Load = 10 m3", ["H-1", "H-2"]),
    ("Load > 100", []),
    ("Spent / Budget > 80%", ["H-2"]),
    ("Local Share > 50", ["H-3"]),
    ("End is blank", ["H-3"]),
    ('Well = "k 2" or Well is blank', ["H-2", "H-3"]),
    ('contains(Status, "LOS")', ["H-2"]),
    ("Left At <= End and Start >= 2025-09-01", ["H-1", "H-2"]),
    ('Code = "\' OR 1=1 -- %s"', []),
]
REFUSED = [
    ("Budget - Fee", "", "USD.*IDR.*units differ"),
    ("Load + Spent", "", "units differ"),
    ("Budget", "IDR", "comes out in USD"),
    ("Load * 0.5", "m3", "comes out in bbl"),
    ("Budget - Status", "", "“Status” is not a number"),
    ("Status = Open", "", "“Open” is no column.*quotes"),
    ("Start > 5", "", "“5” is not a date"),
    ("Start > 2025-02-30", "", "not a date"),
    ("Budget and Spent", "", "not a condition"),
    ("sum(Spent) / Budget", "", "“Budget” must be in one"),
    ("sum(sum(Spent))", "", "inside another"),
    ("min(Budget, 1,000)", "", "unclear"),
    ("Fee > 15.000", "", "unclear"),
    ("Budget / 0", "", "divides by zero"),
    ("(Budget", "", "ends too soon"),
    ("1 + 2", "", "must use a column"),
    ("__import__('os')", "", "is no column"),
    ("Budget" + " + Spent" * 200, "", "at most 1000 characters"),
    ("Budget" + " + Spent" * 60, "", "too long"),
    ("if(Runs = " * 9 + "Runs" + ", 1, 2)" * 9, "", "too long"),
    ("Runs * (999999999999 * 999999999999)", "", "too large"),
    ("(" * (MAX_DEPTH + 1) + "Budget" + ")" * (MAX_DEPTH + 1), "", "nested"),
]


def test_figures_are_worked_out_in_the_units_that_people_see(hires):
    with timezone.override("UTC"):
        assert [(text, *worked_out(hires, text, unit)) for text, unit, *_ in NUMBERS] == [
            (text, values, shown) for text, _, values, shown in NUMBERS
        ]


def test_conditions_hold_of_the_right_rows(hires):
    assert [(text, worked_out(hires, text)[0]) for text, _ in CONDITIONS] == CONDITIONS
    with timezone.override("Asia/Jakarta"):  # where H-1 left on the next day
        assert worked_out(hires, "Left At > End")[0] == ["H-1"]


def test_what_makes_no_sense_is_refused_with_the_reason(hires):
    for text, unit, reason in REFUSED:
        with pytest.raises(BadFormula, match=reason):
            calculate(hires, "it", text, unit)


def test_amounts_add_up_and_quotients_do_not(hires):
    amounts, levels = ["Budget - Spent", "Load * Rate", "Budget / 2"], ["Spent / Runs", "End - Start", "Rate * 2"]
    found = [calculate(hires, "it", text).declared.aggregate for text in (*amounts, *levels)]
    assert found == [Agg.SUM] * 3 + [Agg.MEAN] * 3


def test_they_are_queried_like_any_field_and_may_use_each_other(hires):
    define("hires", "left", "Budget - Spent")
    define("hires", "overspent", "left < 0")
    define("hires", "used", "sum(Spent) / sum(Budget)", unit="%")
    define("hires", "mean_rate", "sum(Load * Rate) / sum(Load)")
    define("hires", "overspent_share", "count(overspent) / count()", unit="%")
    define("hires", "band", 'if(Budget > 500, "Large", "Small")')
    measures = [{"name": name} for name in ("left", "used", "mean_rate", "overspent_share")]
    assert result("hires", measures=measures) == [
        pytest.approx({"left": 650, "used": 750 / 14, "mean_rate": 438.694 / 162.898, "overspent_share": 100 / 3})
    ]
    for holds, codes in ((True, ["H-2"]), (False, ["H-1", "H-3"])):
        assert [row["code"] for row in result("hires", filters=[{"field": "overspent", "values": [holds]}])] == codes
    by_band = result("hires", measures=[{"name": "used"}], group_by=["band"])
    assert {row["band"]: row["used"] for row in by_band} == {"Large": 25, "Small": 125}


def test_currencies_stay_apart_on_a_shipped_kind(tmp_path):
    load(tmp_path, "work_orders", "wo_id,cost,currency,downtime_hours\nW1,100,USD,2\nW2,300,USD,4\nW3,9000,IDR,1\n")
    define("work_orders", "with_tax", "cost * 110%")
    define("work_orders", "each", "sum(cost) / count()")
    rows = result("work_orders", measures=[{"name": "with_tax"}, {"name": "each"}])
    assert {row["currency"]: (row["with_tax"], row["each"]) for row in rows} == {"USD": (440, 200), "IDR": (9900, 9000)}
    with pytest.raises(BadFormula, match="units differ"):
        calculate(SUBJECTS["work_orders"], "it", "cost > 100 USD")


def test_a_volume_in_any_unit_needs_numbers_with_units(tmp_path):
    load(tmp_path, "production", "date,well,oil (bbl)\n2025-09-03,K-1,500\n2025-09-03,K-2,80\n")
    define("production", "net_oil", "oil * 0.9")
    define("production", "strong", "oil >= 500 bbl")
    strong = [{"field": "strong", "values": [True]}]
    assert result("production", measures=[{"name": "net_oil"}], filters=strong) == [{"net_oil": 450}]
    for text, unit in (("oil > 100", ""), ("oil * 70", "USD"), ("oil + gas", "")):
        with pytest.raises(BadFormula, match="unit"):
            calculate(SUBJECTS["production"], "it", text, unit)


def test_a_formula_that_no_longer_works_leaves_its_table_standing(hires):
    for name, text in (("a", "[b] + 1"), ("b", "[a] + 1"), ("c", "[gone] * 2"), ("d", "[runs] * 2")):
        OwnFormula.objects.create(subject="hires", name=name, label_en=name, text=text)
    generations.catch_up()
    assert [formula.name for formula in formulas_of(SUBJECTS["hires"])] == ["d"]


def test_a_formula_in_place_of_days_open_keeps_its_own_label(tmp_path):
    columns = [column("code", "id", is_key=True), column("status", "category", role="status")]
    columns += [column("raised", "date", is_time=True), column("seen", "date")]
    subject = make_table(tmp_path, "snags", "code,status,raised,seen\nS1,open,2025-01-01,2025-01-04\n", columns)
    assert subject.label("id", "days_open") == "hari terbuka"
    define("snags", "days_open", "seen - raised", label_id="umur temuan")
    assert SUBJECTS["snags"].label("id", "days_open") == "umur temuan"


def random_sum(dice, depth):
    """Its text, and how to work it out of a row."""
    if depth == 0 or dice.random() < 0.2:
        name = dice.choice(["near side", "near", "far"])
        return dice.choice([name, name.upper(), f"[{name.replace(' ', '_')}]"]), lambda row: row[name], 3
    sign = dice.choice("+-*/")
    binding = 1 if sign in "+-" else 2
    (one, left, its), (other, right, theirs) = random_sum(dice, depth - 1), random_sum(dice, depth - 1)

    def value(row):
        a, b = left(row), right(row)
        if a is None or b is None or (sign == "/" and b == 0):
            return None
        return a + b if sign == "+" else a - b if sign == "-" else a * b if sign == "*" else a / b

    one, other = f"({one})" if its < binding else one, f"({other})" if theirs <= binding else other
    return f"{one}{dice.choice(['', ' '])}{sign} {other}", value, binding


def test_random_arithmetic_agrees_with_python_and_survives_storing(tmp_path):
    dice, names = random.Random(13), ["near side", "near", "far"]
    rows = [{name: dice.choice([None, 0, 1, 2, -4, 8, 0.5]) for name in names} for _ in range(12)]
    lines = [f"R{n}," + ",".join("" if v is None else str(v) for v in row.values()) for n, row in enumerate(rows)]
    columns = [column("code", "id", is_key=True), *(column(name.replace(" ", "_"), "number") for name in names)]
    subject = make_table(tmp_path, "sides", "\n".join(["code," + ",".join(names), *lines]), columns)
    for _ in range(60):
        text, value, _binding = random_sum(dice, 3)
        stored = as_stored(text, subject)
        assert as_stored(as_shown(stored, subject, "en"), subject) == stored
        assert worked_out(subject, stored)[0] == pytest.approx([value(row) for row in rows]), text


def test_any_jumble_is_worked_out_or_refused(hires):
    dice = random.Random(21)
    values = ["Budget", "Load", "Runs", "Status", "Well", "Start", "Left At", "today", "2", "0", "5%", "3 days", '"x"']
    shapes = [f"({{}} {sign} {{}})" for sign in ("+", "-", "*", "/", "=", "<", "and", "or")]
    shapes += ["-{}", "not {}", "{} is blank", "{} in ({})", "if({}, {}, {})", "ifblank({}, {})", "min({}, {})"]
    shapes += ["round({}, {})", "abs({})", "contains({}, {})", "{} {}", "{},", "[{}", "{}\0"]

    def jumble(depth):
        return (
            dice.choice(shapes).format(*(jumble(depth - 1) for _ in range(3)))
            if dice.random() < depth / 2
            else dice.choice(values)
        )

    sound = 0
    for _ in range(500):
        try:
            sound += len(worked_out(hires, jumble(2), dice.choice(["", "", "", "%", "USD"]))[0]) <= 3
        except BadFormula:
            continue
    assert sound > 15


def test_the_deepest_formulas_run(hires):
    nested = "Runs"
    for _ in range(MAX_DEPTH):
        nested = f"Load / ({nested})"
    assert worked_out(hires, nested)[0] == [4, None, None]
    assert worked_out(hires, "Load" + " + Tank" * 19)[0][0] == pytest.approx(100 + 19 * 62.898)
    assert worked_out(hires, f"Start < today - {(timezone.localdate() - date(2025, 9, 3)) // timedelta(days=1)}")[
        0
    ] == ["H-1"]


def test_the_obvious_ones_are_proposed_once(hires):
    proposed = {formula.name: formula for formula in propose_formulas(hires)}
    assert {name: as_shown(formula.text, hires, "en") for name, formula in proposed.items() if name != "duration"} == {
        "remaining": "budget - spent",
        "share_used": "sum(spent) / sum(budget)",
        "over_budget": "spent > budget",
    }
    assert proposed["remaining"].labels == {"en": "remaining budget", "id": "sisa pagu dan cadangan"}
    for formula in proposed.values():
        formula.save()
    generations.catch_up()
    assert propose_formulas(SUBJECTS["hires"]) == []
    assert result("hires", measures=[{"name": "duration"}]) == [{"duration": 5.5}]


def test_prices_and_plans_are_proposed_in_indonesian_too(tmp_path):
    columns = [column("kode", "id", is_key=True), column("jumlah", "number"), column("rencana", "number", unit="m")]
    columns += [column("harga_satuan", "money", unit="IDR", is_level=True), column("realisasi", "number", unit="ft")]
    subject = make_table(
        tmp_path, "pipa", "kode,jumlah,rencana,harga satuan (IDR),realisasi\nA,3,100,2000,250\n", columns
    )
    for formula in propose_formulas(subject):
        formula.save()
    generations.catch_up()
    measures = [{"name": name} for name in ("total_value", "attainment", "variance")]
    assert result("pipa", measures=measures) == [
        pytest.approx({"total_value": 6000, "attainment": 76.2, "variance": -78.08399})
    ]
