import json
from datetime import date

import pytest
from django.core.management import CommandError, call_command

from core.access import operator
from core.refusals import Refusal
from domains.models import Well, WellAlias
from rag import tags
from rag.search import search
from tests.rag.conftest import found, manage
from tests.rag.files import add

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("query", "right", "twin"),
    [
        ("33/7-C-12", "The plug in 33/7-C-12 was drilled out today.", "Plug 12 in 33/7-C-1 leaked."),
        ("c12", "The plug in 33/7-C-12 was drilled out today.", "Plug 12 in 33/7-C-1 leaked."),
        ("outlook Q3", "The outlook for Q3 is steady at best.", "The outlook for Q1 is 3."),
        ("Pasal 17", "Menurut Pasal 17 izin berlaku selama dua tahun.", "Pasal 9 memberi 17 hari."),
        ("2450", "The shoe was set at 2,450mMD after reaming.", "The shoe is at 245 m."),
        ("pemeriksaan pompa", "Pompa itu sudah diperiksa oleh teknisi yang bertugas.", "Pompa itu baru."),
    ],
)
def test_identifiers_figures_and_stems_match(query, right, twin):
    add("twin.txt", twin)
    add("right.txt", right)
    assert found(query)[0] == right


def test_search_narrows_to_a_well_a_date_or_a_document():
    WellAlias.objects.create(name="Kirana 5", target=Well.objects.create(name="KRN-5"))
    first = add("a.txt", "Mud losses at Kirana 5 on 4 Maret 2024.")
    add("b.txt", "Mud losses at well TRM-2 on 03/19/2024.")
    assert len(found("mud losses")) == 2
    for limit in ({"wells": ["krn 5"]}, {"dates": [date(2024, 3, 4)]}, {"doc_ids": [first.doc_id]}):
        assert found("mud losses", **limit) == ["Mud losses at Kirana 5 on 4 Maret 2024."]
    assert found("mud losses", wells=["TRM-2"], dates=["2024-03-19"]) == ["Mud losses at well TRM-2 on 03/19/2024."]
    assert found("mud losses", wells=["TRM-2"], dates=["2024-03-04"]) == []
    assert (first.language, add("c.txt", "Laporan ini dibuat oleh tim.").language) == ("en", "id")


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Spudded 3rd of May, 2021 and 09-Jun-21", ["2021-05-03", "2021-06-09"]),
        ("17 Agustus 2022; Dec 1, 2022; 2022-12-30", ["2022-08-17", "2022-12-01", "2022-12-30"]),
        ("02/03/2021 to 25/03/2021", ["2021-03-02", "2021-03-25"]),
        ("02/03/2021 to 03/25/2021", ["2021-02-03", "2021-03-25"]),
        ("02/03/2021", ["2021-02-03", "2021-03-02"]),
        ("31 February 2021, version 1.2.3", []),
    ],
)
def test_dates_are_found_as_they_are_written(text, days):
    assert sorted(map(str, tags.dates_in(text))) == days


def test_a_size_is_not_a_well_and_a_sidetrack_is_its_own():
    for name in ("WELL_A12", "33/7-C-4", "33/7-C-4 A"):
        Well.objects.create(name=name)
    assert list(tags.wells_in("Laid a 12 inch line to C-4 a day late.").values()) == ["33/7-C-4"]
    assert list(tags.wells_in("C-4 A and A12 are shut in.").values()) == ["33/7-C-4 A", "WELL_A12"]


def test_the_score_mixes_keywords_and_cosine_by_alpha(embedder):
    add("pump.txt", "pump seal leak")
    add("tank.txt", "tank roof seal")

    def scores(alpha):
        return {hit.filename: hit.score for hit in search("pump seal", operator(), alpha=alpha)}

    keyword, cosine, mixed = scores(1), scores(0), scores(0.6)
    assert keyword["pump.txt"] == 1
    assert cosine["pump.txt"] == pytest.approx(3 / 12**0.5, abs=1e-3)  # with its title, "pump" stands twice
    assert mixed == pytest.approx({name: 0.6 * keyword[name] + 0.4 * cosine[name] for name in keyword}, abs=1e-4)


def test_a_clients_embedding_must_fit_the_sites(embedder):
    add("pump.txt", "pump seal leak")
    assert found("", embedding=[1.0] * 768) == ["pump seal leak"]
    with pytest.raises(Refusal, match="has 3 values, and this site's vectors have 768"):
        found("", embedding=[1, 2, 3])
    with pytest.raises(Refusal, match="not all zero"):
        found("", embedding=[0] * 768)


def test_keywords_serve_while_the_embeddings_server_is_down(embedder):
    add("pump.txt", "pump seal leak")
    embedder.otherwise = lambda handler: handler.begin(400, "application/json")
    assert found("seal") == ["pump seal leak"]


@pytest.mark.parametrize("query", ['seal" OR (', "seal* AND title:[a TO", "seal \x00 \\ ~2 ^"])
def test_a_query_is_only_ever_words(query):
    add("pump.txt", "pump seal leak")
    assert found(query) == ["pump seal leak"]


@pytest.mark.encoders
def test_an_english_procedure_is_found_among_indonesian_distractors(real_models):
    add("lockout.txt", "Before repairing a pump, isolate its power supply and hang a lock on the breaker.")
    topics = ["cuti", "kantin", "seragam", "parkir", "lembur", "pengadaan", "rapat", "arsip", "tamu", "perjalanan"]
    for topic in topics:
        add(f"{topic}.txt", f"Sebelum mengurus {topic}, apa yang harus dilakukan karyawan adalah mengisi formulir.")
    question = "Apa yang harus dilakukan sebelum memperbaiki pompa?"
    for rerank in (False, True):
        assert "lockout.txt" in [hit.filename for hit in search(question, operator(), top_k=5, rerank=rerank)]


def test_the_command_answers_each_line_and_names_a_bad_ones_fault(monkeypatch, capsys):
    document = add("pump.txt", "pump seal leak")
    assert f"[{document.doc_id}#p1]" in manage("search", "seal")
    monkeypatch.setattr("sys.stdin", ['{"query": "seal", "top_k": 1}', '{"query": "seal", "alpha": 7}', "{"])
    with pytest.raises(CommandError, match="2 of the requests"):
        call_command("search", "--batch")
    good, bad, broken = map(json.loads, capsys.readouterr().out.splitlines())
    assert (good["alpha"], good["count"], good["retrieved_chunks"][0]["filename"]) == (0.6, 1, "pump.txt")
    assert bad["detail"].startswith("alpha:")
    assert "Invalid JSON" in broken["detail"]


def test_the_command_never_takes_a_blank_user_for_full_access():
    with pytest.raises(CommandError, match="no active user"):
        manage("search", "seal", "--user", "")
