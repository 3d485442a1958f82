from pathlib import Path

import pytest
import yaml

pytestmark = pytest.mark.any_database


def test_compose_sets_nothing_over_what_the_env_file_gives():
    compose = yaml.safe_load((Path(__file__).parents[2] / "deploy" / "compose.yaml").read_text())
    settings = compose["services"]["web"]["environment"]
    assert settings and [name for name, value in settings.items() if f"${{{name}" not in value] == []
