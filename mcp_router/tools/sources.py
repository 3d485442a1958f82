"""The comparison of two sources, as a tool."""

from domains.query import Table
from domains.sources import comparing
from mcp_router.registry import Tool, register

COMPARE_SOURCES = register(
    Tool(
        "compare_sources",
        "Where two sources, such as Finance and Operations, disagree on the rows that both gave, and by how much. "
        "For one source's own figures, give a query tool its `source`.",
        comparing.ComparisonParams,
        comparing.compare_sources,
        Table,
    )
).name
