"""Binding the words that a description must hold: quoted ones, and those after "mentions"."""

from asking.grammar.binding.negation import take_negation
from asking.grammar.reading import Reading, Span
from asking.tagging.entries import PART
from asking.tokens import grammar, singular
from domains.catalog import Kind
from domains.query import Filter
from domains.query.spec import Op


def bind_text(reading: Reading) -> None:
    texts = [field.name for field in reading.subject.fields if field.kind == Kind.TEXT]
    for span, sense in reading.unused("topic"):
        span.used = True
        if (lead := reading.beside(span, -1)) and lead.get("contains"):
            lead.used = True
        _add(reading, span, sense.field, list(sense.value))
    for opening, sense in reading.unused("contains", "quote") if texts else ():
        if words := _quoted(reading, opening) if sense.kind == "quote" else _sought(reading, opening):
            phrases = [quote.value for word in words if (quote := word.get("quote"))] or _phrases(reading, words)
            _add(reading, opening, texts[-1], phrases)
            for span in reading.spans:
                span.used |= span in words or bool(span.get("contains")) or _names_a_text(reading, span)


def _add(reading: Reading, opening: Span, name: str, phrases: list[str]) -> None:
    filters = reading.frame.filters
    op: Op = "not_contains" if take_negation(reading, opening) else "contains"
    same = next((f for f in filters if f.op == "contains"), None)
    if same and reading.sense_beside(opening, -1, "or"):
        same.values += phrases
    else:
        filters.append(Filter(field=name, op=op, values=[*phrases]))
    reading.bound.append((opening, name))


def _quoted(reading: Reading, quote: Span) -> list[Span]:
    return [] if _is_quoted_name(reading, quote) else [quote]


def _sought(reading: Reading, opening: Span) -> list[Span]:
    """The words after "mentions" or "involving", unless they are better read otherwise."""
    words = _mentioned(reading, opening)
    if not words or _insists(reading, opening):
        return words
    if words[0].get("value"):
        opening.used = True
        return []
    # A description seldom says whether those involved were contractors.
    divisions = grammar("divisions") | grammar("divisions_of_work") | {"day"}
    return [] if any(singular(word.text) in divisions for word in words) else words


def _names_a_text(reading: Reading, span: Span) -> bool:
    field = reading.field_of(span.get("field"))
    return bool(field and field.kind == Kind.TEXT)


def _insists(reading: Reading, opening: Span) -> bool:
    """Whether the words are to be found in the text even if they are a category too."""
    return (
        opening.text.startswith(("mention", "contain", "menyebut", "mengandung", "memuat"))
        or "word" in opening.text
        or "kata" in opening.text
        or any(_names_a_text(reading, span) for span in reading.spans)
    )


def _is_quoted_name(reading: Reading, quote: Span) -> bool:
    """A quoted category is that category, unless the question asks about the text."""
    inner = [t.sense for t in reading.tagged.tags if (t.start, t.end) == (quote.start + 1, quote.end - 1)]
    values = [s for s in inner if s.kind == "value" and s.subject == reading.subject.name and s.value.closeness > PART]
    if values and not _insists(reading, quote):
        quote.senses = values
    return bool(quote.get("value"))


def _mentioned(reading: Reading, opening: Span) -> list[Span]:
    words: list[Span] = []
    first = reading.beside(opening, 1, "contains")
    for span in reading.spans[reading.spans.index(first) :] if first else ():
        is_text = (
            not span.senses
            or span.get("quote", "value")
            or (not words and not span.get("period", "mark", "field", "not"))
        )
        is_link = words and (span.get("or") or (span.text == "-" and reading.tagged.tokens[span.start].glued))
        field = reading.field_of(span.get("value"))
        if span.used or not (is_text or is_link) or (words and field and field.kind == Kind.NAME):
            break
        words.append(span)
    return words


def _phrases(reading: Reading, words: list[Span]) -> list[str]:
    runs: list[list[Span]] = [[]]
    for word in words:
        if word.get("or"):
            runs.append([])
        else:
            runs[-1].append(word)
    return [reading.tagged.typed(run[0].start, run[-1].end) for run in runs if run]
