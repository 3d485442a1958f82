"""Reading a page that the test client fetched."""

import lxml.html


def document(response):
    assert response.status_code == 200, response.status_code
    return lxml.html.fromstring(response.content.decode())


def text_of(element):
    return " ".join(element.text_content().split())


def texts(page, class_name):
    return list(map(text_of, page.find_class(class_name)))


def link(page, text):
    return next(a.get("href") for a in page.iter("a") if text_of(a).startswith(text))


def table_rows(page):
    return [list(map(text_of, row)) for row in page.xpath(".//tbody/tr")]


def column(page, heading):
    headings = list(map(text_of, page.xpath(".//thead//th")))
    return [row[headings.index(heading)] for row in table_rows(page)]
