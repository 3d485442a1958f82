"""What the documents give in answer to a question."""

from pydantic import BaseModel


class Hit(BaseModel):
    doc_id: str
    title: str
    url: str
    filename: str
    page_no: int
    snippet: str
    score: float

    @property
    def citation(self) -> str:
        return f"{self.doc_id}#p{self.page_no}"


class Quote(BaseModel):
    text: str
    citation: str
    title: str
    edition: str = ""  # the document's revision and date, where its title lacks them
    lines: list[str] = []  # as they stand in the passage; `text` joins them, with … for what it leaves out
    url: str = ""  # the viewer, with these very sentences marked

    @property
    def source(self) -> str:
        return f"{self.title} ({self.edition})" if self.edition else self.title


class Quoted(BaseModel):
    """With no quotes, no passage clearly answers. With no `closest` either, none is near."""

    retrieved_chunks: list[Hit] = []
    quotes: list[Quote] = []
    closest: list[Quote] = []  # the nearest words of the first retrieved chunks that are not quoted, one each
    nearest: list[str] = []  # their documents' titles, where nothing is quoted
    chance: float | None = None  # that the best quotation answers, where it was weighed
    usage: dict[str, int] = {}  # the tokens that a language model took
    notes: list[str] = []
