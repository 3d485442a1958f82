"""Date formats for pages and forms, by language (FORMAT_MODULE_PATH)."""
