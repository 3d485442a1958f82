"""The tools, the router and the documents over HTTP."""
