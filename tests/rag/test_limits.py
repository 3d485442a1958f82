"""A document that is limited to a group, through every door."""

import asyncio

import pytest
from django.contrib.auth.models import Group
from django.db.models import ProtectedError
from mcp import Client, StdioServerParameters

from core import groups
from core.refusals import Forbidden
from domains.models import Well
from rag.answers import titles_in
from tests.api.conftest import client_for
from tests.rag.conftest import answer, found, manage
from tests.rag.files import add, pdf

pytestmark = pytest.mark.django_db

TITLE, TEXT = "Hushed Inquiry", "The flange on well KRN-5 was sabotaged."


@pytest.fixture
def inquiry(embedder):
    add("open.txt", "The flange was repainted.")
    return add("inquiry.pdf", pdf(TEXT), title=TITLE, groups=[Group.objects.get(name=groups.HSSE)])


def doors(client, user, document):
    client.force_login(user)
    api, url = client_for(user), document.get_absolute_url()
    call = {"name": "rag_search_v2", "arguments": {"query": "flange"}}
    return {
        "viewer": client.get(url).text,
        "admin list": client.get("/admin/rag/document/").text,
        "admin page": client.get(f"/admin/rag/document/{document.pk}/change/", follow=True).text,
        "listing": api.get("/admin/docs").text,
        "search": api.get("/rag/search_v2", {"q": "flange"}).text,
        "by meaning": api.get("/rag/search_v2", {"q": "anything", "alpha": 0}).text,
        "answer": api.post("/api/answer-with-docs", {"question": "Was a flange sabotaged?"}, format="json").text,
        "tool": api.post(f"/api/tools/{call['name']}", call["arguments"], format="json").text,
        "by its ID": answer("flange", user=user, doc_ids=[document.doc_id]).model_dump_json(),
        "main points": answer(document.doc_id, user=user).model_dump_json(),
        "titles": str(titles_in("hushed inquiry", user)),
    }


def test_only_its_group_sees_its_title_text_file_or_pages(client, inquiry, safety_officer, engineer, data_clerk):
    files = [f"{inquiry.get_absolute_url()}/{part}" for part in ("download", "pages/1.jpg")]
    assert [client.get(url).status_code for url in files] == [302, 302]

    assert [door for door, shown in doors(client, safety_officer, inquiry).items() if TITLE not in shown] == []
    assert [client.get(url).status_code for url in files] == [200, 200]
    for user in (engineer, data_clerk):
        assert [door for door, shown in doors(client, user, inquiry).items() if TITLE in shown or TEXT in shown] == []
        assert [client.get(url).status_code for url in files] == [404, 404]


def test_hidden_passages_take_no_place_among_the_best(inquiry, engineer, outsider):
    add("many.txt", "\f".join(["flange flange"] * 120), groups=inquiry.groups.all())
    assert found("flange", engineer, top_k=1) == ["The flange was repainted."]
    assert found("flange", outsider) == []


def test_a_wells_page_lists_only_the_documents_that_its_reader_may_see(client, engineer, administrator, inquiry):
    well = Well.objects.create(name="KRN-5")
    for user, shown in [(administrator, True), (engineer, False)]:
        client.force_login(user)
        assert (TITLE in client.get(f"/admin/domains/well/{well.pk}/change/").text) is shown


def test_nothing_lifts_a_limit_by_accident(inquiry, engineer, data_clerk, tmp_path):
    with pytest.raises(Forbidden):
        add(
            "inquiry.pdf",
            pdf("Overwritten."),
            user=data_clerk,
            doc_id=inquiry.doc_id,
        )
    with pytest.raises(ProtectedError):
        Group.objects.filter(name=groups.HSSE).delete()
    (tmp_path / "inquiry.pdf").write_bytes(pdf("The flange was sabotaged twice."))
    assert "1 added" in manage("ingest_docs", tmp_path)
    assert found("flange", engineer) == ["The flange was repainted."]


@pytest.mark.any_database
def test_the_limit_holds_over_mcp(site, inquiry, safety_officer, engineer):
    async def search_as(user):
        command, *args = site.command("mcp_serve", "--user", user.username)
        async with Client(StdioServerParameters(command=command, args=args, env=site.env)) as client:
            return (await client.call_tool("rag_search_v2", {"query": "flange"})).model_dump_json()

    allowed, refused = (asyncio.run(search_as(user)) for user in (safety_officer, engineer))
    assert TEXT in allowed
    assert ("repainted" in refused, TITLE in refused, TEXT in refused) == (True, False, False)
