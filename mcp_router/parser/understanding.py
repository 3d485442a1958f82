"""From a question to its plan, or to the reply that says why there is none."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from pydantic import ValidationError

from core.access import can
from core.caller import Caller
from core.formats import Lang
from core.phrases import listed, sentence
from core.refusals import Refusal
from domains.catalog import Kind
from domains.phrases import say as say_of_records
from domains.query import Filter, Period, run
from domains.query.describe import period_text, understood
from mcp_router.parser import accounting, asides, documents, smalltalk
from mcp_router.parser.assembly import followups
from mcp_router.parser.assembly.binding import assemble
from mcp_router.parser.assembly.clauses import ENOUGH_EVIDENCE, Clause, Cutter
from mcp_router.parser.assembly.frames import Frame, Unclear
from mcp_router.parser.assembly.lowering.queries import queries_for
from mcp_router.parser.assembly.lowering.routes import routes_for
from mcp_router.parser.assembly.reading import HARMLESS, Reading
from mcp_router.parser.memory import Memory, Pending
from mcp_router.parser.tagging import Tagged, tag
from mcp_router.parser.tokens import say
from mcp_router.plans import Plan, Route, Understanding
from mcp_router.tools.queries import query_in

MAX_TOKENS = 200  # longer messages are pasted text, and go to the documents
_ORDINALS = {
    "1": 0,
    "first": 0,
    "pertama": 0,
    "2": 1,
    "second": 1,
    "kedua": 1,
    "3": 2,
    "third": 2,
    "ketiga": 2,
    "4": 3,
    "5": 4,
}
_YES = {"yes", "yeah", "yep", "ya", "iya", "betul", "benar"}


@dataclass
class Parsed(Understanding):
    otherwise: Understanding | None = None  # the reply if the documents turn out not to say
    must_quote: str = ""  # a word without which a passage is no answer
    is_backed_by_documents: bool = False  # the last route answers only if the tables cannot


def understand(question: str, caller: Caller, memory: dict[str, Any], lang: Lang | None = None) -> Parsed:
    before = Memory.read(memory)
    tagged = tag(question, caller, lang, before.lang)
    if before.pending and (completed := _completed(before.pending, tagged)):
        tagged = tag(completed, caller, lang or before.lang)
    return _Parse(tagged, Caller(caller.user, caller.now, tagged.lang), before).result()


def _completed(pending: Pending, reply: Tagged) -> str | None:
    """The waiting question, if this reply is one of its choices or another name."""
    names = [t for t in reply.tags if t.sense.kind == "value"]
    name = max(names, key=lambda t: t.end - t.start, default=None)
    idle = {i for t in reply.tags if t.sense.kind in (*HARMLESS, "not") for i in range(t.start, t.end)}
    rest = [
        token.text
        for i, token in enumerate(reply.tokens)
        if not token.is_mark and i not in idle and not (name and name.start <= i < name.end)
    ]
    words = [token.text for token in reply.tokens]
    if name and not rest:
        typed = reply.typed(name.start, name.end)
        meant = [choice for choice in pending.choices if any(choice in t.sense.value.values for t in names)]
        return pending.before + (meant[0] if len(meant) == 1 else typed) + pending.after
    chosen = next(
        (_ORDINALS[word] for word in words if word in _ORDINALS),
        0 if _YES & set(words) and len(pending.choices) == 1 else None,
    )
    if chosen is not None and chosen < len(pending.choices) and set(rest) <= {*_ORDINALS, *_YES}:
        return pending.before + pending.choices[chosen] + pending.after
    return None


def _asks_of_records(frame: Frame) -> bool:
    return bool(
        frame.has("count", "list", "anomaly", "spike", "frozen", "correlation")
        or frame.count_of
        or frame.which
        or frame.filters
        or frame.shown
        or frame.measures
        or frame.aggs
        or frame.ranks
    )


class _Parse:
    def __init__(self, tagged: Tagged, caller: Caller, before: Memory) -> None:
        self.tagged, self.caller, self.before, self.lang = tagged, caller, before, tagged.lang
        self.cutter = Cutter(tagged, caller)
        self.notes: list[str] = []

    def result(self) -> Parsed:
        tagged = self.tagged
        if cue := smalltalk.social_cue(tagged):
            return self._social(cue)
        if smalltalk.asks_for_a_change(tagged, bool(self.before.frames)):
            return self._reply("declined", say(self.lang, "read_only"))
        if not 0 < len(tagged.tokens) <= MAX_TOKENS:
            return self._from_documents(None)
        places = asides.without_asides(tagged)
        try:
            if frames := self._follow_up(places):
                return self._planned(frames)
            return self._fresh(places)
        except Unclear as doubt:
            return self._clarify(doubt)
        except ValidationError:
            return self._clarify(Unclear("cannot_combine"))
        except Refusal as refusal:
            declined = self._reply("declined", str(refusal))
            return self._from_documents(declined) if refusal.reason == "not_recorded" else declined

    def _follow_up(self, places: list[int]) -> list[Frame]:
        """Read the message as an edit of each part of the last question that it fits."""
        edited = []
        for old in reversed(self.before.frames):
            if not can(self.caller.user, "view", old.about.model):
                continue
            reading = assemble(self.tagged, places, old.about, self.caller, old)
            new = reading.frame
            if followups.is_complete(new):
                continue
            if reading.leftovers and new.has("follow", "only"):
                rival = self.cutter.best_reading(places)
                if rival.evidence < ENOUGH_EVIDENCE or rival.subject is old.about:
                    accounting.match_leftovers(reading)
                    if reading.leftovers and not edited and len(places) < 8:
                        raise accounting.doubt_about(reading)
            says_something = new.model_dump(exclude={"subject", "cues"}, exclude_defaults=True) or new.cues - {
                "follow",
                "that",
                "only",
                "of",
                "doing",
                "exists",
                "possessed",
                "current",
            }
            if reading.leftovers or not says_something:
                continue
            if not new.has("follow", "that", "only", "possessed") and self._stands_better_alone(places, reading):
                continue
            self._accept(reading)
            edited.append(followups.edit(old, new, self.before.focus))
            if new.measures or new.shown or new.ranks:
                break
        return edited[::-1]

    def _stands_better_alone(self, places: list[int], reading: Reading) -> bool:
        rival = self.cutter.best_reading(places)
        of_the_register = (
            rival.subject.name == "wells" and rival.any("hint") and rival.frame.has("list", "count", "show")
        )
        of_a_well = self.lang == "en" and rival.frame.has("doing") and rival.frame.wells
        return bool(
            not rival.leftovers
            and (
                of_a_well
                or (rival.subject is not reading.subject and (of_the_register or followups.is_complete(rival.frame)))
            )
        )

    def _fresh(self, places: list[int]) -> Parsed:
        cutter = self.cutter
        if cutter.best_reading(places).leftovers and documents.any_for(self.caller):
            documents.tag_titles(self.tagged, self.caller)
        clauses = cutter.clauses(places)
        readings = [clause.reading for clause in clauses if not clause.for_documents]
        for reading in readings:
            if stopped := self._stopped(reading, is_whole=len(clauses) == 1):
                return stopped
            self._accept(reading)
        frames = self._joined([clause for clause in clauses if not clause.for_documents])
        if named := next((c.reading.frame for c in clauses if c.for_documents and c.reading.frame.wells), None):
            frames = [
                followups.borrow(f, named.but(periods=[]), self.tagged.known) if f.has("that") else f for f in frames
            ]
        if (
            self.before.frames
            and not followups.is_complete(frames[0])
            and frames[0].has("follow", "that", "same_time", "possessed")
        ):
            frames = [
                followups.borrow(frame, self.before.frames[-1], self.tagged.known, self.before.focus)
                for frame in frames
            ]
            last = self.before.frames[-1]
            if len(frames) == 1 and frames[0].has("follow") and last.has("count") and not frames[0].measures:
                frames[0].cues.add("count")
        parsed = self._planned(frames)
        wells = [well for frame in frames for well in frame.wells]
        for clause in (clause for clause in clauses if clause.for_documents):
            points_back = clause.reading.any("that") and wells and not clause.reading.frame.wells
            parsed.plan.routes.append(
                documents.route(f"{clause.text.rstrip('?. ')} {' '.join(wells)}" if points_back else clause.text)
            )
            parsed.plan.mode = "hybrid"
        return parsed

    def _stopped(self, reading: Reading, is_whole: bool) -> Parsed | None:
        """The reply, if this clause cannot be answered from the tables."""
        frame, subject = reading.frame, reading.subject
        is_bare_name = frame.wells and not reading.leftovers and subject.name in ("wells", "production")
        is_placed = (
            reading.evidence >= ENOUGH_EVIDENCE
            or is_bare_name
            or not is_whole
            or (not reading.leftovers and reading.evidence >= 1 and _asks_of_records(frame))
        )
        is_a_forecast = any(
            period.start and period.start > self.caller.now for period in frame.periods
        ) and not reading.any("hint", "field", "flag")
        is_placed = is_placed and not (
            is_a_forecast and subject.by_name[subject.time].kind == Kind.TIME
        )  # "the weather tomorrow"
        if is_placed and not can(self.caller.user, "view", subject.model):
            refused = self._reply("declined", say_of_records(self.lang, "forbidden", subject=subject.label(self.lang)))
            is_documentary = (
                any(t.sense.kind in ("title", "document") for t in self.tagged.tags)
                or accounting.understood_share(reading) < 0.35
            )
            return self._from_documents(refused) if is_documentary else refused
        if is_placed and not reading.leftovers:
            return None
        is_documentary = any(t.sense.kind == "title" for t in self.tagged.tags) or any(
            s.get("document") for s in reading.leftovers
        )
        if is_placed and not is_documentary:
            accounting.match_leftovers(reading)
            if not reading.leftovers:
                return None
        unrecorded = next((span for span in reading.leftovers if span.get("unrecorded")), None)
        if unrecorded:
            otherwise = self._reply(
                "declined", say(self.lang, "unrecorded", text=self.tagged.typed(unrecorded.start, unrecorded.end))
            )
        elif (
            reading.leftovers
            and not is_documentary
            and (
                (is_placed and accounting.understood_share(reading) > 0.3)
                or (frame.wells and accounting.understood_share(reading) >= 0.5)
            )
        ):
            doubt = accounting.doubt_about(reading)
            otherwise = self._clarify(doubt)
            if (
                doubt.key == "unknown_name"
                and doubt.choices
                and len(accounting.runs(reading)) == 1
                and reading.evidence >= 2
                and (frame.periods or frame.has("amount", "count"))
                and not frame.has("why")
            ):
                return otherwise
            otherwise.suggestions = otherwise.suggestions or self._without_leftovers(reading)
        else:
            otherwise = None
        if otherwise and not documents.might_answer(reading):
            return otherwise
        parsed = self._from_documents(otherwise)
        parsed.must_quote = unrecorded.text[:4] if unrecorded else ""
        return parsed

    def _without_leftovers(self, reading: Reading) -> list[str]:
        """Offer the question as far as it was understood."""
        if reading.evidence < 2 or any(span.senses for span in reading.leftovers):
            return []
        dropped = set()
        for span in reading.leftovers:
            dropped.update(range(span.start, span.end))
            at = reading.spans.index(span)
            while at and (reading.spans[at - 1].is_idle or reading.spans[at - 1].get("by", "of", "because")):
                at -= 1
                dropped.update(range(reading.spans[at].start, reading.spans[at].end))
        text, tokens = self.tagged.text, self.tagged.tokens
        for start, end in sorted({(tokens[i].start, tokens[i].end) for i in dropped}, reverse=True):
            text = text[:start] + text[end:]
        return [" ".join(text.split()).replace(" ?", "?")]

    def _accept(self, reading: Reading) -> None:
        if reading.doubts:
            raise reading.doubts[0]
        self.notes += [note for note in reading.notes if note not in self.notes]

    def _joined(self, clauses: list[Clause]) -> list[Frame]:
        """Clauses share the names and periods that they lack, and one may be about another's result."""
        frames: list[Frame] = []
        for clause in clauses:
            frame = clause.reading.frame
            if not frames:
                frames.append(frame)
            elif clause.feeds_previous == "day":
                frames[-1].periods = self._days_of(frame)
            elif clause.feeds_previous:
                frames[-1].filters.append(self._winners(frame))
                frames.insert(-1, frame)
            else:
                frames.append(self._after(frames[-1], frame))
        for n in range(len(frames) - 2, -1, -1):
            if not any(f.among for f in frames[n + 1].filters) and not frames[n + 1].has("that", "same_time"):
                frames[n] = followups.borrow(frames[n], frames[n + 1], self.tagged.known)
        return frames

    def _after(self, earlier: Frame, frame: Frame) -> Frame:
        picks_a_member = earlier.ranks and not earlier.ranks[0].of_rows and (earlier.which or earlier.shown)
        if picks_a_member and not frame.ranks and not frame.wells and frame.has("that", "possessed"):
            winners = self._winners(earlier)
            if winners.field not in frame.about.by_name:
                raise Unclear("cannot_combine")
            frame.filters.append(winners)
            earlier = earlier.but(filters=[])
        elif frame.subject == earlier.subject:
            own = {f.field for f in frame.filters}
            inherits = (frame.has("that") and not frame.has("noun")) or not own
            frame.filters += [
                f
                for f in earlier.filters
                if f.field not in own and (inherits or (f.field == frame.about.exceptions and not frame.has("noun")))
            ]
            if not (frame.measures or frame.has("count", "noun", "list") or frame.which or frame.shown):
                frame.measures, frame.units = earlier.measures, frame.units or earlier.units
            if (
                earlier.has("count")
                and not frame.measures
                and not frame.has("list")
                and not frame.which
                and not frame.ranks
                and not frame.pick
            ):
                frame.cues.add("count")
        elif (
            earlier.has("count")
            and not frame.measures
            and not frame.units
            and not frame.has("list", "amount")
            and not frame.which
        ):
            frame.cues.add("count")
        return followups.borrow(frame, earlier, self.tagged.known)

    def _winners(self, ranking: Frame) -> Filter:
        (query,) = queries_for(ranking, self.caller)
        if not query.group_by:
            rows = run(query, self.caller).rows
            return Filter(field="well_id", values=[row["well_id"] for row in rows])
        return Filter(field=query.group_by[0], among=query)

    def _days_of(self, frame: Frame) -> list[Period]:
        if frame.ranks or frame.pick:
            (query,) = queries_for(frame, self.caller)
        else:
            query = queries_for(frame, self.caller)[0].but(measures=[], group_by=[], limit=12)
        table = run(query, self.caller)
        days = sorted({row[query.bucket or query.about.time][:10] for row in table.rows})
        if not days or (table.row_count > len(table.rows) and not query.order):
            raise Unclear("no_such_day")
        return [Period.of_days(day, day) for day in map(date.fromisoformat, days)]

    def _planned(self, frames: list[Frame]) -> Parsed:
        routed = [routes_for(frame, self.caller) for frame in frames]
        routes = [route for each in routed for route in each]
        queries = list(map(query_in, routes))
        texts = [understood(query, self.lang) for query in queries if query]
        parsed = Parsed(
            self.lang,
            Plan(routes=routes),
            understood="; ".join(texts)
            if all(queries)
            else "; ".join(self._summary(f, r) for f, r in zip(frames, routed, strict=True)),
            notes=self.notes,
            subjects=list(dict.fromkeys(frame.subject for frame in frames)),
            names=[
                str(v)
                for frame in frames
                for f in frame.filters
                if frame.about.by_name[f.field].kind in (Kind.NAME, Kind.ID)
                for v in f.values
            ],
            periods=[period.model_dump(mode="json") for frame in frames for period in frame.periods],
            memory=Memory(lang=self.lang, frames=frames).stored(),
        )
        if len(frames) == 1 and documents.any_for(self.caller):
            if len(queries) == 1 and queries[0] and documents.tables_lack(queries[0], self.caller):
                parsed.plan.routes.append(documents.route(self.tagged.text))
                parsed.is_backed_by_documents = True
            elif related := documents.related_route(self.tagged.text, frames[0]):
                parsed.plan.routes.append(related)
            parsed.plan.mode = "hybrid" if parsed.plan.routes[-1].kind == "rag" else "mcp"
        return parsed

    def _summary(self, frame: Frame, routes: list[Route]) -> str:
        if query := query_in(routes[0]):
            return understood(query, self.lang)
        names = [str(value) for f in frame.filters if f.op == "in" for value in f.values if isinstance(value, str)]
        what = ", ".join(
            [
                *(rate.upper() for rate in ("trir", "ltif") if frame.has(rate)),
                *(frame.about.label(self.lang, name) for name in frame.measures),
            ]
        )
        parts = [
            say(self.lang, f"tool_{routes[0].tool}"),
            what,
            *names,
            *(period_text(period, self.lang) for period in frame.periods),
        ]
        return " · ".join(filter(None, parts))

    def _from_documents(self, otherwise: Understanding | None) -> Parsed:
        plan = Plan(mode="rag", routes=[documents.route(self.tagged.text)])
        return Parsed(
            self.lang,
            plan,
            understood=say(self.lang, "documents"),
            unsure=True,
            confidence=0.5,
            subjects=["documents"],
            memory=Memory(lang=self.lang).stored(),
            otherwise=otherwise,
            **self._found(),
        )

    def _found(self) -> dict[str, Any]:
        """The names and periods that are plain, whatever else is not: a model's plan may not lose them."""
        if not 0 < len(self.tagged.tokens) <= MAX_TOKENS:
            return {}
        frame = self.cutter.best_reading(asides.without_asides(self.tagged)).frame
        named = [f for f in frame.filters if frame.about.by_name[f.field].kind in (Kind.NAME, Kind.ID)]
        names = frame.wells or [str(value) for f in named for value in f.values]
        return {"names": names, "periods": [period.model_dump(mode="json") for period in frame.periods]}

    def _reply(self, outcome: Any, message: str) -> Parsed:
        memory = self.before.model_copy(update={"lang": self.lang, "pending": None})
        return Parsed(self.lang, outcome=outcome, message=message, memory=memory.stored())

    def _social(self, cue: str) -> Parsed:
        if cue == "thanks":
            return self._reply("answered", say(self.lang, "welcome"))
        parsed = self._reply(None, say(self.lang, "hello") if cue == "greeting" else "")
        parsed.plan = Plan(routes=[Route(tool="data_coverage")])
        return parsed

    def _clarify(self, doubt: Unclear) -> Parsed:
        choices = list(doubt.choices[: 2 * accounting.MAX_CHOICES])
        offered = listed(choices, self.lang, "or") if choices else ""
        message = say(self.lang, doubt.key, choices=offered, **doubt.values)
        if doubt.key == "unknown_name" or (choices and doubt.key == "not_understood"):
            message += " " + sentence(
                say(self.lang, "did_you_mean" if choices else "which_name", choices=offered, **doubt.values)
            )
        parsed = self._reply("clarify", message)
        parsed.unsure, parsed.confidence = doubt.key in ("not_understood", "cannot_combine", "bad_date"), 0.3
        if parsed.unsure:
            parsed.names, parsed.periods = self._found().values()
        if doubt.span:
            text, tokens = self.tagged.text, self.tagged.tokens
            pending = Pending(
                before=text[: tokens[doubt.span[0]].start], after=text[tokens[doubt.span[1] - 1].end :], choices=choices
            )
            parsed.suggestions = [pending.before + choice + pending.after for choice in choices]
            parsed.memory = self.before.model_copy(update={"lang": self.lang, "pending": pending}).stored()
        return parsed
