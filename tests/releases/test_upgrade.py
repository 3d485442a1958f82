"""Each release's stored site is restored to its own tables, migrated to today's, and used."""

from pathlib import Path

import pytest

from tests.releases.store import FILES, PASSWORD, TOKEN

STORED = sorted(Path(__file__).parent.glob("*.zip"))


@pytest.mark.parametrize("backup", STORED, ids=lambda path: path.stem)
def test_an_earlier_site_opens_with_its_records_documents_accounts_and_conversations(new_site, backup):
    site = new_site(TIME_ZONE="")
    site.manage("restore", backup)
    with site.serve(jobs=False) as server, server.client(TOKEN) as client:

        def ask(question, **more):
            return client.post("/api/ask", json={"question": question, **more}).raise_for_status().json()

        assert client.post("/login", json={"username": "engineer", "password": PASSWORD}).is_success
        assert "500" in ask("Total oil from Si Tua in March 2025")["answer"]
        assert "20.5" in ask("Average PT-1 on 3 March 2025")["answer"]  # Jakarta's day
        assert "1,250,000.5" in ask("What is the amount of PO-7?")["answer"]
        assert "82.5" in ask("And on 4 March?", session_id="stored")["answer"]
        quoted = ask("To what pressure is the wing valve tested, according to the isolation procedure?")
        assert ("345 bar" in quoted["answer"], quoted["citations"]) == (True, ["DOC-1#p1"])
    assert site.python("print(Document.objects.get().file.read().decode())") == FILES["isolation.txt"].strip()
