"""The Model Context Protocol. Its SDK is slow to import, so only `server` and `client` do, and they load late."""
