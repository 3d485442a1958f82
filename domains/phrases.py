from core.phrases import Phrases
from domains.catalog import WORDS_DIR

say = Phrases(WORDS_DIR / "phrases.toml")
