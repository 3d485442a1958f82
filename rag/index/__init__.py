"""The keyword and vector indexes: caches of the chunks, which follow a log of changes."""
