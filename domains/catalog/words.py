"""Where the subjects' labels and words are kept."""

import tomllib
from pathlib import Path
from typing import Any

WORDS_DIR = Path(__file__).parent.parent / "words"


def read_words(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def split_words(text: str) -> list[str]:
    return [word for part in text.split(",") if (word := " ".join(part.split()))]
