"""The names of all that words can mean. As types, they let mypy catch a misspelt one."""

from typing import Literal

# fmt: off
# The keys of vocabulary/cues.toml.
CommonCue = Literal[
    "count", "often", "amount", "sum", "together", "mean", "median", "stddev", "rate", "distinct", "most", "frequent",
    "fewest", "highest", "lowest", "best", "worst", "rank", "ascending", "single", "latest", "current", "earliest",
    "start", "upcoming", "since_last", "by", "split", "which", "when", "list", "show", "exists", "trend", "summary",
    "doing", "compare", "change", "fall", "rise", "share", "of", "not", "not_yet", "not_after", "including", "gt",
    "gte", "lt", "lte", "or_more", "or_less", "equals", "between", "zero", "negative", "shut_in", "contains",
    "because", "why", "and", "or", "anomaly", "spike", "gap", "frozen", "shift", "correlation", "that", "same_time",
    "on_the_day", "before", "after", "since", "ratio", "rather_than",
    "follow", "only", "afresh", "all_time", "document", "unrecorded", "edit", "edit_to", "greeting",
    "thanks", "help", "work_shift", "by_whom", "unkept", "wish", "others", "exclaims", "seems", "second", "third",
    "occasion", "remark", "confirms", "converted",
]

# The keys under [cues] in the subjects' words files.
SubjectCue = Literal[
    "job",
    "base", "trir", "ltif", "while_on", "analysis", "rows", "done", "measures_liquid", "measures_gas",
    "measures_pressure",
    "measures_temperature", "measures_flow", "actual", "met", "missed",
    "rolling", "drift", "stopped", "alarm", "high_alarm", "low_alarm",
]

# What tagging finds beside those: names, dates, numbers and the catalog's words.
TagKind = Literal[
    "asks", "borrowed", "bucket", "clock", "code", "every", "field", "filler", "flag", "hint", "mark", "number",
    "period", "quote", "title", "topic", "unit", "value", "verb", "weak_field", "zone",
]

# What the grammar notes on a frame, though no one word says it.
Finding = Literal[
    "all_quality", "apart", "baseline", "columns", "last_time", "none", "noun", "plural", "possessed", "rows_or_groups",
    "weak_noun",
]
# fmt: on

Cue = CommonCue | SubjectCue | TagKind | Finding
