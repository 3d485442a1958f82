import random

import pytest

from rag.answers.ranges import amounts_in, range_with
from tests.rag.conftest import answer
from tests.rag.files import add

WRITE_OFFS = """# Stores manual

## Write-offs

| Write-off | Approver |
| --- | --- |
| Up to USD 2,000 | Storekeeper |
| Above USD 2,000 to USD 30,000 | Yard Foreman |
| Above USD 30,000 | Controller |
"""


@pytest.mark.parametrize(
    ("amount", "text", "found"),
    [
        ("45 ribu dolar", "Di atas USD 20.000 sampai USD 60.000", "Di atas USD 20.000 sampai USD 60.000"),
        ("$1.5 million", "Class: C; Value: ≥ USD 1,500,000", "≥ USD 1,500,000"),
        ("Rp 3 juta", "hingga Rp5.000.000,00", "hingga Rp5.000.000,00"),
        ("12 tonnes", "Loads of 10-20 t need a plan", "10-20 t"),
        ("20 barrels", "less than 20 bbl", None),
        ("12 tonnes", "between decks, 10-20 m", None),
        ("7 m", "up to 1.2.3 m", None),
    ],
)
def test_an_amount_falls_in_a_range_of_its_own_unit(amount, text, found):
    around = range_with(*amounts_in(amount), text)
    assert (around and around.written) == found


def test_every_amount_is_on_exactly_one_step_of_a_ladder():
    chance = random.Random(4)
    for _ in range(200):
        low, high = sorted(chance.sample(range(1, 5_000_000), 2))
        value = chance.choice([low, high, chance.randrange(6_000_000)])
        steps = [f"up to USD {low:,}", f"above USD {low:,} to USD {high:,}", f"above USD {high:,}"]
        (amount,) = amounts_in(f"{value} dollars")
        assert [step for step in steps if range_with(amount, step)] == [steps[(value > low) + (value > high)]]


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("amount", "approver"),
    [("2,000 dollars", "Storekeeper"), ("USD 8k", "Yard Foreman"), ("more than 30k USD", "Controller")],
)
def test_only_the_row_for_the_amount_is_quoted(amount, approver):
    add("stores.md", WRITE_OFFS)
    (quote,) = answer(f"Who approves a write-off of {amount}?").quotes
    assert [line.rpartition(": ")[2] for line in quote.lines] == [approver]
