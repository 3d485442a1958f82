import unicodedata


def plain(text: str) -> str:
    """Drop the control characters with which a row, a document or a model could redraw the terminal."""
    return "".join(c for c in text if c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
