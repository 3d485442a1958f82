"""The kinds of value that a question can ask for, and how a passage shows that it holds one."""

import re
from dataclasses import dataclass

from rag.tags import MONTHS

_COUNT = (
    r"(?:\d[\d.,]*|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|sixty|half"
    r"|satu|dua|tiga|empat|lima|enam|tujuh|delapan|sembilan|\w*puluh|\w*belas|setengah)"
)
_TIME_UNIT = r"(?:sec|second|min|minute|hr|h|hour|day|week|month|year|shift|detik|menit|jam|hari|minggu|bulan|tahun)"
_SPAN = (
    rf"\b{_COUNT}(?:st|nd|rd|th)?\)?[ -]*(?:\w+ )?{_TIME_UNIT}s?\b|\b(?:an?|se) ?{_TIME_UNIT}\b"
    rf"|\b{_TIME_UNIT}s?\)?: \d|\b(?:life of|until|selama|sampai|hingga)\b"
)
_RECURRING = (
    r"\b(?:every|each|once|twice|times|annual\w*|(?:hour|dai|week|month|quarter|year)ly|periodic\w*|continuous\w*"
    r"|setiap|tiap|sekali|kali|berkala|harian|mingguan|bulanan|tahunan|triwulan\w*)\b"
)
_MOMENT = (
    rf"\b(?:{'|'.join(MONTHS.keys() - {'may'})}|may \d+|(?:19|20)\d\d|q[1-4]|\d\d?[:.]\d\d|\d\d?/\d\d?/\d\d)\b"
    r"|\b(?:before|after|prior|when|whenever|upon|until|during|if|immediately|promptly"
    r"|sebelum|setelah|sesudah|sejak|saat|ketika|apabila|jika|segera|dalam hal)\b"
)
_MONEY = (
    r"[$€£]\s?\d|\b(?:usd|idr|nok|rp)\.?\s?\d|\d\s?(?:usd|idr|nok|dollars?|rupiah)\b"
    r"|(?:cost|price|biaya|harga|usd|idr)[^;]{0,20}: \d"
)
_SUMS = (
    r"costs?|price|budget|fine|fee|salary|(?:day|rig|royalty|tax) rate"
    r"|financial loss|biaya|harga|anggaran|denda|gaji|tarif|nilai (?:kerugian|kontrak|investasi)"
)
# A quantity that was measured, and the units or the form's label that show a value of it.
_QUANTITIES = {
    "pressure|tekanan": r"(?<![a-z])(?:psi[ag]?|bar[ags]?|[km]pa|atm|ppg|emw)\b|press\w*[^;:]{0,20}: \d",
    "temperature|suhu|temperatur": r"°|\bdeg|\d ?o?[cf]\b|derajat|(?:temp|suhu)\w*[^;:]{0,20}: \d",
    "(?:production|flow|oil|gas) rate|laju (?:produksi|alir)": (
        r"b[owlc]?pd\b|scfd|[gbl]pm\b|/(?:d|day|h|hr|min|hari)\b|per (?:day|hour|minute|hari)"
        r"|(?:rate|laju)[^;:]{0,20}: \d"
    ),
}
_UNITS = ("psi[ag]?|bar[ags]?|kpa", "bbls?|barrels?|barel|s?m3|m³|bopd", "ppm|mg/l", "knots?|m/s", "ton(?:ne)?s?|kg")
_CAUSE = (
    r"\b(?:because|due to|caus|result(?:ed)? (?:of|from)|attribut|trigger|root|so that"
    r"|karena|akibat|sebab|penyebab|disebab|akar masalah|agar)"
)
_PUNISHMENT = (
    r"\b(?:penalt|fined?\b|imprison|jail|sanction|suspen|revo[kc]|terminat|dismiss"
    r"|dipidana|penjara|kurungan|denda|sanksi|teguran|dicabut|pencabutan|dikeluarkan)"
)
_PROPER_NAME = r"(?-i:(?<=[a-z,:] )[A-Z][A-Za-z]+\b(?!-\d))"
_DEFINING = r"\b(?:means?|defined|refers to|is an?|adalah|ialah|yaitu|dimaksud)\b"
_NAMED = (
    r"(?-i:(?<=[a-z,:] )[A-Z]\w+)|\b(?:manager|supervisor|officer|engineer|operators?|contractors?|personnel|person"
    r"|driller|owner|lessee|you|pemerintah|menteri|orang|pekerja|petugas|pelaksana|kepala)\b"
)
_NO_VALUE = re.compile(
    r"^\(?\d{1,2}[.)] |\b(?:pasal|ayat|article|section|figure|table|paragraph) \(?[\d.]+|§ ?[\d.–-]+", re.I | re.M
)


