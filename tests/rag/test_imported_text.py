"""Undoing imports of text that is already split."""

import random

import pytest

from core.groups import HSSE
from core.refusals import Forbidden
from domains.models import Import
from importing.undo import undo
from rag import deletion, ingest
from rag.models import Chunk, Document
from tests.rag.conftest import found, group, limits, manage, write

pytestmark = pytest.mark.django_db


@pytest.fixture
def load(tmp_path):
    def load(*rows):
        text = "\n".join(["doc_id,page_no,snippet,title", *rows])
        manage("import_data", "doc_chunks", write(tmp_path / "passages.csv", text))
        return Import.objects.first()

    return load


def test_an_undo_restores_pages_and_titles_and_deletes_what_was_new(load):
    load("M-1,1,Seal at 500 psi.,Pump Manual")
    second = load("M-1,1,Seal at 650 psi.,Pump Guide", "M-1,2,Seal is viton.,", "M-2,1,Seal of the tank.,")
    manage("undo_import", second.pk)
    assert found("seal") == ["Seal at 500 psi."]
    assert list(Document.objects.values_list("title", "page_count")) == [("Pump Manual", 1)]


def test_an_undo_keeps_what_a_later_import_or_edit_holds_and_says_so(load):
    first = load("M-1,1,Seal at 500 psi.,Pump Manual", "M-1,2,Seal is viton.,")
    second = load("M-1,1,Seal at 500 psi.,")
    ingest.retitle(Document.objects.get(), "Our Pump")
    assert "also holds it: M-1" in manage("undo_import", first.pk)
    assert (found("seal"), Document.objects.get().title) == (["Seal at 500 psi."], "Our Pump")
    manage("undo_import", second.pk)
    assert found("seal") == []


def test_a_limit_outlasts_deletion_and_keeps_others_from_undoing(load, administrator, data_clerk):
    load("M-1,1,Seal at 500 psi.,")
    Document.objects.get().groups.add(group(HSSE))
    deletion.delete(Document.objects.get().pk, administrator)
    again = load("M-1,2,Seal is viton.,")
    with pytest.raises(Forbidden, match="limited to groups"):
        undo(again, data_clerk)
    assert (found("seal"), limits()) == (["Seal is viton."], [[HSSE]])


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_imports_and_undos_leaves_what_the_standing_imports_say(load, administrator, seed):
    chance, standing = random.Random(seed), {}
    places = [(doc_id, page) for doc_id in ("M-1", "M-2") for page in (1, 2)]
    for _ in range(16):
        if standing and chance.random() < 0.45:
            source = chance.choice(list(standing))
            undo(source, administrator)
            del standing[source]
        else:
            pages = {place: f"Seal {chance.randrange(2)}." for place in chance.sample(places, 2)}
            standing[load(*(f"{doc_id},{page},{text}," for (doc_id, page), text in pages.items()))] = pages
        expected = {place: text for pages in standing.values() for place, text in pages.items()}
        stored = Chunk.objects.values_list("document__doc_id", "page_no", "snippet")
        assert sorted(stored) == sorted((*place, text) for place, text in expected.items())
