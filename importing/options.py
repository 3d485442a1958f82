"""What a person may tell the importer about a file. Imports and profiles store these, so the names must last."""

import io
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.utils.translation import gettext as _
from pydantic import BaseModel, ConfigDict, Field

from importing.report import ImportRefused


class NewTable(BaseModel):
    """Sumur guesses whatever is left out."""

    model_config = ConfigDict(extra="forbid")

    name: str = ""  # by default, from its label
    label_en: str = Field("", max_length=100)
    label_id: str = Field("", max_length=100)
    words: str = ""
    key: list[str] | None = None  # with no column in it, the importer makes IDs
    time: str | None = None
    readers: list[str] = []  # groups
    editors: list[str] = []
    is_private: bool = False  # having no group is a choice


class Correction(BaseModel):
    """What a person says of a new column, in place of Sumur's guess."""

    model_config = ConfigDict(extra="forbid")

    label_en: str | None = Field(None, min_length=1, max_length=100)
    label_id: str | None = Field(None, max_length=100)
    words: str | None = None
    unit: str | None = None
    is_level: bool | None = None
    role: str | None = None
    refers_to: str | None = None


class Suggested(BaseModel):
    en: str = ""
    id: str = ""
    words: list[str] = []


class Suggestions(BaseModel):
    """The model's labels and words. It is asked once, so that what is stored is what was shown."""

    table: Suggested = Suggested()
    columns: dict[str, Suggested] = {}  # by header


_ONCE = {"table", "type", "columns", "suggested", "formulas"}


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: str = ""  # whose figures these are, if not the default source's
    map: dict[str, str] = {}
    set: dict[str, str] = {}
    unit: dict[str, str] = {}
    sheet: list[str] = []
    include: list[str] = []  # columns of a wide table that are wells
    figures: dict[str, str] = {}  # by sheet, or under "" for any: the field that a wide table holds
    null: list[str] = []
    day_first: bool | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str = ""
    tz: str = ""
    tag_prefix: str = ""
    overlap: Literal["append", "replace"] | None = None
    on_duplicate: Literal["error", "last", "sum"] = "error"
    skip_bad: bool = False
    ignore_totals: bool = False
    keep: list[str] = []  # unmatched columns that become the site's own
    keep_rest: bool = False
    # These define something once, so no profile holds them. Each new column is named by its header.
    table: NewTable | None = None
    type: dict[str, str] = {}
    columns: dict[str, Correction] = {}
    suggested: Suggestions | None = None
    formulas: list[str] | None = None  # which of the proposed are accepted, if not all

    @property
    def defines(self) -> bool:
        return bool(self.table or self.keep or self.keep_rest)

    def figures_of(self, sheet: str) -> str:
        given = {name.strip().casefold(): field for name, field in self.figures.items()}
        return given.get(sheet.strip().casefold()) or given.get("", "")

    def stored(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def for_profile(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True, exclude=_ONCE)

    def over(self, profile: dict[str, Any]) -> Self:
        """Lay the options that were given over a profile's."""
        merged = profile | self.model_dump(exclude_unset=True)
        for name, rivals in (("map", self.set), ("set", self.map), ("unit", {}), ("figures", {})):
            kept = {field: text for field, text in profile.get(name, {}).items() if field not in rivals}
            merged[name] = kept | getattr(self, name)
        return self.model_validate(merged)

    def check(self) -> None:
        try:
            ZoneInfo(self.tz or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError):
            message = _("“%(zone)s” is not a time zone. Use a name such as Asia/Jakarta.")
            raise ImportRefused(message % {"zone": self.tz}) from None
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            message = _("“%(name)s” is not an encoding. Use a name such as cp1252 or utf-16.")
            raise ImportRefused(message % {"name": self.encoding}) from None
        if both := self.map.keys() & self.set.keys():
            raise ImportRefused(
                _("%(field)s has both a column and one value for every row. Keep one.") % {"field": min(both)}
            )

    def as_arguments(self) -> list[str]:
        """The same options, as the command takes them."""
        arguments: list[str] = []
        for name, value in self.for_profile().items():
            flag = "--" + name.replace("_", "-")
            if isinstance(value, dict):
                value = [f"{field}={text}".removeprefix("=") for field, text in value.items()]
            if name == "overlap":
                arguments.append(f"--{value}")
            elif isinstance(value, bool):
                arguments.append(flag if value else "--month-first")
            else:
                arguments += [part for item in (value if isinstance(value, list) else [value]) for part in (flag, item)]
        return arguments
