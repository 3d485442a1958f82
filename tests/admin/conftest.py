from datetime import date

import pytest

from demo import sensors
from demo.loading import load_records


def load_a_short_demo():
    """Its first two months, with one day of readings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sensors, "days_with_readings", lambda until: [date(2025, 9, 14)])
        load_records(date(2025, 9, 30))


@pytest.fixture
def demo(db):
    load_a_short_demo()


@pytest.fixture
def staff(client, data_clerk):
    client.force_login(data_clerk)
    return client


@pytest.fixture
def root(client, administrator):
    client.force_login(administrator)
    return client
