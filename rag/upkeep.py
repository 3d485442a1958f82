"""Work on the whole collection: fetching the models, filling in vectors, and rebuilding."""

from datetime import timedelta

from core import jobs
from core.models import Job
from rag import embedding, encoders, ingest
from rag.embedding import Progress
from rag.index import changes, keywords
from rag.models import Chunk, Document

PREPARE_JOB, REINDEX_JOB = "prepare_search", "reindex"


def try_fetching() -> str:
    """Download the models that are missing. Return why that failed, if it did: keyword search then serves."""
    try:
        encoders.fetch()
    except encoders.Unavailable as error:
        return str(error)
    return ""


@jobs.handler(PREPARE_JOB, every=timedelta(minutes=10))
def prepare_search(job: Job) -> dict[str, object]:
    problem = try_fetching()
    embedded = embedding.embed(embedding.without_vectors(), lambda done: jobs.report_progress(job, done))
    return {"embedded": embedded, "problem": problem}


def reindex(progress: Progress) -> int:
    """Redo tags, keywords and vectors from the stored chunks. Search goes on meanwhile. Return the chunks embedded."""
    for pk in list(Document.objects.values_list("pk", flat=True)):
        if document := Document.objects.filter(pk=pk).first():
            ingest.retag(document)
    changes.note(Document.objects.values_list("pk", flat=True))
    embedded = embedding.embed(Chunk.objects.all(), progress)
    keywords.rebuild()
    return embedded


@jobs.handler(REINDEX_JOB)
def reindex_in_background(job: Job) -> dict[str, object]:
    problem = try_fetching()
    return {"embedded": reindex(lambda done: jobs.report_progress(job, done)), "problem": problem}
