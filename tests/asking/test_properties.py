"""What holds of any question. Each seed draws a query, and words it in both languages."""

import random
from dataclasses import dataclass
from datetime import date, timedelta

import pytest

from asking.understanding import understand
from chat.pipeline import reply_to
from core.caller import Caller
from domains.catalog import split_words
from domains.query import Period
from mcp_router.planning import Asked
from tests.asking.company import FIRST_DAY, WELLS
from tests.asking.grading import figures_in
from tests.asking.talking import NOW, converse, query_for, table_of

pytestmark = [pytest.mark.usefixtures("company"), pytest.mark.any_database]

BULAN = ["Januari", "Februari", "Maret", "April", "Mei", "Juni", "Juli", "Agustus", "September", "Oktober", "November"]
VENDORS = ["Delta Valves", "Halliburton", "NOV", "PT Bahari Teknik"]
UNKNOWN = {
    "en": ["on night shift", "under warranty", "for the lenders", "during the monsoon", "unaudited", "via Zorblat"],
    "id": ["saat hujan", "yang bergaransi", "untuk koperasi", "tanpa subsidi", "versi auditor", "lewat Zorblat"],
}
# Known words too: each would select other rows, or another figure.
NARROWING = {
    "en": """gross, net, left, late, overdue, cancelled, open, first, latest, lowest, median, on weekdays,
    at night, offshore, planned, lost, forecast, per metre, above 40, excluding Kenari, since the workover,
    that lasted, we will have, year on year""",
    "id": """bersih, tersisa, terlambat, dibatalkan, pertama, terakhir, terendah, median, malam hari, lepas pantai,
    yang hilang, per meter, di atas 40, selain Kenari, sejak workover,
    yang berlangsung lama, yang akan datang""",
}
SCRAPS = """
    oil minyak gas PO work order NPT A12 K-11 Delta NOV not bukan and dan or per by top 3 0 -1 1e309
    99999999999999999999 1.2.3 Rp $ % M average rata-rata most terbanyak than between since last lalu month hari 31
    Feb 0000 9999 Q5 25:61 WIB why kenapa versus target share that itu yes first ? , . - / ( ) " ' \\ {0} %s <b> ;
    ² ½ ٣ İ ß 井 🛢️ \u200b
"""


@dataclass
class Drawn:
    subject: str
    measure: str
    agg: str
    filters: dict
    group_by: list
    period: Period
    wordings: dict


def _tanggal(day):
    return f"{day.day} {BULAN[day.month - 1]}"


def _period(dice):
    first = FIRST_DAY + timedelta(days=dice.randrange(290))
    last = first + timedelta(days=dice.randrange(1, 30))
    month_end = date(2025, first.month + 1, 1) - timedelta(days=1)
    return dice.choice(
        [
            (first, first, f"on {first.day} {first:%B}", f"pada {_tanggal(first)}"),
            (
                first,
                last,
                f"from {first:%b} {first.day} to {last:%b} {last.day}",
                f"dari {_tanggal(first)} sampai {_tanggal(last)}",
            ),
            (first, last, f"between {first} and {last}", f"antara {first} dan {last}"),
            (first.replace(day=1), month_end, f"in {first:%B %Y}", f"selama {BULAN[first.month - 1]} 2025"),
        ]
    )


def _worded(dice, head, parts):
    dice.shuffle(parts)
    return {lang: " ".join(filter(None, (part[i] for part in [head, *parts]))) for i, lang in enumerate(("en", "id"))}


def _production(dice):
    measure, produk = dice.choice([("oil", "minyak"), ("gas", "gas"), ("water", "air")])
    agg, *how = dice.choice([("sum", "total", "total"), ("mean", "average", "rata-rata")])
    well, field = dice.choice([well for well in WELLS if well != "31/4-K-11"]), dice.choice(["Kenari", "Cendana"])
    filters, *where = dice.choice(
        [
            ({("well_id", "in"): [well]}, f"of {well}", f"sumur {well}"),
            ({("well_id", "not_in"): [well]}, f"excluding {well}", f"selain {well}"),
            ({("field", "in"): [field]}, f"in the {field} field", f"di lapangan {field}"),
        ]
    )
    group_by, *split = dice.choice([([], "", ""), (["well_id"], "by well", "per sumur")])
    if ("well_id", "in") in filters:
        group_by, split = [], ("", "")
    first, last, *when = _period(dice)
    wordings = _worded(dice, (f"{how[0]} {measure} production", f"{how[1]} produksi {produk}"), [where, split, when])
    return Drawn("production", measure, agg, filters, group_by, Period.of_days(first, last), wordings)


