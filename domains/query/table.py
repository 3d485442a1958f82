"""What every query and analysis returns."""

from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

ColumnType = Literal["text", "number", "date", "month", "time"]


class Column(BaseModel):
    name: str
    label: str
    type: ColumnType = "text"
    unit: str = ""
    unit_from: str = Field("", description="The column that holds each row's own unit or currency.")


class Mark(BaseModel):
    """An interval to point out on a chart."""

    start: str
    end: str
    label: str


class Chart(BaseModel):
    """The picture that suits a table. Its x, y, series and target name columns."""

    kind: Literal["line", "bar", "pareto", "waterfall", "depth"]
    x: str
    y: list[str]
    series: str = Field("", description="One line or set of bars for each value of this column.")
    target: str = ""
    marks: list[Mark] = []
    step_seconds: int | None = Field(None, description="The usual distance between points: a wider one is a gap.")
    is_a_fit: bool = Field(False, description="Draw y as dots and the target as their fit, on a logarithmic axis.")
    points: list[dict[str, Any]] | None = Field(None, description="To draw in place of the rows: a thinned series.")


class Table(BaseModel):
    """Dates and times are ISO 8601 text in the site's zone. Labels and sentences are in the caller's language."""

    subject: str
    columns: list[Column]
    rows: list[dict[str, Any]]
    row_count: int = Field(description="Before any cut.")
    matched: int = Field(description="How many records the figures rest on.")
    understood: str
    headline: str = Field("", description="An analysis's result in words.")
    method: str = Field("", description="How the figures were computed.")
    notes: list[str] = Field([], description="Caveats that change their meaning.")
    summary: dict[str, Any] = Field({}, description="Figures about all the rows, whatever the cut.")
    span: tuple[str, str] | None = Field(None, description="The first and last matching record.")
    covers: tuple[str, str] | None = Field(None, description="The first and last record there is, in any period.")
    admin_url: str = Field("", description="The same records in the admin.")
    chart: Chart | None = None
    uncut: SkipJsonSchema[list[dict[str, Any]]] = Field([], exclude=True)  # a series that was cut, for its chart

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)
