"""A question in, and its reply or its events out."""

import json
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any, Literal

from asgiref.sync import sync_to_async
from django.http import StreamingHttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from chat import pipeline
from chat.conversations import begin_turn
from chat.replies import Ask, Reply
from chat.tool import ask
from core import tracing
from core.api.views import ApiView


class Answer(Reply):
    status: Literal["ok"]


class AskView(ApiView):
    """Answer a question from the records and documents that your account may read."""

    params, output, tag = Ask, Answer, "questions"

    def get(self, request: Request) -> Response:
        return Response({"status": "ok", **ask(self.given(), self.caller)})

    post = get


class StreamView(ApiView):
    """The same as server-sent events, which end with `done` or `error`. An EventSource must then close, or it asks
    again."""

    params, output, output_media_type, tag = Ask, str, "text/event-stream", "questions"

    def get(self, request: Request) -> StreamingHttpResponse:
        given, caller = self.given(), self.caller
        turn = begin_turn(caller.user, pipeline.admit(given.question, caller.user), given.session_id)
        events = pipeline.events(turn, replace(caller, now=given.now or caller.now), given.lang)
        headers = {"Cache-Control": "no-cache, no-transform", "X-Accel-Buffering": "no"}  # no proxy may hold it back
        return StreamingHttpResponse(_frames(events, tracing.trace_id()), "text/event-stream", headers=headers)

    post = get


async def _frames(events: pipeline.Events, trace_id: str) -> AsyncIterator[str]:
    """Under ASGI only an asynchronous iterator streams. The pipeline steps in the request's own thread."""

    @sync_to_async
    def traced(step: Any, *arguments: Any) -> Any:
        with tracing.traced(trace_id):
            return step(*arguments)

    try:
        while event := await traced(next, events, None):
            yield f"event: {event.name}\ndata: {json.dumps(event.data)}\n\n"
    finally:  # also when the client leaves, which so stops the work
        await traced(events.close)
