"""POST /mcp/route: a tool, a question or a plan. It is plain JSON; the Model Context Protocol is at /mcp."""

import time
from dataclasses import replace
from typing import Any

from pydantic import Field
from pydantic_core import to_jsonable_python
from rest_framework.request import Request
from rest_framework.response import Response

from core import audit, llm
from core.api.views import ApiView
from core.caller import Caller
from core.formats import Lang
from core.logs import log_event, milliseconds_since
from core.rates import count_question
from core.refusals import Refusal
from core.validation import MAX_QUESTION_LENGTH, Params, Question, validated
from mcp_router.executor import UnknownTool, call_tool, execute_audited, find_tool
from mcp_router.named.documents import cited_answer
from mcp_router.normalizer import normalize, repair
from mcp_router.planning import Asked, plan_question
from mcp_router.plans import Plan, Route, Source
from mcp_router.registry import tools, tools_for
from rag.quotes import Quoted


class Routing(Params):
    tool: str | None = Field(None, max_length=100, description="Call this tool with `params`.")
    params: dict[str, Any] = {}
    question: Question | None = Field(None, description="With no tool and no plan, both are made from it.")
    plan: Plan | None = None
    routes: list[Route] | None = Field(None, description="Short for a plan with these routes.")


class AskedInParams(Params):
    question: Question
    lang: Lang | None = None


class Router(ApiView):
    """Call a tool, run a plan, or plan and run a question. One tool's result comes back as that tool gives it;
    several come back as `items`."""

    params, tag = Routing, "tools"

    def post(self, request: Request) -> Response:
        given, started = self.given(), time.perf_counter()
        question = given.question or str(given.params.get("question") or "")[: MAX_QUESTION_LENGTH + 1]
        self.logged: dict[str, Any] = {"question": question, "request_tool": given.tool}
        try:
            return self._route(given, question)
        except Refusal as refusal:
            self.logged["error"] = str(refusal)
            raise
        finally:
            log_event(
                "mcp.route",
                **self.logged,
                catalog_count=len(tools_for(self.caller.user)),
                registered_count=len(tools()),
                has_api_key=llm.is_configured(),
                duration_ms=milliseconds_since(started),
            )

    def _route(self, given: Routing, question: str) -> Response:
        if given.plan or given.routes is not None:
            if given.tool or given.params.keys() - {"question"} or (given.plan and given.routes):
                raise Refusal("Send one of tool, plan and routes. A plan's params go in its routes.")
            return self._run_plan(given.plan or Plan(routes=given.routes or []), question)
        arguments = {name: value for name, value in given.params.items() if name != "question"}
        if not given.tool:
            return self._run_question(arguments | {"question": question})
        try:
            tool = find_tool(given.tool)
        except UnknownTool as unknown:
            self.logged["error"] = str(unknown)
            return Response({"success": False, "error": str(unknown)})
        if question and (own := next((name for name in ("question", "query") if name in tool.params.model_fields), "")):
            arguments.setdefault(own, question)
        elif question and not arguments:  # the tool's defaults would answer some other question
            return self._run_question({"question": question})
        self.logged |= {"chosen_tool": tool.name, "decision_by": "explicit"}
        return Response(call_tool(tool.name, arguments, self.caller, via="router"))

    def _run_plan(self, plan: Plan, question: str) -> Response:
        question = question or plan.reason or next((route.query or "" for route in plan.routes), "")
        repaired = repair(plan, question)
        if not repaired.routes:
            raise Refusal("routes: a plan needs at least one")
        count_question(self.caller.user)
        sources = self._execute(normalize(repaired, question), self.caller, "explicit-plan")
        dropped = len(repaired.routes) - len(sources)
        return Response(_as_items(sources, self.caller) | ({"routes_dropped": dropped} if dropped else {}))

    def _run_question(self, arguments: dict[str, Any]) -> Response:
        asked = validated(AskedInParams, arguments)
        count_question(self.caller.user)
        planned = plan_question(Asked(asked.question, asked.lang), self.caller, llm.Usage())
        understanding = planned.understanding
        ended = audit.Outcome.REFUSED if understanding.is_forbidden else audit.Outcome.DONE
        audit.record(self.caller.user, audit.Action.QUESTION, asked.question, ended, via="router")
        if understanding.outcome:
            self.logged |= {"decision_by": "default", "error": understanding.message}
            unplanned = {"outcome": understanding.outcome, "suggestions": understanding.suggestions}
            return Response({"success": False, "error": understanding.message, **unplanned})
        caller = replace(self.caller, lang=understanding.lang)
        wanted = [route for route in understanding.plan.routes if not route.params.get("related")]
        sources = self._execute(Plan(routes=wanted), caller, "llm" if planned.by == "model" else "keyword")
        if len(sources) != 1:
            return Response(_as_items(sources, caller))
        (source,) = sources
        body = {"detail": source.error, "reason": source.reason} if source.error else _result(source, caller)
        return Response(body, source.status)

    def _execute(self, plan: Plan, caller: Caller, decision_by: str) -> list[Source]:
        self.logged |= {"chosen_tool": ",".join(r.tool or r.kind for r in plan.routes), "decision_by": decision_by}
        return execute_audited(plan, caller, via="router")


def _result(source: Source, caller: Caller) -> Any:
    if source.route.kind == "rag":
        return to_jsonable_python(cited_answer(Quoted.model_validate(source.data), caller.lang))
    return source.data


def _as_items(sources: list[Source], caller: Caller) -> dict[str, Any]:
    items = [
        {"route": source.route.model_dump(mode="json", exclude_none=True)}
        | ({} if source.reason == UnknownTool.reason else {"status": source.status})
        | ({"error": source.error} if source.error else {"result": _result(source, caller)})
        for source in sources
    ]
    return {"mode": "mcp", "routes_executed": len(items), "items": items}
