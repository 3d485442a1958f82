from core.api.views import paths
from importing.api import PushView
from mcp_router.executor import find_tool
from mcp_router.protocol.authorization import METADATA, metadata
from mcp_router.protocol.http import McpView
from mcp_router.rest.documents import DocumentList, DocumentUpload
from mcp_router.rest.router import Router
from mcp_router.rest.tools import ToolList, ToolView

TOOL_ROUTES = {
    "api/production": "get_production",
    "api/timeseries": "get_timeseries",
    "api/timeseries/anomalies": "detect_anomalies_and_correlate",
    "api/drilling-events": "get_drilling_events",
    "api/npt/summarize": "summarize_npt_events",
    "api/hsse": "search_hsse_incidents",
    "api/po/status": "get_po_status",
    "api/po/vendor-compare": "get_po_vendor_compare",
    "mcp/get_po_vendor_summary": "get_po_vendor_summary",
    "mcp/get_po_top_amount": "get_po_top_amount",
    "api/work-orders/search": "search_work_orders",
    "api/answer-with-docs": "answer_with_docs",
    "rag/search_v2": "rag_search_v2",
}

urlpatterns = [
    *(url for route, name in TOOL_ROUTES.items() for url in paths(ToolView.of(find_tool(name), "records"), route)),
    *paths(ToolList.as_view(), "api/tools"),
    *paths(ToolView.as_view(), "api/tools/<str:name>"),
    *paths(PushView.as_view(), "api/import/<str:kind>"),
    *paths(Router.as_view(), "mcp/route"),
    *paths(McpView.as_view(), "mcp"),
    *paths(metadata, METADATA, f"{METADATA}/mcp"),
    *paths(DocumentList.as_view(), "admin/docs"),
    *paths(DocumentUpload.as_view(), "admin/docs/upload"),
]
