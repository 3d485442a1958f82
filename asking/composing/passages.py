"""Sentences for what the documents gave."""

from itertools import groupby

from asking.composing.telling import say
from core.formats import Lang
from core.phrases import listed
from rag.quotes import Quoted


def tell_quotes(quoted: Quoted, lang: Lang, key: str = "quoted") -> str:
    """Each quotation with its citation, and its document's title, revision and date."""
    return " ".join(
        say(lang, key, title=title, quotes=" ".join(f"“{quote.text}” [{quote.citation}]" for quote in quotes))
        for (title, _doc_id), quotes in groupby(quoted.quotes, lambda q: (q.source, q.citation.rpartition("#")[0]))
    )


def tell_nearest(quoted: Quoted, lang: Lang) -> list[str]:
    titles = listed((f"“{title}”" for title in quoted.nearest), lang)
    return [say(lang, "nearest", titles=titles)] if titles else []
