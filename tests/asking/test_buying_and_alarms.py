"""Questions about items, currencies and alarm limits."""

from datetime import date

import pytest

from chat.pipeline import ask
from core.access import operator
from domains.models import ExchangeRate, Signal
from tests.query.records import NOW, buy, defer, incident, read

ANSWERS = [
    ("what did we last pay for 2 inch mud hose", "USD 50 per m"),
    ("harga selang terakhir >> kalau grease?", "IDR 1.600.000.000 per drum"),
    ("has the price of mud hose gone up", "rose by 25%"),
    ("how many drums of grease did we buy", "3 drum"),
    ("berapa kali beli grease", "2 item PO"),
    ("total nilai PO >> berapa dalam USD", "USD 201.400"),
    ("value of rupiah orders", "IDR 3,200,000,000"),
    ("ada berapa PO di atas 1 miliar", "2 PO"),
    ("kurs bulan lalu", "IDR 16.000"),
    ("was PT-1 in alarm", "high limit of 10 bar 2 times"),
    ("how many times was PT-1 above 4", "high limit of 4 bar 1 time"),
    ("what is the alarm limit of PT-1", "high limit 10 bar"),
    ("show the alarm limits", "PT-1 high limit 10 bar"),
    ("sensor mana yang melebihi batas alarm", "2 kali"),
    ("which sensors exceeded their alarm limits", "high limit of 10 bar 2 times"),
    ("total volume tumpahan minyak", "2 Sm³"),
    ("ESP frequency", "does not record"),
]


@pytest.mark.django_db
def test_each_gets_its_figure():
    buy('Mud hose 2"', "2025-01-10", 10, 40)
    buy('Mud hose 2"', "2025-03-10", 20, 50)
    buy("Grease", "2025-02-01", 2, 800_000_000, currency="IDR", unit="drum")
    buy("Grease", "2025-02-02", 1, 1_600_000_000, currency="IDR", unit="drum")
    ExchangeRate.objects.create(date=date(2025, 1, 1), currency="IDR", per_usd=16_000)
    read("PT-1", [1, 11, 12, 5, 13, 1])
    Signal.objects.update(high_limit=10)
    incident("2025-05-01", category="Spill", spill_volume_sm3=2, spill_volume_unit="Sm3")
    defer("K-1", "2025-05-01", 2, "ESP trip", oil=1)
    wrong = {}
    for turns, expected in ANSWERS:
        reply = {"session_id": None}
        for question in turns.split(" >> "):
            reply = ask(question, operator(), session_id=reply["session_id"], now=NOW)
        if expected not in reply["answer"]:
            wrong[turns] = reply["answer"]
    assert wrong == {}
