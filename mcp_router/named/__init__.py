"""Tools with fixed names and flat results, for scripts and dashboards. Importing this package registers them."""

from mcp_router.named import documents, drilling, hsse, maintenance, orders, production, sensors

__all__ = ["documents", "drilling", "hsse", "maintenance", "orders", "production", "sensors"]
