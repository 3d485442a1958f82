"""The grammar's plan for a question: a new one, or an edit of the last."""

from collections.abc import Iterable
from contextlib import suppress

from pydantic import ValidationError

from asking import documents, site
from asking.asides import without_asides
from asking.cues import Cue
from asking.grammar import accounting, constructions, followups
from asking.grammar.binding import assemble
from asking.grammar.borrowing import borrow
from asking.grammar.bucket_dates import date_of_buckets
from asking.grammar.clauses import ENOUGH_EVIDENCE, Clause, ClauseReader
from asking.grammar.frames import Frame, Unclear
from asking.grammar.joining import joined
from asking.grammar.lowering.chosen import followed_up
from asking.grammar.lowering.routes import is_about_wells, routes_for
from asking.grammar.lowering.rows import verdict
from asking.grammar.merits import merit
from asking.grammar.reading import Reading
from asking.grammar.topics import tag_topics
from asking.grammar.weights import NEARLY_AS_GOOD
from asking.memory import Memory
from asking.proposals import Proposal, Proposer
from asking.tagging import Tagged
from asking.tagging.tags import Sense
from asking.tagging.words import WEAK
from asking.tokens import grammar, runs_of
from core.caller import Caller
from core.refusals import Refusal
from domains.catalog import SUBJECTS, Entity, Kind, Purpose, Role
from mcp_router.tools.queries import query_in

_SHORT_FOLLOW_UP = 8  # tokens
_POINTS_BACK: tuple[Cue, ...] = ("follow", "that", "only", "possessed")
_SAYS_NOTHING: set[Cue] = {*_POINTS_BACK, "of", "doing", "exists", "current"}


class Unread(Exception):
    """No subject accounts for a clause, or none that the caller may read."""

    def __init__(self, reading: Reading, is_placed: bool) -> None:
        self.reading = reading
        self.is_placed = is_placed  # it is about that subject's records all the same


def proposal_of(by: Proposer, frames: list[Frame], caller: Caller) -> Proposal:
    lowered = (followed_up(f, caller, routes_for) if f.chosen else routes_for(f, caller) for f in frames)
    routes = [route for each in lowered for route in each]
    query = query_in(routes[0]) if len(frames) == 1 else None
    return Proposal(by, routes, frames, verdict=verdict(frames[0], query, caller) if query else None)


def _turns_to_output(reading: Reading) -> bool:
    """After a question about losses or targets, "how much did it produce?" is about neither."""
    purpose = reading.subject.purpose
    asks_of_them = reading.frame.has("that", "possessed") and not reading.any("met", "missed", "compare", "share")
    is_other = purpose == Purpose.LOSSES or (purpose == Purpose.PLANS and asks_of_them)
    return is_other and reading.any("borrowed") and not reading.any("hint")


def _turns_to_a_backlog(old: Frame, new: Frame) -> bool:
    """After an analysis, "backlog?" asks for those rows, and not for the same figure of them."""
    return bool(old.analysis) and any(new.about.role_of(each.field) == Role.UNFINISHED for each in new.filters)


def _turns_to_the_whole_well(reading: Reading) -> bool:
    """After a well's NPT, "the total cost of that well" is of all its events, where "what did that cost?" is not."""
    new, text = reading.frame, f" {' '.join(token.text for token in reading.tagged.tokens)} "
    is_plain = new.filters == new.names and not (new.which or new.group_by or new.ranks)
    is_said = any(f" {phrase} " in text for phrase in grammar("cost_of_a_well"))
    return bool(reading.subject.exceptions) and is_plain and is_said


def _names_its_subject(sense: Sense) -> bool:
    """A noun or a rule does, and so does "downtime". "Oil" alone does not name the losses."""
    role = SUBJECTS[sense.subject].role_of(sense.field) if sense.subject in SUBJECTS else None
    return sense.kind in ("hint", "flag") or role == Role.TIME_OFF


def _only_picks_a_cause(frame: Frame) -> bool:
    """After a question on losses, "how much from workovers?" is about those losses, and not about the jobs."""
    is_of_causes = all(frame.about.role_of(condition.field) == Role.CAUSE for condition in frame.filters)
    return frame.about.purpose == Purpose.LOSSES and frame.filled == {"filters"} and is_of_causes


