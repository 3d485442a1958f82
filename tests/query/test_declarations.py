from dataclasses import replace

import pytest
from django.core.exceptions import ImproperlyConfigured

from domains.catalog import SUBJECTS, WORDS_DIR, Entity, Field, Kind, Role, Shape, Subject, register
from domains.models import Deferment

FIELDS = (
    Field("hole", Kind.NAME, "well"),
    Field("began", Kind.TIME, "start_time"),
    Field("why", Kind.CATEGORY, "cause"),
)
WORDS = """
en = "stops"
id = "henti"
noun = { en = "stop, stops", id = "henti" }
about = "Stops."
[fields]
hole = { en = "well", id = "sumur" }
began = { en = "start", id = "mulai" }
why = { en = "reason", id = "alasan" }
"""


@pytest.fixture
def declare(tmp_path):
    def run(words=WORDS, **changes):
        (path := tmp_path / "stops.toml").write_text(words)
        options = {"fields": FIELDS, "key": ("hole", "began"), "time": "began", "words_file": path}
        return register(Subject("stops", Deferment, **options | changes))

    yield run
    SUBJECTS.set_declared({name: subject for name, subject in SUBJECTS.declared.items() if name != "stops"})


def test_what_the_model_shows_need_not_be_declared(declare):
    stops = declare()
    assert (stops.shape, stops.name_of(Entity.WELL), stops.name_of(Role.START)) == (Shape.LOG, "hole", "began")
    assert stops.field_with(Role.CAUSE) is None


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"key": ("well_id",)}, "key names 'well_id', which is not one of its fields"),
        ({"time": "why"}, "time names 'why', which is not a date or time"),
        ({"trusted": "why"}, "needs never_mixed="),
        ({"fields": (*FIELDS[:2], replace(FIELDS[2], attr="reason"))}, "reads 'reason', which Deferment does not have"),
        ({"fields": (*FIELDS[:2], replace(FIELDS[2], kind=Kind.NAME))}, "must lead to a model built on Named"),
        ({"fields": (*FIELDS[:2], replace(FIELDS[2], role=Role.DUE_DATE))}, "must be a date or time"),
        ({"words": WORDS.replace(', id = "alasan"', "")}, "needs en and id for 'why'"),
        ({"words": WORDS + 'how = { en = "how", id = "cara" }'}, "has 'how', which is not one of its fields"),
        ({"words": "en ="}, "its words file cannot be read"),
        ({"words_file": WORDS_DIR / "stops.toml"}, "its words file cannot be read"),
    ],
)
def test_a_faulty_declaration_is_refused_with_its_fault(declare, changes, fault):
    with pytest.raises(ImproperlyConfigured, match=fault):
        declare(**changes)
    assert "stops" not in SUBJECTS
