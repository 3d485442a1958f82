import json
from typing import Any

from pydantic import BaseModel
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.parsing import arguments_of
from core.api.schema import Endpoint
from core.api.views import ApiView
from mcp_router.executor import call_tool, find_tool
from mcp_router.notes import notes_beside
from mcp_router.registry import Tool, tools, tools_for
from mcp_router.schemas import input_schema, output_schema

TOOL_PATH = "/api/tools/{name}"


class ToolView(ApiView):
    """Calls the tool that the route or the path names."""

    name = ""
    about = ""
    tag = "tools"

    @classmethod
    def of(cls, tool: Tool, tag: str = "tools") -> Any:
        return cls.as_view(name=tool.name, params=tool.params, output=tool.output, about=tool.description, tag=tag)

    def check_permissions(self, request: Request) -> None:
        """A call is refused by its tool. The schema leaves a closed tool out, since it names the site's own columns."""
        super().check_permissions(request)
        if getattr(self, "swagger_fake_view", False):
            if not (tool := find_tool(self.name)).is_open_to(request.user):
                raise PermissionDenied
            self.about = tool.described_to(request.user).description

    def get(self, request: Request, name: str = "") -> Response:
        tool = find_tool(name or self.name)
        result = call_tool(tool.name, arguments_of(request, tool.params), self.caller, via="rest")
        notes = notes_beside(result)
        return Response(result, headers={"Sumur-Notes": json.dumps(notes)} if notes else None)

    post = get


def one_path_a_tool(endpoints: list[Endpoint]) -> list[Endpoint]:
    """Describe each tool in OpenAPI, in place of the one path that serves them all."""
    paths = [(TOOL_PATH.format(name=name), ToolView.of(tool)) for name, tool in tools().items()]
    listed = [endpoint for endpoint in endpoints if endpoint[0] != TOOL_PATH]
    return listed + [(path, path[1:], "POST", view) for path, view in paths]


class Listed(BaseModel):
    name: str
    description: str
    read_only: bool
    input_schema: dict[str, Any]
    output_schema: dict[str, Any]


class Listing(BaseModel):
    tools: list[Listed]


class ToolList(ApiView):
    """The tools that your account may use. Each takes GET and POST at `/api/tools/<name>`."""

    output, tag = Listing, "tools"

    def get(self, request: Request) -> Response:
        self.given()
        listed = [
            Listed(
                name=tool.name,
                description=tool.description,
                read_only=tool.read_only,
                input_schema=input_schema(tool),
                output_schema=output_schema(tool),
            )
            for tool in tools_for(self.caller.user).values()
        ]
        return Response(Listing(tools=listed).model_dump())
