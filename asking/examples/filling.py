"""From a matched example to a proposal: the grammar reads what the example leaves, and that narrows its plan."""

from datetime import timedelta

from pydantic import ValidationError

from asking import documents, site
from asking.asides import without_asides
from asking.asides.message import Message
from asking.cues import Cue
from asking.examples import spans, tool_calls
from asking.examples.library import DefaultPeriod, Example, Part, known_terms, terms_in
from asking.examples.matching import Match, matches
from asking.examples.terms import PERIOD, Piece, of_question, of_wording, phrases_for, terms_that_are
from asking.grammar.binding import assemble
from asking.grammar.borrowing import borrow
from asking.grammar.frames import Frame, Unclear
from asking.grammar.proposing import proposal_of
from asking.memory import Memory
from asking.pointing import has_a_pronoun, points_back
from asking.proposals import Proposal
from asking.tagging import Tagged
from asking.tagging.entries import domain_of, stems
from asking.tagging.words import STRONG
from asking.tokens import say, singular
from core.caller import Caller
from core.refusals import NotRecorded, Refusal
from domains.catalog import SUBJECTS, Entity, Kind, Purpose, Role, Shape, Subject, split_words
from domains.keys import name_key
from domains.query import Filter, Period, Query

SECOND_TO_THE_GRAMMAR = 0.7  # the likeness of a match that may as well be a follow-up, or two questions
MOST_RANKED = 100  # a bigger number is no "top N"
_PICKS_IN_TIME: tuple[Cue, ...] = ("latest", "current", "earliest", "upcoming", "since_last", "when")
_HARMLESS_CUES: set[Cue] = {"possessed", "follow", "together", "or", "of", "only", "that", "same_time", "borrowed"}
_LEFT_TO_THE_CHECK: set[Cue] = {"rate", "compare", "mean"}  # beside an analysis, whose traits say if it gives them
_NARROWING = {"subject", "cues", "filters", "periods", "wells", "pooled", "units", "group_by", "measures"}


class NotKept(NotRecorded):
    """No table holds what was asked for. A passage may stand in, if it has one of `words`."""

    def __init__(self, message: str, words: tuple[str, ...]) -> None:
        super().__init__(message)
        self.words = words


def propose(tagged: Tagged, caller: Caller, before: Memory) -> list[Proposal]:
    """The plan of the closest example that fits. It raises Unclear for an ambiguous name, or a Refusal."""
    places, notes = without_asides(tagged)
    if len(places) < len(tagged.tokens) and _is_one_wording(tagged):
        places, notes = list(range(len(tagged.tokens))), []
    pieces = of_question(tagged, places, known_terms())
    pieces += _name_pointed_at(tagged, pieces, before)
    found = matches(pieces)
    doubtful = [match for match in found if _takes_money_for_output(match, tagged, pieces)]
    for match in (match for match in found if match not in doubtful):
        if proposal := Filling(tagged, caller, before, pieces, match).proposal():
            proposal.notes += notes
            asked = {i for piece in pieces for i in piece.places}
            proposal.remarks = [range(i, i + 1) for i in range(len(tagged.tokens)) if i not in asked]
            return [proposal]
    if doubtful:
        raise Unclear("which_budget")
    return []


def _is_one_wording(tagged: Tagged) -> bool:
    """The "to chase" of "which orders do I need to chase" looks like a remark, but an example has all of its words."""
    found = matches(of_question(tagged, range(len(tagged.tokens)), known_terms()))[:1]
    return any(match.example.is_of_records and not terms_in(match.rest) for match in found)


def _takes_money_for_output(match: Match, tagged: Tagged, pieces: list[Piece]) -> bool:
    """ "How much budget is left?" has the terms of "how much of the target is left?"."""
    is_of_output = any(part.about.purpose == Purpose.OUTPUT for part in match.example.plan)
    may_be_money = any(singular(token.text) in terms_that_are("also_money") for token in tagged.tokens)
    return is_of_output and may_be_money and terms_in(pieces) <= terms_that_are("of_any_budget")


def _name_pointed_at(tagged: Tagged, pieces: list[Piece], before: Memory) -> list[Piece]:
    """The "it" of "is it down?" fills a name's slot. It has no tokens: the name is borrowed from the last turn."""
    if not (before.frames and points_back(tagged)) or any(set(piece.slots) - {PERIOD} for piece in pieces):
        return []
    last = before.frames[-1]
    fields = before.focus.members or [condition.field for condition in last.filters if condition.op == "in"]
    entities = tuple(str(entity) for name in fields if (entity := last.about.entity_of(name)))
    return [Piece(range(0), slots=entities)] if entities else []