class Grammar:
    def __init__(self, tagged: Tagged, caller: Caller, before: Memory) -> None:
        self.tagged, self.caller, self.before = tagged, caller, before
        self.reader = ClauseReader(tagged, caller)
        self.places, self.notes = without_asides(tagged)
        self.constructed: Reading | None = None
        self.picks_a_cause = False

    @property
    def alone(self) -> Reading:
        """The best reading of the message as one clause, with no conversation behind it."""
        return self.reader.best_reading(self.places)

    def propose(self) -> list[Proposal]:
        """The likeliest first. Where there is none it raises Unread, Unclear or a Refusal."""
        if edited := self._as_follow_up():
            proposal = self._proposal(edited)
            proposal.follows_up = True
            return [proposal]
        first = self._as_new_question()
        others = self._other_subjects() if len(first.frames) == len(first.routes) == 1 and not self.constructed else []
        if others and self._means_time_off(first, others[0]):
            return [*others, first]
        return [first, *others]

    def _other_subjects(self) -> list[Proposal]:
        """Those that account for every word too, and nearly as well: "overdue orders" are of two kinds."""
        best = self.alone
        named = {tag.sense.subject for tag in self.tagged.tags if _names_its_subject(tag.sense)} - {best.subject.name}
        subjects = [s for s in SUBJECTS.values() if s.name in named and not s.lists and not best.subject.lists]
        readings = [assemble(self.tagged, self.places, subject, self.caller) for subject in subjects]
        near = [reading for reading in readings if merit(reading) >= merit(best) - NEARLY_AS_GOOD]
        return list(filter(None, map(self._alternative, sorted(near, key=merit, reverse=True))))

    def _alternative(self, reading: Reading) -> Proposal | None:
        """Only a plan that has data is worth offering."""
        if reading.leftovers or reading.doubts or not self._is_about_records(reading):
            return None
        try:
            proposal = self._proposal(self._in_context([reading.frame]), reading.notes)
            query = query_in(proposal.routes[0])
            return proposal if query and not site.lacks(query, self.caller) else None
        except (Unclear, ValidationError, Refusal):
            return None

    def _means_time_off(self, first: Proposal, other: Proposal) -> bool:
        """Downtime is NPT where any is logged, and otherwise a producer's hours off stream."""
        frame, logged = other.frames[0], query_in(first.routes[0])
        if not logged or frame.about.name_of(Role.TIME_OFF) not in frame.measures:
            return False
        with suppress(Refusal):
            return not site.exists(logged, self.caller)
        return False

    def _accept(self, reading: Reading) -> None:
        if reading.doubts:
            raise reading.doubts[0]
        self.notes += reading.notes

    def _as_follow_up(self) -> list[Frame]:
        """Read the message as an edit of each part of the last question that it fits."""
        edited: list[Frame] = []
        for old in reversed(self.before.frames):
            reading = assemble(self.tagged, self.places, old.about, self.caller, old)
            new = reading.frame
            if followups.is_complete(new) or _turns_to_output(reading) or _turns_to_a_backlog(old, new):
                continue
            if followups.asks_for_a_gain(old, new):
                continue
            is_of_no_other_subject = self.alone.evidence < ENOUGH_EVIDENCE or self.alone.subject is old.about
            if reading.leftovers and new.has("follow", "only") and is_of_no_other_subject:
                accounting.match_leftovers(reading)
                if reading.leftovers and not edited and len(self.places) < _SHORT_FOLLOW_UP:
                    raise accounting.doubt_about(reading)
            fills_a_slot = new.filled or new.cues - _SAYS_NOTHING or followups.asks_for_the_present(old, new)
            if reading.leftovers or not fills_a_slot or (not new.has(*_POINTS_BACK) and self._stands_alone(reading)):
                continue
            self._accept(reading)
            self.picks_a_cause |= _only_picks_a_cause(new)
            if not old.periods and (date := date_of_buckets(old, self.caller)):
                new.periods = [period.model_copy(update={"field": period.field or date}) for period in new.periods]
            kept = old.but(filters=old.names) if _turns_to_the_whole_well(reading) else old
            edited.insert(0, followups.edit(kept, new, self.before.focus))
            if new.measures or new.shown or new.ranks:
                break
        return edited

    def _stands_alone(self, as_an_edit: Reading) -> bool:
        alone, frame = self.alone, self.alone.frame
        asks_after_a_well = self.tagged.lang == "en" and frame.has("doing") and bool(frame.wells)
        lists_the_wells = (
            alone.subject.lists == Entity.WELL and alone.any("hint") and alone.any("list", "count", "show")
        )
        if _only_picks_a_cause(as_an_edit.frame):
            return False
        changes_subject = alone.subject is not as_an_edit.subject and (
            lists_the_wells or (followups.is_complete(frame) and alone.evidence > as_an_edit.evidence)
        )
        return not alone.leftovers and (asks_after_a_well or changes_subject)

    def _as_new_question(self) -> Proposal:
        if self.alone.leftovers and site.has_documents(self.caller.user):
            documents.tag_titles(self.tagged, self.caller)
        is_for_documents = documents.are_named(self.alone)
        if self.alone.leftovers and not is_for_documents and tag_topics(self.tagged, self.places, self.caller):
            self.reader = ClauseReader(self.tagged, self.caller)
        self.constructed = constructions.read(self.reader, self.places)
        clauses = [Clause(self.places, self.constructed)] if self.constructed else self.reader.clauses(self.places)
        for reading in (clause.reading for clause in clauses if not clause.for_documents):
            is_placed = len(clauses) > 1 or bool(self.constructed) or self._is_about_records(reading)
            may_read = site.may_read(self.caller.user, reading.subject)
            if is_placed and may_read and not documents.are_named(reading):
                accounting.match_leftovers(reading)
            if reading.leftovers or not (is_placed and may_read):
                raise Unread(reading, is_placed)
            self._accept(reading)
        frames = joined(clauses, self.caller, self.tagged.known)
        proposal = self._proposal(self._in_context(frames))
        wells = " ".join(dict.fromkeys(well for frame in proposal.frames for well in frame.wells))
        for clause in (clause for clause in clauses if clause.for_documents):
            points_back = wells and clause.reading.any("that") and not clause.reading.frame.wells
            question = f"{clause.text.rstrip('?. ')} {wells}" if points_back else clause.text
            proposal.routes.append(documents.route(question))
        return proposal

    def _proposal(self, frames: list[Frame], notes: Iterable[str] = ()) -> Proposal:
        proposal = proposal_of("grammar", frames, self.caller)
        proposal.notes = list(dict.fromkeys([*self.notes, *notes]))
        proposal.remarks = runs_of(i for i in range(len(self.tagged.tokens)) if i not in self.places)
        return proposal

    def _in_context(self, frames: list[Frame]) -> list[Frame]:
        """A new subject that points back ("and its incidents?") keeps the names and the period."""
        first = frames[0]
        if not self.before.frames:
            return frames
        last = self.before.frames[-1]
        self._pair_with_its_target(first, last)
        if followups.is_complete(first) or not first.has("follow", "that", "same_time", "possessed"):
            return frames
        if len(frames) == 1 and first.has("follow") and last.has("count") and not first.measures:
            first.cues.add("count")
        return [borrow(frame, last, self.tagged.known, self.caller, self.before.focus) for frame in frames]

    def _pair_with_its_target(self, frame: Frame, last: Frame) -> None:
        """A target and its actual are asked for one after the other, and the second need not say of what or when."""
        purposes = last.about.purpose, frame.about.purpose
        if purposes == (Purpose.PLANS, Purpose.OUTPUT):
            frame.periods = [followups.from_the_same_start(period, last) for period in frame.periods]
            if any(span.text in grammar("so_far") for span in self.alone.spans):
                frame.periods = frame.periods or last.periods
        is_placed = frame.filled & {"periods", "wells", "which", "group_by"} or frame.named(Entity.FIELD)
        if purposes == (Purpose.OUTPUT, Purpose.PLANS) and not (is_placed or frame.has("all_time")):
            frame.cues.add("follow")

    def _is_about_records(self, reading: Reading) -> bool:
        frame, subject = reading.frame, reading.subject
        is_ahead = any(period.start and period.start > self.caller.now for period in frame.periods)
        if is_ahead and not reading.any("hint", "field", "flag") and subject.by_name[subject.time].kind == Kind.TIME:
            return False  # "the weather tomorrow" is no drilling event
        if reading.evidence >= ENOUGH_EVIDENCE:
            return True
        is_a_bare_well = bool(frame.wells) and (is_about_wells(subject) or bool(frame.named(Entity.TAG)))
        slots = {"count_of", "which", "filters", "shown", "measures", "aggs", "ranks", "periods"}
        asks = bool(frame.filled & slots) or frame.has("count", "list", "anomaly", "spike", "frozen", "correlation")
        return not reading.leftovers and (is_a_bare_well or (reading.evidence >= WEAK and asks))
