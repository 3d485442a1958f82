"""Some servers leave a model's reasoning in its reply, between <think> and </think>. It is no part of the answer."""

OPENING, CLOSING = "<think>", "</think>"


def without_thinking(text: str) -> str:
    """Of a reply so far: all that is sure to be the answer. A server may have put the opening tag in its prompt."""
    if CLOSING in text:
        return text.rpartition(CLOSING)[2].lstrip()
    start = text.lstrip()
    return "" if start.startswith(OPENING) or OPENING.startswith(start) else text
