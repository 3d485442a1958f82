"""By default Sumur contacts no other host."""

import json
import subprocess
import sys

import pytest

from tests.rag import files
from tests.sites import ROOT, Site

pytestmark = [pytest.mark.server, pytest.mark.any_database, pytest.mark.lengthy]

# Native code passes no audit hook, so for it the test reads the switches as each library starts to load.
WATCHED = """
import json, os, sys

attempts, switches = [], {}
SWITCHES = {"onnxruntime": "ORT_DISABLE_TELEMETRY", "huggingface_hub": "HF_HUB_DISABLE_TELEMETRY"}

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        attempts.append(repr((event, arguments)))
        raise OSError("no network in this test")
    if event == "import" and (library := arguments[0].partition(".")[0]) in SWITCHES:
        if not switches.setdefault(library, os.environ.get(SWITCHES[library])):
            raise ImportError("it would report its use")

sys.addaudithook(watch)
import config.asgi
from django.core.management import call_command

for command in json.loads(sys.argv[1]):
    call_command(*command)
import huggingface_hub, mcp, onnxruntime, openai, tokenizers
print(json.dumps([attempts, switches]))
"""


def test_importing_reading_documents_and_answering_reach_for_no_host(tmp_path):
    pytest.importorskip("rapidocr")
    rows = [["Valve", "Rating"], ["Choke", "517 bar"]]
    documents = tmp_path / "documents"
    documents.mkdir()
    (documents / "scan.pdf").write_bytes(files.pdf(files.scan("The flare tip was replaced in June.")))
    (documents / "valves.docx").write_bytes(files.word("Valves", "The choke is rated for sour service.", rows))
    (documents / "pumps.html").write_text(
        '<!DOCTYPE html SYSTEM "http://127.0.0.1:9/page.dtd"><p>Pumps are greased weekly.</p>'
        '<img src="http://127.0.0.1:9/pump.png">'
    )
    (tmp_path / "oil.csv").write_text("date,well_id,oil_bbl\n2025-03-04,KRN-1,640\n")
    commands = [
        ["migrate"],
        ["import_data", "production", str(tmp_path / "oil.csv")],
        ["ingest_docs", str(documents)],
        ["ask", "Oil from KRN-1 on 4 March 2025"],
        ["ask", "When was the flare tip replaced?"],
    ]
    site = Site(tmp_path / "home", REDIS_URL="", ORT_DISABLE_TELEMETRY="", HF_HUB_DISABLE_TELEMETRY="")
    run = [sys.executable, "-c", WATCHED, json.dumps(commands)]
    done = subprocess.run(run, env=site.env, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "640" in done.stdout and "June" in done.stdout
    assert json.loads(done.stdout.splitlines()[-1]) == [[], {"onnxruntime": "1", "huggingface_hub": "1"}]