def _as_the_site_allows(example: Example, caller: Caller) -> Example:
    """Where the site does not record what its plan needs, an example has its other plan, or is declined."""
    if not (example.otherwise or example.not_kept) or all(_is_kept(part, caller) for part in example.plan):
        return example
    return example.model_copy(update={"plan": example.otherwise})


def _is_kept(part: Part, caller: Caller) -> bool:
    """What the asker may not read counts as kept, so that they are told that it is not permitted."""
    subject, fields = part.about, [*part.measures, *(condition.field for condition in part.filters)]
    if not site.may_read(caller.user, subject):
        return True
    return site.has_rows(caller.user, subject) and all(site.is_recorded(subject, name, caller) for name in fields)


class Filling:
    def __init__(self, tagged: Tagged, caller: Caller, before: Memory, pieces: list[Piece], match: Match) -> None:
        self.tagged, self.caller, self.before, self.pieces = tagged, caller, before, pieces
        self.match, self.example = match, _as_the_site_allows(match.example, caller)
        self.notes: list[str] = []
        self.filtered: set[int] = set()  # the tokens that became filters which the check could not trace to them
        self.limit, self.rest = self._top_n()
        self.days, self.rest = spans.days_in(tagged, match, self.rest)

    def proposal(self) -> Proposal | None:
        if self.example.tool:
            proposal = tool_calls.proposal_for(self.match, self.tagged, self.caller, self.before)
        else:
            proposal = self._of_records() if self.example.plan else self._of_documents()
        if proposal is None:
            return None
        read = {i for piece in self.rest if self.example.plan for i in piece.places} - self.filtered
        proposal.effects = {i: self.example.name for piece in self.pieces for i in piece.places if i not in read}
        proposal.example, proposal.likeness = self.match.wording.text, self.match.likeness
        proposal.notes = list(dict.fromkeys(self.notes))
        is_second = self._may_be_a_follow_up(proposal) or (self.example.plan and self._has_clauses())
        if is_second and not proposal.follows_up:
            proposal.likeness = min(proposal.likeness, SECOND_TO_THE_GRAMMAR)
        return proposal

    def _of_documents(self) -> Proposal | None:
        if self._is_of_a_table():
            return None
        if not self.example.not_kept:
            return Proposal("example", [documents.route(self.tagged.text)])
        if any(tag.sense.kind == "document" and not self._is_own(tag.start) for tag in self.tagged.tags):
            return None
        telling = self.match.wording.telling  # a passage on "actual cost" does not state the AFE
        lacked = telling & terms_in(of_wording(self.example.not_kept["en"])) if self.match.example.plan else None
        words = tuple(word for term in lacked or telling for word in phrases_for(term))
        lang, what = self.tagged.lang, self.example.not_kept[self.tagged.lang]
        if self.example.documents:
            raise NotKept(say(lang, "unrecorded", text=what), words)
        raise Refusal(say(lang, "not_kept", text=what))

    def _is_of_a_table(self) -> bool:
        """The question names a subject's rows beside the example's words, or the site keeps what those name."""
        nouns = [tag for tag in self.tagged.tags if tag.sense.kind == "hint" and tag.sense.weight >= STRONG]
        if self.example.not_kept and any(SUBJECTS[t.sense.subject].is_own or not self._is_own(t.start) for t in nouns):
            return True
        telling = [piece.places for piece in self.match.own if piece.term in self.match.wording.telling]
        values = [range(tag.start, tag.end) for tag in self.tagged.tags if tag.sense.kind == "value"]
        if any(set(places) < set(value) for places in telling for value in values):
            return True  # the "failure" of a cause called Equipment Failure
        kept = [
            tag for tag in self.tagged.tags if tag.sense.kind in ("hint", "field", "value") and tag.sense.weight > 1
        ]
        return not self.match.wording.slots and all(
            any(tag.start <= piece.places.start and piece.places.stop <= tag.end for tag in kept)
            for piece in self.match.own
            if piece.term in self.match.wording.telling
        )

    def _is_own(self, place: int) -> bool:
        return any(place in piece.places for piece in self.match.own)

    def _of_records(self) -> Proposal | None:
        parts = self.example.plan
        needed = set(split_words(self.example.says))
        if self._guesses_the_latest() or (needed and needed.isdisjoint(token.text for token in self.tagged.tokens)):
            return None
        if (titled := self.example.unless_titled) and site.has_documents(self.caller.user, titled):
            return None
        if record := self._record_recalled():
            proposal = proposal_of("example", [record], self.caller)
            proposal.follows_up = True
            return proposal
        if len(parts) > 1:
            parts = [part for part in parts if site.has_rows(self.caller.user, part.about)]
        frames = [frame for part in parts if (frame := self._frame(part))]
        if not frames or len(frames) < len(parts):
            return None
        try:
            return proposal_of("example", frames, self.caller)
        except (Unclear, ValidationError):  # its plan cannot be narrowed in that way
            return None

    def _record_recalled(self) -> Frame | None:
        """After the last breakdown, "what was wrong with it?" asks for that record, and not for what is open now."""
        last = self.before.frames[-1:]
        if not (self.example.recalls and last and last[0].subject == self.example.plan[0].subject):
            return None
        subject, message = last[0].about, Message(self.tagged)
        says_no_more = terms_in(self.pieces) <= terms_in(of_wording(self.example.recalls))
        numbers = self.before.focus.members.get(subject.key[0], [])
        if len(numbers) != 1 or not says_no_more or any(piece.places for piece in self.rest):
            return None
        is_of_now = self.tagged.lang == "en" and not message.find(message.whole, "past")  # Indonesian has no tenses
        number = Filter(field=subject.key[0], values=[*numbers])
        shown = [field.name for field in subject.fields_with(Role.DESCRIPTION)]
        shown = [name for name in shown if site.is_recorded(subject, name, self.caller)]
        return None if is_of_now else Frame(subject=subject.name, filters=[number], shown=shown)

    def _guesses_the_latest(self) -> bool:
        """ "Any stuck pipe while drilling?" is a little like "what are we drilling?", but asks for no latest row."""
        has_other_words = any(piece.term for piece in self.rest)
        is_of_now = any(tag.sense.kind in _PICKS_IN_TIME for tag in self.tagged.tags)
        return has_other_words and not is_of_now and any(part.pick for part in self.example.plan)

    def _frame(self, part: Part) -> Frame | None:
        frame = frame_of(part, self.tagged, self.caller)
        causes = self._assets_as_causes(part.about)
        places = [i for i in self._places_to_read() if not any(i in piece.places for piece in causes)]
        change = part.cues if part.has("fall", "rise") else set()  # it makes two periods of "from May to June"
        reading = assemble(self.tagged, places, part.about, self.caller, known=change, dated=part.dated)
        reading.frame.cues -= change
        reading.frame.filters += causes.values()
        if frame is None or reading.leftovers or not _only_narrows(reading.frame, part):
            return None
        if part.ahead:
            try:
                reading.frame.periods = spans.periods_ahead(self.tagged, self.pieces)
            except ValueError:  # no such date, which the grammar says
                return None
        said, frame.days = self._with_what_it_points_at(reading.frame), self.days
        if said is None or not all(_has(said, need, self.caller) for need in self.example.needs):
            return None
        if any(doubt.key == "none_for_well" for doubt in reading.doubts):
            return None  # a well with no such sensor still has its daily figures
        if reading.doubts:
            raise reading.doubts[0]
        frame.filters = _both(frame.filters, said.filters)
        for slot in ("wells", "pooled", "units", "group_by", "measures"):
            setattr(frame, slot, getattr(said, slot) or getattr(frame, slot))
        frame.cues |= said.cues & {"together"}
        frame.periods = self._periods(part, said.periods)
        provided = _categories(part.provided, part.about, self.tagged)
        if provided is None or ((provided or self.example.needs_rows) and not _has_rows(frame, provided, self.caller)):
            return None
        for rank in (*frame.ranks, *filter(None, [frame.pick])):
            rank.limit = self.limit or (None if rank is not frame.pick and self._asks_for_several() else rank.limit)
        self.notes += reading.notes
        self.filtered |= {i for piece in causes for i in piece.places}
        return frame

    def _assets_as_causes(self, subject: Subject) -> dict[Piece, Filter]:
        """A deferment has no asset, but its cause may name one: "Compressor K-1 trip"."""
        cause = subject.field_with(Role.CAUSE)
        if not cause or subject.field_for(Entity.ASSET) or not site.may_read(self.caller.user, subject):
            return {}
        found = {}
        for piece in (piece for piece in self.rest if piece.places and piece.slots[:1] == (Entity.ASSET,)):
            name = self.tagged.typed(piece.places.start, piece.places.stop)
            if causes := [text for text in site.values(subject, cause.name, self.caller) if _has_name(text, name)]:
                found[piece] = Filter(field=cause.name, values=[*causes])
        return found if len(found) == 1 else {}

    def _places_to_read(self) -> list[int]:
        """The names, dates, units and other words, with the small words that join them."""
        units = [piece for piece in self.match.own if piece.term in terms_that_are("units")]
        places: list[int] = []
        joining: list[int] | None = None
        for piece in self.pieces:
            if piece in self.rest or piece in units:
                places += [*filter(self._joins, joining or ()), *piece.places]
                joining = []
            elif piece.term or joining is None:
                joining = None
            else:
                joining += piece.places
        longer = (range(tag.start, tag.end) for tag in self.tagged.tags if tag.sense.kind == "unit")  # "barrels a day"
        return sorted({*places, *(i for unit in longer if unit.start in places for i in unit)})

    def _joins(self, place: int) -> bool:
        return self.tagged.tokens[place].text in (*terms_that_are("joining"), ",", "-")

    def _top_n(self) -> tuple[int | None, list[Piece]]:
        """The number in "top 5 losses", and what is left for the grammar without it."""
        ranks = any(part.ranks or part.pick for part in self.example.plan)
        for tag in (tag for tag in self.tagged.tags if ranks and tag.sense.kind == "number"):
            amount = tag.sense.value
            piece = next((p for p in self.match.rest if p.term and p.places == range(tag.start, tag.end)), None)
            is_a_time = any(t.sense.kind == "clock" and t.start <= tag.start < t.end for t in self.tagged.tags)
            if piece and amount.is_whole and not (amount.unit or is_a_time) and 0 < amount.value <= MOST_RANKED:
                return int(amount.value), [other for other in self.match.rest if other is not piece]
        return None, self.match.rest

    def _asks_for_several(self) -> bool:
        nouns = [piece for piece in self.match.own if piece.term in terms_that_are("ranked")]
        words = [self.tagged.tokens[piece.places[-1]].text for piece in nouns[:1]]
        return any(singular(word) != word for word in words) or any(t.text == "saja" for t in self.tagged.tokens)

    def _with_what_it_points_at(self, said: Frame) -> Frame | None:
        """None where the last turn has no name to lend."""
        if not (self.before.frames and points_back(self.tagged)):
            return said
        last = self.before.frames[-1]
        frame = borrow(said, last, self.tagged.known, self.caller, self.before.focus)
        means_its_wells = last.analysis and said.subject != last.subject and has_a_pronoun(self.tagged)
        if means_its_wells and not frame.names:
            raise Unclear("name_them")  # an analysis does not lend the wells that it found
        return None if any(not piece.places for piece in self.pieces) and not frame.filters else frame

    def _may_be_a_follow_up(self, proposal: Proposal) -> bool:
        """ "Which is the biggest?" keeps the last question's filters, which only the grammar's edit does."""
        last = {name for frame in self.before.frames for name in (frame.subject, frame.about.words.get("borrows"))}
        is_of_the_same = any(frame.subject in last and not frame.analysis for frame in proposal.frames[:1])
        slots = {piece.slots[0] for piece in self.rest if piece.slots and piece.places}
        stands_alone = not slots if proposal.frames[1:] else bool(slots - {PERIOD} or (self.match.own[1:] and slots))
        only_asks_how = [piece.term for piece in self.match.own] in ([], ["doing"])  # "Merbau?", "Merbau gimana?"
        has_other_words = bool(terms_in(self.rest)) and any(frame.subject in last for frame in proposal.frames)
        is_of_everything = any(token.text in ("we", "kita") for token in self.tagged.tokens)
        if last and (slots or has_other_words) and only_asks_how and not is_of_everything:
            return True
        return is_of_the_same and (points_back(self.tagged) or not stands_alone)

    def _has_clauses(self) -> bool:
        """A bag of terms cannot tell which name or period goes with which of two questions."""
        terms = [piece.term for piece in self.pieces if piece.term and piece.term not in terms_that_are("in_two_parts")]
        words = [token.text for token in self.tagged.tokens[:-1]]
        repeats = len(set(terms)) < len(terms) and not any(part.analysis for part in self.example.plan)
        return repeats or "?" in words or ", and" in " ".join(words) or ", dan" in " ".join(words)

    def _periods(self, part: Part, asked: list[Period]) -> list[Period]:
        """Today's figures come tomorrow, so where a plan has the latest day for its default, "today" means that."""
        today = self.caller.today
        is_of_the_latest = "latest" in part.usually or (
            part.pick and part.pick.descending and part.about.shape == Shape.LOG
        )
        means_the_latest = is_of_the_latest and [(p.first_day, p.last_day) for p in asked] == [(today, today)]
        periods = asked if asked and not means_the_latest else default_periods(part, self.caller)
        return [period.model_copy(update={"field": period.field or part.dated}) for period in periods]