# Shorthand, and a formal request, name the thing sought and have no word that asks.
_NO_ASKING_WORD = (
    r"^(?!.*\b(?:wh(?:o|ose|y|en|ere|ich|at|ether)|how|is|are|do|does|did|can|must"
    r"|(?:siapa|kapan|mana|apa|bagaimana|boleh)(?:kah)?|kenapa|mengapa|gimana|pihak)\b).*"
)
# A span that was asked in one unit may be given in a near one, but hours are not told in months.
_NEAR_UNITS = {
    "hours|hrs|minutes|jam|menit": r"min|minute|h|hr|hour|day|shift|menit|jam|hari",
    "days|weeks|hari|minggu": r"h|hr|hour|day|week|month|jam|hari|minggu|bulan",
    "years|yrs|tahun|thn": r"month|year|annual\w*|bulan|tahun",
}


@dataclass(frozen=True)
class Kind:
    asked: str
    shown: str
    required: bool = True  # or only preferred: a cause can be told in any words
    may_be_headed: bool = False  # a heading that shows it speaks for the lines below

    def is_in(self, text: str) -> bool:
        return re.search(self.shown, _NO_VALUE.sub(" ", text), re.I) is not None


# The first that a question matches is its kind.
_KINDS = (
    Kind(r"\b(?:what|which|how many|berapa|brp) (?:percent|persen)|(?<![\d ]) ?%", r"%|percent|persen|\b0[.,]\d"),
    *(Kind(rf"\b(?:how many|berapa|brp) (?:{unit})\b", rf"(?<![a-z])(?:{unit})\b") for unit in _UNITS),
    *(
        Kind(
            rf"\bwhat (?:{name}) (?:was|were|did)\b|\bberapa (?:{name})\b"
            rf"|\bwhat was the (?:(?!for|of)\w+ ){{0,2}}(?:{name})(?: (?:of|at|in|on)\b|\?|$)",
            shown,
        )
        for name, shown in _QUANTITIES.items()
    ),
    Kind(
        r"\bhow deep|\bwhat (?:(?:is|was|the|actual|final|total) )*depth\b|\bkedalaman berapa|\bberapa kedalaman",
        r"\d ?(?:m|mMD|mTVD|ft|feet|met(?:er|re)s?|kaki)\b|\d['’]|(?:depth|kedalaman|\bMD|TVD)[^;]{0,30}: \d"
        r"|(?:depth|kedalaman)[^:]{0,30}; \w+: \d",
    ),
    Kind(r"\bhow (?:often|frequent)|\bseberapa sering|\bberapa kali|tiap (?:kapan|berapa)", f"{_RECURRING}|{_SPAN}"),
    *(
        Kind(
            rf"\b(?:how many|berapa|brp) (?:working |business )?(?:{asked})\b",
            rf"(?:\b{_COUNT}(?:st|nd|rd|th)?\)?[ -]*(?:\w+ )?|\b(?:an?|se) ?)(?:{shown})s?\b"
            rf"|\b(?:{shown})s?\b[^;:]{{0,20}}: \d",
        )
        for asked, shown in _NEAR_UNITS.items()
    ),
    Kind(
        r"\bhow long (?!is the|was the)|\bhow (?:soon|quickly)|\bseberapa cepat"
        r"|\b(?:berapa|brp) (?:lama(?:kah)?|bulan)\b",
        _SPAN,
    ),
    Kind(
        r"(?:^|[.,?] )when (?:is|was|were|are|did|do|does|will|must|should|can)\b|\bwhat (?:time|date)|\bdeadline"
        r"|\bwhen\??$|\bkapan|\b(?:tanggal|tgl|pukul|jam) (?:berapa|brp)",
        f"{_MOMENT}|{_SPAN}|{_RECURRING}",
    ),
    Kind(
        rf"\b(?:what|how big|berapa(?:kah)?|brp|besaran)"
        rf"(?: (?:is|was|were|the|total|daily|rig|maximum|besar\w*)){{0,4}} (?:{_SUMS})\b"
        r"|\bhow much\b.*\b(?:cost|paid|pay|spen[dt]|fined?|charged)\b|\b(?:how many|berapa) (?:dollars|rupiah|dolar)"
        r"|\bwhat (?:does|do|did|will|would)\b.*\bcost(?: to\b|\W*$)"
        rf"|\bwhat \w+ price\b|{_NO_ASKING_WORD}\b(?:{_SUMS})(?:nya)?\b.*\b(?:berapa|brp)\b",
        f"{_MONEY}|%",
    ),
    Kind(
        r"\bhow (?:much|many|deep|far|high|big|large|thick|fast|hot|heavy|windy|wide|tall)|\b(?:berapa|brp)"
        r"|\bwhat (?:\w+ )?(?:number|height|speed|size|weight|limit)\b|\bhow old"
        r"|\bwhat(?: is|'s| was) the (?:\w+ ){0,2}(?:rate|ratio|size|weight|speed|capacity|percentage|volume)\b",
        rf"\b{_COUNT}",
    ),
    Kind(
        r"\bwhy\b|\bwhat (?:caused|made|led)|\bcause of|\broot cause|\b(?:mengapa|kenapa|penyebab|akar masalah)",
        _CAUSE,
        required=False,
        may_be_headed=True,
    ),
    Kind(
        r"\b(?:what(?:'s| is| are)?(?: the)?(?: \w+)?|apa(?: saja)?) "
        r"(?:penalt|punishment|sanction|jail|hukuman|sanksi|ancaman)|\b(?:hukuman|sanksi)nya\b",
        _PUNISHMENT,
    ),
    Kind(
        r"\b(?:what (?:is|was) the name of|siapa nama)\b|\b(?:perusahaan|kontraktor|vendor) (?:apa|mana)\b"
        r"|\b(?:which|what) (?:\w+ )?(?:company|contractor|vendor|supplier|manufacturer|rig)\b(?!['’])",
        _PROPER_NAME,
    ),
    Kind(r"\bwho(?:se|m)?\b|\bsiapa", _NAMED, required=False),
    Kind(
        r"\bapa (?:itu|arti)|\bdimaksud\b|\b(?:define|defined|definition|definisi|pengertian|mean|meaning)\b"
        r"|\bwhat (?:is an?|counts as) ",
        _DEFINING,
        required=False,
    ),
    Kind(rf"{_NO_ASKING_WORD}\b(?:{_SUMS})(?:nya)?\b", f"{_MONEY}|%", required=False),
    Kind(rf"{_NO_ASKING_WORD}\b(?:interval|frequency|frekuensi)\b", f"{_RECURRING}|{_SPAN}", required=False),
    Kind(rf"{_NO_ASKING_WORD}\b(?:name|nama)\b", _PROPER_NAME, required=False),
    Kind(
        rf"{_NO_ASKING_WORD}\b(?:min|max|minimum|maximum|limit|capacity|depth|rate|volume|batas|jumlah|kedalaman)\b",
        rf"\b{_COUNT}",
        required=False,
    ),
)


def kind_asked(question: str) -> Kind | None:
    return next((kind for kind in _KINDS if re.search(kind.asked, question, re.I)), None)