def _orders(dice):
    measure, agg, *head = dice.choice(
        [
            ("count", "sum", "number of POs", "berapa banyak PO"),
            ("amount", "sum", "total value of POs", "total nilai PO"),
        ]
    )
    vendor = dice.choice(VENDORS)
    filters, *where = dice.choice(
        [
            ({("vendor", "in"): [vendor]}, f"with {vendor}", f"ke {vendor}"),
            ({("vendor", "not_in"): [vendor]}, f"excluding {vendor}", f"selain {vendor}"),
        ]
    )
    group_by, *split = dice.choice([([], "", ""), (["status"], "by status", "per status")])
    first, last = date(2025, 9, dice.randint(1, 2)), date(2025, 11, dice.randint(7, 20))
    when = (f"between {first} and {last}", f"antara {first} dan {last}")
    wordings = _worded(dice, head, [where, split, when])
    return Drawn("purchase_orders", measure, agg, filters, group_by, Period.of_days(first, last), wordings)


def drawn(seed):
    dice = random.Random(seed)
    return dice.choice([_production, _production, _orders])(dice)


def test_a_question_worded_from_a_query_parses_back_to_it(engineer):
    for meant in map(drawn, range(80)):
        for question in meant.wordings.values():
            query = query_for(question, engineer)
            measure = query.measures[0]
            assert (query.subject, measure.name, measure.agg or "sum") == (meant.subject, meant.measure, meant.agg), (
                question
            )
            assert {(each.field, each.op): each.values for each in query.filters} == meant.filters, question
            assert query.group_by == meant.group_by, question
            assert (query.period.start, query.period.end) == (meant.period.start, meant.period.end), question


def test_both_languages_give_the_same_figures(engineer):
    for meant in map(drawn, range(200, 230)):
        english, indonesian = (reply_to(Asked(question), Caller(engineer, NOW)) for question in meant.wordings.values())
        assert (english["lang"], indonesian["lang"]) == ("en", "id"), meant.wordings
        assert table_of(english)["rows"] == table_of(indonesian)["rows"], meant.wordings
        assert set(figures_in(english)) == set(figures_in(indonesian)) != set(), meant.wordings


def test_an_unknown_qualifier_is_never_dropped(engineer):
    dice = random.Random(3)
    for meant in map(drawn, range(300, 330)):
        for lang, question in meant.wordings.items():
            assert query_for(question, engineer).subject == meant.subject
            qualifier = dice.choice(UNKNOWN[lang])
            qualified = dice.choice([f"{question} {qualifier}", f"{qualifier} {question}", f"{question}, {qualifier}"])
            assert reply_to(Asked(qualified), Caller(engineer, NOW))["outcome"] in ("clarify", "declined"), qualified


def test_a_narrowing_word_changes_the_plan_or_stops_it(engineer):
    dice, caller = random.Random(5), Caller(engineer, NOW)
    for lang, words in NARROWING.items():
        for word in split_words(words):
            for meant in (drawn(dice.random()) for _ in range(3)):
                question = meant.wordings[lang]
                plain = understand(question, caller, {})
                assert not plain.outcome, question
                narrowed = dice.choice([f"{word} {question}", f"{question} {word}"])
                understood = understand(narrowed, caller, {})
                assert understood.outcome or understood.plan.routes != plain.plan.routes, narrowed


@pytest.mark.parametrize("seed", range(2))
def test_any_text_gets_a_reply(engineer, seed):
    dice = random.Random(seed)
    for _ in range(20):
        turns = [dice.choice(" " * 9 + "-").join(dice.choices(SCRAPS.split(), k=dice.randint(1, 9))) for _ in range(2)]
        reply = converse(engineer, drawn(dice.random()).wordings["en"], *turns)
        assert reply["answer"], turns
        assert "failed" not in [source.get("reason") for source in reply["sources"]], turns
