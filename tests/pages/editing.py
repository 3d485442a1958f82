"""Pressing the parts of "Understood as", and sending their forms as a browser would."""

import lxml.html

from chat import pipeline
from chat.models import Turn
from tests.pages.conftest import client_of
from tests.pages.markup import document, text_of, texts

SCRIPT = {"X-Requested-With": "fetch"}


def chips(page):
    return [text_of(a) for a in page.xpath(".//ul[@class='understood']//a[not(@class='add')]")]


def href(page, text):
    return next(a.get("href") for a in page.xpath(".//a[@data-part]") if text_of(a) == text)


def sent_by(form, **changes):
    fields = {}
    for name, value in form.form_values():
        fields.setdefault(name, []).append(value)
    return fields | changes


class Chat:
    """One user's conversation."""

    def __init__(self, user, session="one"):
        self.user, self.session, self.client = user, session, client_of(user)

    @property
    def last(self):
        return Turn.objects.filter(conversation__session_id=self.session, conversation__user=self.user).last()

    @property
    def turns(self):
        return document(self.client.get(self.last.conversation.get_absolute_url())).xpath(".//article[@data-number]")

    @property
    def answer(self):
        return texts(self.turns[-1], "answer-text")[0]

    def ask(self, question, **options):
        return pipeline.ask(question, self.user, session_id=self.session, **options)

    def open(self, *presses, turn=-1):
        page = self.turns[turn]
        for text in presses:
            page = lxml.html.fragment_fromstring(
                self.client.get(href(page, text), headers=SCRIPT).content.decode(), "div"
            )
        return page

    def edit(self, *presses, turn=-1, **changes):
        """Returns the text of the panel, where that stays open."""
        form = self.open(*presses, turn=turn).find(".//form")
        response = self.client.post(form.action, sent_by(form, **changes), headers=SCRIPT)
        assert response.status_code in (200, 204), response.content
        markup = response.content.decode().strip()
        return text_of(lxml.html.fromstring(markup)) if markup.startswith("<div") else None

    def send(self, part, **fields):
        """Change a part of the last turn, without going through its page."""
        response = self.client.post(f"/turns/{self.last.pk}/edit?part={part}", fields)
        assert response.status_code == 302, response.content

    def propose(self):
        url = f"/turns/{self.last.pk}/propose"
        return text_of(document(self.client.post(url, headers=SCRIPT)))
