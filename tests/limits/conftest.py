import pytest

from tests.api.conftest import fresh_rate_limits, model
from tests.limits.planting import HIDDEN, INSIDE, limited_user, plant

__all__ = ["fresh_rate_limits", "model"]


@pytest.fixture
def planted(db, tmp_path):
    plant(tmp_path)


@pytest.fixture
def partner(planted):
    """Reads and edits all that data staff do, in Melati alone and without some columns."""
    hiding = [option for path in HIDDEN for option in ("--hide", path)]
    return limited_user("Partner", "--like", "Data staff", "--field", INSIDE.field, *hiding)
