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
    lines: list[str] = []  # as they stand in the passage; `text` joins them, with … for what it leaves out
    url: str = ""  # the viewer, with these very sentences marked


class Quoted(BaseModel):
    """With no quotes the documents do not say, and `nearest` has the titles that came closest."""

    retrieved_chunks: list[Hit] = []
    quotes: list[Quote] = []
    nearest: list[str] = []
    notes: list[str] = []
