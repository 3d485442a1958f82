"""The site's own tables in Explore and in verified questions."""

from chat import pipeline, verified
from chat.models import VerifiedQuestion
from domains.models import Well
from tests.own.tables import make_table
from tests.pages.editing import Chat
from tests.pages.markup import document, text_of


def test_an_own_table_is_listed_corrected_by_hand_and_verified(administrator, tmp_path):
    for name in ("K-1", "K-2"):
        Well.objects.create(name=name)
    make_table(tmp_path)
    chat = Chat(administrator)
    [entry] = document(chat.client.get("/explore")).xpath(".//li[h3 = 'Hauls']")
    assert "Such as Rimba or Sawah." in text_of(entry)

    chat.ask("zest of K-1")
    chat.send("0.tool", tool="query_hauls")
    chat.edit("Add", "Hauler", op="not_in", values="Sawah")
    chat.edit("Add", "Measure", what="load:max")
    assert "120.5 bbl" in chat.answer
    assert "zest of {well}" in chat.propose()
    verified.approve(VerifiedQuestion.objects.get(), administrator)
    assert "120.5 bbl" in pipeline.ask("zest of k-1", administrator)["answer"]
    assert pipeline.ask("zest of K-2", administrator)["outcome"] == "no_data"