def frame_of(part: Part, tagged: Tagged, caller: Caller) -> Frame | None:
    """A part as a plain frame, with the company's own categories. None where the company has no such thing."""
    frame = Frame.model_validate(part.model_dump(include=set(Frame.model_fields)))
    fields = {
        *part.kinds,
        *part.provided,
        *(condition.field for condition in part.filters),
        *part.which,
        *part.group_by,
    }
    if not fields - {"day", "month"} <= set(part.about.by_name):
        return None
    kinds = _categories(part.kinds, part.about, tagged)
    return None if kinds is None else frame.but(filters=[*frame.filters, *kinds])


def _categories(words: dict[str, str], subject: Subject, tagged: Tagged) -> list[Filter] | None:
    filters = []
    for name, word in words.items():
        domain = domain_of(subject, subject.by_name[name])
        values = {entry.value for entry in tagged.known.called(stems(word)) if entry.domain == domain}
        if not values:
            return None
        filters.append(Filter(field=name, values=[*sorted(values)]))
    return filters


def _both(planned: list[Filter], said: list[Filter]) -> list[Filter]:
    """ "Compressor" narrows the plan's trips to those that are both."""
    filters = list(planned)
    for new in said:
        old = next((f for f in filters if (f.field, f.op) == (new.field, "in") == (new.field, new.op)), None)
        if old and not new.alternatives and (common := [value for value in new.values if value in old.values]):
            filters[filters.index(old)] = Filter(field=new.field, values=common)
        else:
            filters.append(new)
    return filters


