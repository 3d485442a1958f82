import json
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from core.commands import BaseCommand
from mcp_router.registry import tools
from mcp_router.schemas import input_schema

DIALECT = "https://json-schema.org/draft/2020-12/schema"


class Command(BaseCommand):
    help = "Write each tool's input schema as tool_<name>.schema.json. Sumur itself never reads them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", nargs="?", type=Path, help="default: MCP_SCHEMAS_DIR")

    def handle(self, folder: Path | None, **_: Any) -> None:
        folder = folder or settings.MCP_SCHEMAS_DIR
        folder.mkdir(parents=True, exist_ok=True)
        for name, tool in tools().items():
            schema = {"$schema": DIALECT, **input_schema(tool), "title": name, "description": tool.description}
            path = folder / f"tool_{name}.schema.json"
            path.write_text(json.dumps(schema, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
            self.stdout.write(str(path))
