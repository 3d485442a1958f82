"""What the sources hold, against which each of a model's sentences is checked before anyone sees it."""

import re
from dataclasses import dataclass, field
from typing import Any

from core.formats import Lang
from mcp_router.llm.claims import CITATION, Claims, Day, Figure, claims_in, unit_key

_CLAUSE_END = re.compile(r"[,;]\s|\s(?:and|while|but|against|than|dan|sedangkan|tetapi|dibanding\w*)\s")


@dataclass(frozen=True)
class Held:
    """A number in the sources."""

    value: float
    unit: str | None = None  # None where the source does not say
    labels: frozenset[str] = frozenset()  # the names in its row
    citation: str = ""


@dataclass
class Evidence:
    _in_tables: list[Held] = field(default_factory=list)
    _elsewhere: list[Held] = field(default_factory=list)
    _mentioned: Claims = field(default_factory=Claims)
    _labels: set[str] = field(default_factory=set)
    _citations: set[str] = field(default_factory=set)

    def add_text(self, text: str, lang: Lang | None = None, citation: str = "") -> None:
        claims = claims_in(text, lang)
        self._elsewhere += [Held(v, f.unit or None, citation=citation) for f in claims.figures for v, _ in f.readings]
        self._elsewhere += [Held(year, "") for year, _, _ in claims.days if year]
        self._mentioned.days += claims.days
        self._mentioned.times += claims.times
        self._mentioned.identifiers += claims.identifiers
        self._mentioned.verbatim += claims.verbatim

    def add_data(self, data: Any, lang: Lang | None = None) -> None:
        """Take in a tool's JSON. Tables keep their units and row names, and passages their citations."""
        match data:
            case {"columns": [{"name": _}, *_] as columns, "rows": list(rows), **rest}:
                self._add_table(columns, rows)
                self.add_data([columns, rest], lang)
            case {"doc_id": str(doc_id), "page_no": int(page), "snippet": str(text), **rest}:
                self._citations.add(f"{doc_id}#p{page}")
                self.add_text(f"{doc_id} | {rest.get('title', '')} | {page} | {text}", citation=f"{doc_id}#p{page}")
            case {"citation": str(citation), "text": str(text)}:
                self._citations.add(citation)
                self.add_text(text, citation=citation)
            case dict():
                self.add_data(list(data.values()), lang)
            case list():
                for item in data:
                    self.add_data(item, lang)
            case str():
                self.add_text(data, lang)
            case int() | float() if not isinstance(data, bool):
                self._elsewhere.append(Held(data))

    def _add_table(self, columns: list[dict[str, Any]], rows: list[dict[str, Any]]) -> None:
        names = [c["name"] for c in columns if c.get("type", "text") == "text"]
        telling = [name for name in names if len({str(row.get(name)) for row in rows}) > 1]
        for row in rows:
            labels = frozenset(str(row[name]).casefold() for name in telling if row.get(name))
            self._labels |= labels
            for column in columns:
                value = row.get(column["name"])
                if isinstance(value, int | float):
                    unit = str(column.get("unit") or row.get(column.get("unit_from", "")) or "")
                    self._in_tables.append(Held(value, unit_key(unit) or (None if unit else ""), labels))
                else:
                    self.add_data(value)

    def fault_in(self, sentence: str, lang: Lang | None) -> str | None:
        """Name the kind of thing in the sentence that the sources do not hold, without repeating it."""
        cited = set(CITATION.findall(sentence))
        if not cited <= self._citations or "#p" in CITATION.sub("", sentence):
            return "citation"
        claims, known = claims_in(sentence, lang), self._mentioned
        if not all(any(key.endswith(written) for key in known.identifiers) for written in claims.identifiers):
            return "name"
        if not all(map(self._holds_day, claims.days)) or not set(claims.times) <= set(known.times):
            return "date"
        if not set(claims.verbatim) <= set(known.verbatim):
            return "figure or link"
        clauses = _CLAUSE_END.split(sentence.casefold())
        for figure in claims.figures:
            alone = re.compile(rf"(?<![\w.,/-]){re.escape(figure.written.casefold())}(?![.,]?\d)")
            around = [clause for clause in clauses if alone.search(clause)] or [""]
            if not all(self._holds_figure(figure, self._labels_in(clause), cited) for clause in around):
                return "figure"
        return None

    def _holds_day(self, written: Day) -> bool:
        return any(
            all(part in (None, held) for part, held in zip(written, day, strict=True)) for day in self._mentioned.days
        )

    def _labels_in(self, clause: str) -> set[str]:
        return {label for label in self._labels if re.search(rf"(?<!\w){re.escape(label)}(?!\w)", clause)}

    def _holds_figure(self, figure: Figure, named: set[str], cited: set[str]) -> bool:
        in_tables = [held for held in self._in_tables if figure.could_be(held.value)]
        elsewhere = [
            held
            for held in self._elsewhere
            if figure.could_be(held.value) and (not held.citation or not cited or held.citation in cited)
        ]
        if figure.unit and any(held.unit is not None for held in (*in_tables, *elsewhere)):
            in_tables, elsewhere = ([h for h in group if h.unit == figure.unit] for group in (in_tables, elsewhere))
        # A table knows whose figure it is. A bare copy elsewhere must not overrule it.
        return any(not named or not held.labels or named & held.labels for held in in_tables or elsewhere)
