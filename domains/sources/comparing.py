"""Where two sources disagree, and by how much: the tool's parameters, and what it takes where they leave a choice."""

from typing import Self

from pydantic import Field as Parameter
from pydantic import model_validator

from core.caller import Caller
from core.formats import Lang
from core.phrases import listed
from core.refusals import NotRecorded
from domains.catalog import SUBJECTS, Agg, Kind
from domains.models import Source
from domains.query import Filter, Measure, Period, Query, Table, describe
from domains.query.spec import COUNT, DEFAULT_ROWS, MAX_ROWS, Strict
from domains.query.versions import source_called
from domains.sources.comparison import Comparison
from domains.sources.disputes import disputed_subjects, shared_subjects
from domains.sources.margins import Margin
from domains.sources.tabulating import table_of
from domains.sources.telling import say


class ComparisonParams(Strict):
    subject: str | None = Parameter(None, description="As in the query tools. By default, that with most differences.")
    sources: list[str] = Parameter([], max_length=2, description="One alone is compared with the default source.")
    measures: list[Measure] = Parameter([], max_length=12, description="By default every field that both gave.")
    filters: list[Filter] = Parameter([], max_length=20, description="As in the subject's query tool.")
    period: Period | None = None
    group_by: list[str] = Parameter([], max_length=3, description="Compare groups' figures, and not single rows.")
    more_than: Margin | None = Parameter(None, description="List only the differences that are larger than this.")
    limit: int = Parameter(DEFAULT_ROWS, ge=1, le=MAX_ROWS, description="The most rows to return.")

    @model_validator(mode="after")
    def _fits_its_subject(self) -> Self:
        if self.subject:
            self.query(self.subject)
        elif self.measures or self.filters or self.group_by:
            raise ValueError("measures, filters and group_by need a subject")
        return self

    def query(self, subject: str) -> Query:
        """A field that is no number is compared, and has no figure."""
        fields = SUBJECTS[subject].by_name if subject in SUBJECTS else {}
        counted = {"agg": Agg.COUNT}
        measures = [
            each.model_copy(update=counted) if each.name in fields and fields[each.name].kind != Kind.NUMBER else each
            for each in self.measures
        ]
        period = self.period if self.subject or SUBJECTS[subject].time else None
        parts = {"filters": self.filters, "period": period, "group_by": self.group_by}
        return Query.model_validate({"subject": subject, "measures": measures or [Measure(name=COUNT)], **parts})


def compare_sources(params: ComparisonParams, caller: Caller) -> Table:
    lang, pairs = caller.lang, _pairs(params.sources, caller.lang)
    subjects = [params.subject] if params.subject else [each.name for each in shared_subjects(caller.user)]
    tried = [Comparison(params.query(name), pair, caller) for name in subjects for pair in pairs]
    if not (possible := [each for each in tried if each.is_possible]):
        about = {"query": describe.understood(tried[0].listing, lang)} if tried else {}
        key = "none_shared_here" if tried else "nothing_shared"
        raise NotRecorded(say(lang, key, one=pairs[0][0], other=pairs[0][1], **about))
    comparison = next((each for each in possible if each.disputes), possible[0])
    table = table_of(comparison, params.limit, params.more_than)
    if left := {each.sources[1].name for each in possible} - {source.name for source in comparison.sources}:
        table.notes.append(say(lang, "more_sources", sources=listed(sorted(left), lang)))
    others = [] if params.measures or params.filters else disputed_subjects(caller.user)
    if others := [subject for subject in others if subject is not comparison.subject]:
        table.notes.append(say(lang, "elsewhere", subjects=listed((each.label(lang) for each in others), lang)))
    table.summary["subjects"] = [each.name for each in (comparison.subject, *others)]
    return table


def _pairs(names: list[str], lang: Lang) -> list[list[Source]]:
    """The two that are named, or else the default source with each other one that fits."""
    ranked = Source.ranked()
    if len(ranked) < 2:
        raise NotRecorded(say(lang, "one_source", source=ranked[0]))
    named = list(dict.fromkeys(source_called(name, lang) for name in names))
    default = next(source for source in ranked if source.is_default)
    others = [source for source in (ranked if named in ([], [default]) else named) if source != default]
    return [named] if named[1:] else [[default, other] for other in others]
