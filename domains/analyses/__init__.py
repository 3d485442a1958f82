"""Questions that take more than one query. Each analysis has its parameters, and returns a Table with a headline."""
