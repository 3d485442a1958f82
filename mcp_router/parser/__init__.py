from typing import Any

from core.caller import Caller
from core.formats import Lang
from mcp_router.plans import Plan, Route, Understanding


def understand(question: str, caller: Caller, memory: dict[str, Any], lang: Lang | None = None) -> Understanding:
    return Understanding(lang or "en", Plan(mode="rag", routes=[Route(kind="rag", query=question)]), unsure=True)
