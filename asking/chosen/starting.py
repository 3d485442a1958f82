"""A first route to go on from by hand: for a question that had none, or for another subject or indicator."""

from contextlib import suppress
from typing import Literal, get_args, get_origin

from pydantic import ValidationError

from asking.chosen.parameters import is_a_query, subjects_read
from asking.grammar.binding import assemble
from asking.grammar.borrowing import borrow
from asking.grammar.frames import Frame, Unclear
from asking.grammar.lowering.chosen import dumped, frame_of, with_names
from asking.grammar.lowering.queries import queries_for
from asking.grammar.proposing import Grammar
from asking.memory import Memory
from asking.tagging import tag
from asking.tagging.directory import Directory
from core.caller import Caller
from core.refusals import Refusal
from domains.catalog import SUBJECTS, Purpose, Subject
from mcp_router.plans import Route
from mcp_router.registry import tools
from mcp_router.tools.queries import route_for

_FAILURES = (Unclear, ValidationError, Refusal)


def likeliest_subject(question: str, caller: Caller) -> Subject:
    """A well's name, with no other word understood, is more likely to ask about its output than about the register."""
    reading = Grammar(tag(question, caller), caller, Memory()).alone
    outputs = (subject for subject in SUBJECTS.values() if subject.purpose == Purpose.OUTPUT)
    return (
        next(outputs, reading.subject)
        if reading.subject.lists and not reading.any("hint", "field")
        else reading.subject
    )


def from_question(question: str, tool: str, caller: Caller) -> Route:
    """With what can be read of the question. Its other words are passed over."""
    tagged = tag(question, caller)
    subject = next(iter(subjects_read(tool)), None) or likeliest_subject(question, caller)
    with suppress(*_FAILURES):
        return _route(tool, assemble(tagged, list(range(len(tagged.tokens))), subject, caller).frame, caller)
    return bare(tool)


def from_route(route: Route, tool: str, caller: Caller) -> Route:
    """With those of the route's names, and its period, that mean something to this tool."""
    if not (source := frame_of(route)):
        return bare(tool)
    frame = Frame(subject=next(iter(subjects_read(tool)), source.about).name)
    with suppress(*_FAILURES):
        if frame.about is source.about:
            return _route(tool, frame.but(filters=source.filters, periods=source.periods), caller)
        frame = borrow(frame, source, Directory(caller.user), caller)
        takes_a_period = not is_a_query(tool) or (frame.about.time and not frame.about.lists)
        if takes_a_period and not frame.periods:  # a well's overview has a period, though the list of wells has none
            frame.periods = [period.model_copy(update={"field": None}) for period in source.periods]
        return _route(tool, frame, caller)
    return bare(tool)


def bare(tool: str) -> Route:
    """A subject's rows, or an analysis with the first of each option that it must be given."""
    required = {
        name: field.annotation for name, field in tools()[tool].params.model_fields.items() if field.is_required()
    }
    return Route(
        tool=tool, params={n: get_args(kind)[0] for n, kind in required.items() if get_origin(kind) is Literal}
    )


def _route(tool: str, frame: Frame, caller: Caller) -> Route:
    narrowed = Frame(subject=frame.subject, filters=frame.filters, periods=frame.periods)
    if is_a_query(tool):
        with suppress(*_FAILURES):
            if (route := route_for(queries_for(frame, caller)[-1])).tool == tool:
                return route
        return route_for(queries_for(narrowed, caller)[-1])
    route, declared = bare(tool), tools()[tool].params.model_fields
    if "period" in declared and frame.periods:
        route.params["period"] = dumped(frame.periods)[-1]
    if "filters" in declared:
        route.params |= {"subject": frame.subject} if "subject" in declared else {}
        route.params |= {"filters": dumped(frame.filters)} if frame.filters else {}
        return route
    for condition in frame.filters:
        with suppress(Unclear):
            route.params |= with_names(route, narrowed.but(filters=[condition]))
    return route
