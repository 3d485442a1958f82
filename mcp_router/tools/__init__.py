"""Importing this package registers the tools of the query engine and the analyses."""

from mcp_router.tools import analyses, indicators, performance, queries, rigs_and_equipment, sources, status

__all__ = ["analyses", "indicators", "performance", "queries", "rigs_and_equipment", "sources", "status"]
