"""The normalised key by which two spellings of a name are the same name."""

import re
import unicodedata

NAME_LENGTH = 190  # keeps a composite key within MySQL's index limit
MADE_ID_PREFIX = "AUTO-"  # of an ID that an import makes up for a row that has none
UNIVERSAL_UWI = 9  # characters. A shorter id is one system's own, and the next file's may be another system's.

_RUNS = re.compile(r"\d+|[^\W\d_]+")
_ID_PARTS = re.compile(r"\d+|[^\W\d_]+|[^\s_./\u2010-\u2015-]")
_NOT_IN_A_ROUGH_KEY = re.compile(r"[\W_0]+")
_ASCII_NOT_IN_A_ROUGH_KEY = bytes(code for code in range(128) if _NOT_IN_A_ROUGH_KEY.match(chr(code)))
_COUNTRY_PREFIX = re.compile(r"^no[\s_]+(?=\d+/\d)")


def name_key(name: str) -> str:
    """Drop case, spaces and punctuation, but keep numbers apart: 2/1-11 is not 2/11-1."""
    text = unicodedata.normalize("NFKC", name).casefold().strip()
    key = ""
    for run in _RUNS.findall(_COUNTRY_PREFIX.sub("", text)):
        key += "-" + run if run[0].isdigit() and key[-1:].isdigit() else run
    return (key or text)[:NAME_LENGTH]


def id_key(text: str) -> str:
    """Drop case and the kind of separator, but keep an id's parts apart: AB-C1 is not A-BC1, nor PO-07 PO-7."""
    return " ".join(_ID_PARTS.findall(unicodedata.normalize("NFKC", text).casefold())) or text


def loose_key(text: str) -> str:
    """A name's key without leading zeros, since E5 is how people say E05."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", name_key(text))


def rough_key(text: str) -> str:
    """Quick to make, and the same for any two texts that have one loose key. Others may share it too."""
    if text.isascii():  # the same, and several times as quick
        kept = text.encode().lower().translate(None, _ASCII_NOT_IN_A_ROUGH_KEY).decode()
    else:
        kept = _NOT_IN_A_ROUGH_KEY.sub("", unicodedata.normalize("NFKC", text).casefold())
    return kept[2:] if kept.startswith("no") and kept[2:3].isdigit() else kept


def uwi_key(text: str) -> str:
    """42-501-20130 is 4250120130, and a spreadsheet drops a leading zero. “TBD” is no id, nor is a rounded one."""
    if not re.search(r"\d", text) or re.fullmatch(r"\d[.,]\d+E\+\d+", text.strip(), re.IGNORECASE):
        return ""
    return re.sub(r"[\W_]", "", text).casefold().lstrip("0")


def is_same_uwi(one: str, other: str) -> bool:
    """An API number may be given with or without the digits of its sidetrack and its event."""
    shorter, longer = sorted((one, other), key=len)
    return one == other or (len(shorter) >= UNIVERSAL_UWI and longer.startswith(shorter))
