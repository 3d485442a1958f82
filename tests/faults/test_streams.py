import ssl
from contextlib import ExitStack

import httpx2
import pytest

from tests.faults import field
from tests.faults.field import SlowModel
from tests.faults.services import Nginx, Redis
from tests.sites import free_port, wait_for

pytestmark = pytest.mark.usefixtures("seeded")


@pytest.fixture
def seeded(site):
    field.seed()


def test_text_passes_nginx_with_tls_and_gzip_while_the_model_still_writes(site, tmp_path):
    port = free_port()
    with (
        SlowModel() as model,
        Nginx(tmp_path, port) as nginx,
        site.serve(port=port, jobs=False, OPENAI_BASE_URL=model.url, SITE_URL=nginx.url) as server,
    ):
        trust = ssl.create_default_context(cafile=nginx.certificate)
        client = field.sign_in(httpx2.Client(base_url=nginx.url, verify=trust, timeout=30, trust_env=False))
        home = client.get("/")
        assert (home.headers["Content-Encoding"], "Strict-Transport-Security" in home.headers) == ("gzip", True)
        assert all(cookie.secure for cookie in client.cookies.jar)
        assert [server.client().get(path).status_code for path in ("/signin", "/readyz")] == [301, 200]

        with (
            client.stream("GET", field.ask_on_page(client, "morning")) as page,
            client.stream("GET", "/chat/stream", params={"q": field.QUESTION}) as api,
        ):
            page_lines, api_lines = page.iter_lines(), api.iter_lines()
            assert "Here is the figure" in field.read_until(page_lines, "text")
            assert "Here is the figure" in field.read_until(api_lines, "delta")
            assert len(model.waiting) == 2
            model.go.set()
            field.read_until(page_lines, "end")
            assert field.FIGURE in field.read_until(api_lines, "done")


def test_dropped_streams_stop_their_work_and_the_rest_go_on(site):
    with (
        SlowModel(chatter_seconds=0.5) as model,
        site.serve(jobs=False, OPENAI_BASE_URL=model.url) as server,
        ExitStack() as held,
    ):
        client = field.sign_in(server.client())
        request = "GET", "/chat/stream"
        streams = [held.enter_context(client.stream(*request, params={"q": field.QUESTION})) for _ in range(30)]
        wait_for(lambda: len(model.waiting) == 30)
        for stream in streams[15:]:
            stream.close()
        wait_for(lambda: len(model.waiting) == 15, 30, "the abandoned answers to stop")
        assert client.get("/admin/domains/production/").status_code == 200

        model.go.set()
        assert all(field.FIGURE in field.read_until(stream.iter_lines(), "done") for stream in streams[:15])


def test_several_processes_act_as_one_site_in_jakarta(site, tmp_path):
    with SlowModel() as model, Redis(tmp_path) as redis:
        site.env |= {"REDIS_URL": redis.url, "TIME_ZONE": "Asia/Jakarta"}
        with (
            site.serve("--workers", 2, jobs=False) as first,
            site.serve(jobs=False, OPENAI_BASE_URL=model.url) as second,
        ):
            here, there = field.sign_in(first.client()), field.sign_in(second.client())
            here.headers["Connection"] = "close"  # so that the requests spread over both processes
            answers = {field.answer(here, "Average PT-1 on 3 March 2025") for _ in range(20)}
            assert ["20.5" in answer for answer in answers] == [True]
            for _ in range(4):
                assert 'sumur_questions_total{outcome="answered",planner="parser"} 20.0' in here.get("/metrics").text

            with here.stream("GET", field.ask_on_page(there, "morning")) as events:
                lines = events.iter_lines()
                assert "Here is the figure" in field.read_until(lines, "text")
                model.go.set()
                field.read_until(lines, "end")
            assert field.FIGURE in field.shown(here, "morning")