def default_periods(part: Part, caller: Caller) -> list[Period]:
    periods = [period for name in part.usually if (period := _default_period(name, part, caller))]
    return [period for n, period in enumerate(periods) if period not in periods[:n]]


def _default_period(name: DefaultPeriod, part: Part, caller: Caller) -> Period | None:
    today, actuals = caller.today, SUBJECTS[part.about.words.get("borrows", part.subject)]
    if name in ("next_7_days", "next_30_days"):
        return Period.of_days(today, today + timedelta(days=6 if name == "next_7_days" else 29))
    latest = site.latest_period(Query(subject=actuals.name), caller) if actuals.is_periodic else None
    if name == "latest":
        return latest
    last = (latest and latest.last_day) or today
    firsts = {
        "month_to_date": last.replace(day=1),
        "year_to_date": last.replace(month=1, day=1),
        "last_7_days": last - timedelta(days=6),
    }
    return Period.of_days(firsts[name], last)


def _only_narrows(said: Frame, part: Part) -> bool:
    """Whether the words beside the example's own leave its question as it is."""
    subject = part.about
    products = {name for name in subject.summary if name in subject.by_name and subject.is_periodic}
    products |= {name for name in subject.summary if name in subject.by_name and subject.by_name[name].quantity}
    is_shaped = part.which or part.group_by or part.ranks or part.pick or part.count_of
    is_contradicted = any(
        mine.field == other.field and mine != other and subject.by_name[mine.field].kind == Kind.FLAG
        for mine in part.filters
        for other in said.filters
    )
    return not (
        said.model_dump(exclude=_NARROWING, exclude_defaults=True)
        or said.cues
        - _HARMLESS_CUES
        - (_LEFT_TO_THE_CHECK if part.analysis else set())
        - (set() if part.usually else {"all_time"})
        or set(said.measures) - (set(part.measures) or products)
        or (said.group_by and is_shaped)
        or is_contradicted
    )


def _has(said: Frame, need: str, caller: Caller) -> bool:
    if need == "no_period":
        return not said.periods
    if need == "future":
        return any(period.last_day and period.last_day > caller.today for period in said.periods)
    if need == "day":
        return [period.first_day == period.last_day for period in said.periods] == [True]
    return bool(said.periods if need == PERIOD else said.named(need))


def _has_name(text: str, name: str) -> bool:
    return name_key(name) in map(name_key, text.split())


def _has_rows(frame: Frame, provided: list[Filter], caller: Caller) -> bool:
    filters = [*frame.filters, *provided]
    fields = [*frame.measures, *(condition.field for condition in filters)]
    if not site.may_read(caller.user, frame.about) or not all(site.is_recorded(frame.about, f, caller) for f in fields):
        return False
    # A well has production only for the days on which it was a producer. An empty log is an answer in itself.
    period = frame.periods[-1] if frame.periods and frame.about.is_periodic and frame.measures else None
    is_of_days = period is None or period.is_whole_days
    return is_of_days and site.exists(Query(subject=frame.subject, filters=filters, period=period), caller)
