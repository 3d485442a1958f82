"""From a file dropped in a folder to a mailed alert, and from a second source to a settled difference."""

import email
import email.policy
import re

from playwright.sync_api import expect

from tests.alerts.conftest import days_ago
from tests.conftest import PASSWORD
from tests.pages.browsing import accessibility_faults, ask, policy_violations
from tests.sites import sign_in, wait_for

QUESTION = "Total oil yesterday"


def write_day(path, **oil):
    rows = [f"{name.replace('_', '-')},{days_ago(1)},{volume}" for name, volume in oil.items()]
    path.write_text("\n".join(["well,date,oil (bbl)", *rows]))
    return path


def mails_in(folder):
    texts = filter(None, (path.read_bytes() for path in sorted(folder.glob("*.log"))))
    return [email.message_from_bytes(text, policy=email.policy.default) for text in texts]


def test_a_feed_changes_an_answer_an_alert_tells_of_it_and_a_difference_is_settled(administrator, site, page, tmp_path):
    inbox, outbox = tmp_path / "inbox", tmp_path / "outbox"
    inbox.mkdir()
    write_day(inbox / "north.csv", TERN_1=205)
    settings = {"FEED_ROOTS": str(inbox), "FEED_SETTLE_SECONDS": "0.1", "EMAIL_URL": f"filemail:///{outbox}"}
    blocked = policy_violations(page)

    with site.serve(**settings) as server:

        def answer():
            page.goto(server.url)
            return ask(page, QUESTION).locator(".answer-text")

        sign_in(page, server, administrator.username, PASSWORD)
        page.goto(f"{server.url}/admin/importing/feed/add/")
        page.fill("[name=name]", "Daily production")
        page.select_option("[name=kind]", "production")
        page.fill("[name=address]", str(inbox))
        page.click("[name=_save]")
        feed_page = page.url
        page.click("[name=try]")
        expect(page.get_by_text("north.csv: it would be read.")).to_be_visible()
        page.click("[name=start]")
        expect(page.locator("#deliveries")).to_contain_text("north.csv")

        expect(answer()).to_contain_text("was 205 bbl")
        ask(page, "alert me if it goes above 500")
        expect(page.get_by_label("Value")).to_have_value("500")
        assert not accessibility_faults(page)
        page.get_by_role("button", name="Set the alert").click()
        expect(page.locator("[data-watching]")).to_contain_text("goes above 500 bbl")

        write_day(inbox / "south.csv", TERN_2=340)
        page.goto(feed_page)
        page.click("[name=run]")
        expect(page.locator("#deliveries")).to_contain_text("south.csv")
        expect(answer()).to_contain_text("was 545 bbl")
        [mail] = wait_for(lambda: mails_in(outbox), what="the alert's mail")
        assert (mail["To"], mail["Subject"]) == (administrator.email, f"Oil production is above 500 bbl: {QUESTION}")
        assert "545 bbl" in mail.get_content()

        page.goto(f"{server.url}/admin/domains/import/add/?kind=production")
        page.set_input_files("[name=tables]", write_day(tmp_path / "ledger.csv", TERN_1=188))
        page.click("[name=upload]")
        page.fill("[name=source]", "Finance")
        page.click("[name=preview]")
        expect(page.locator("[name=confirm]")).to_be_visible()
        page.click("[name=confirm]")
        expect(page.locator("[name=undo]")).to_be_visible()
        disputed = answer()
        expect(disputed).to_contain_text("was 545 bbl")
        expect(disputed).to_contain_text("Finance")

        page.goto(f"{server.url}/admin/domains/difference/")
        page.locator("#result_list").get_by_role("link", name="TERN-1").click()
        page.get_by_label("Finance: 188").check()
        page.get_by_label("Reason").fill("The meter was proved afterwards")
        page.get_by_role("button", name="Settle").click()
        expect(page.get_by_text("1 difference is settled.")).to_be_visible()
        expect(answer()).to_contain_text("was 528 bbl")

        page.get_by_role("link", name="Alerts").click()
        expect(page.locator(".notices li")).to_have_text(re.compile("A change: sent"))
        assert not accessibility_faults(page)
    assert len(mails_in(outbox)) == 1 and not blocked
