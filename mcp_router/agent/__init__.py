"""A language model works on a task with Sumur's tools and those of outside MCP servers."""
