"""The terms in which subjects and their fields are declared."""

from enum import StrEnum


class Kind(StrEnum):
    NAME = "name"  # a well, vendor, location, asset, rig or tag, found through its aliases
    ID = "id"
    CATEGORY = "category"
    TEXT = "text"
    DATE = "date"
    TIME = "time"
    NUMBER = "number"
    FLAG = "flag"  # a rule such as "late", which holds of a row or does not


class Shape(StrEnum):
    """What a subject's rows are."""

    REGISTER = "register"  # things that stand, and change: wells, work orders
    LOG = "log"  # things that happened at a time: incidents, drilling events
    PERIODIC = "periodic"  # a figure for a day or a month
    SAMPLED = "sampled"  # a value at an instant


class Purpose(StrEnum):
    """What a subject is the record of, where analyses and defaults depend on it."""

    OUTPUT = "output"  # what wells made. A question that names no subject means this
    PLANS = "plans"  # what they were to make
    LOSSES = "losses"  # what they could not make


class Entity(StrEnum):
    """What a field's values name. Fields of one entity hold the same names in every subject."""

    WELL = "well"
    FIELD = "field"
    AREA = "area"
    LOCATION = "location"
    ASSET = "asset"
    RIG = "rig"
    VENDOR = "vendor"
    TAG = "tag"


class Role(StrEnum):
    """What a field says of its row, whatever it is called."""

    # Words
    STATUS = "status"
    KIND = "kind"
    CAUSE = "cause"
    SEVERITY = "severity"
    PARTY = "party"  # who: a vendor, a contractor
    CURRENCY = "currency"
    UNIT = "unit"
    PLAN = "plan"  # which of several plans a figure belongs to
    LEVEL = "level"  # whether a figure is a well's or a whole field's
    REFERENCE = "reference"  # the ID of another subject's row
    WELL_KIND = "well_kind"  # of the row's well
    WELL_STATUS = "well_status"
    ITEM_CODE = "item_code"
    FULL_NAME = "full_name"
    DESCRIPTION = "description"
    # Dates and times
    START = "start"
    END = "end"
    DUE_DATE = "due_date"
    DONE_DATE = "done_date"
    # Numbers
    PRODUCT = "product"  # a volume that a well produces
    INJECTION = "injection"  # a volume put into a well, which is never production
    COST = "cost"
    QUANTITY = "quantity"  # of an item, in the row's own unit
    PRICE = "price"  # of one unit of the item that the row describes
    DURATION = "duration"
    DEPTH = "depth"
    PRIORITY = "priority"
    TIME_ON = "time_on"
    TIME_OFF = "time_off"
    TIME_OVERDUE = "time_overdue"
    TIME_OPEN = "time_open"  # derived
    VALUE = "value"  # what was sampled
    QUALITY = "quality"
    # Flags
    UNFINISHED = "unfinished"
    FINISHED = "finished"
    OVERDUE = "overdue"
    DONE_LATE = "done_late"
    DONE_ON_TIME = "done_on_time"


class Agg(StrEnum):
    COUNT = "count"
    DISTINCT = "distinct"
    SUM = "sum"
    MEAN = "mean"
    MIN = "min"
    MAX = "max"
    STDDEV = "stddev"
    MEDIAN = "median"
    LATEST = "latest"
