from pathlib import Path

from core.phrases import Phrases

say = Phrases(Path(__file__).with_name("phrases.toml"))
