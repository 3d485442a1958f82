import json
import sys
from argparse import ArgumentParser
from datetime import date
from textwrap import indent
from typing import Any

from django.core.management.base import CommandError
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from core.acting import USER_HELP, acting_user
from core.commands import BaseCommand
from core.models import User
from core.refusals import Refusal
from core.terminal import plain
from rag.search import ALPHA, MOST_HITS, search, search_notes


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    query: str = Field(min_length=1)
    top_k: int = Field(10, ge=1, le=MOST_HITS)
    alpha: float = Field(ALPHA, ge=0, le=1)
    rerank: bool = False
    wells: list[str] = []
    dates: list[date] = []
    doc_ids: list[str] = []


class Command(BaseCommand):
    help = "Search the documents, with full access unless --user is given."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("query", nargs="?")
        parser.add_argument("--batch", action="store_true", help="read JSON lines: {query, top_k?, alpha?, rerank?}")
        parser.add_argument("--json", action="store_true", help="print the response of /rag/search_v2")
        parser.add_argument("--top-k", type=int)
        parser.add_argument("--alpha", type=float, help=f"the weight of keywords against meaning (default {ALPHA})")
        parser.add_argument("--rerank", action="store_true")
        parser.add_argument("--well", dest="wells", action="append", metavar="NAME")
        parser.add_argument("--date", dest="dates", action="append", metavar="YYYY-MM-DD")
        parser.add_argument("--doc", dest="doc_ids", action="append", metavar="DOC_ID")
        parser.add_argument("--user", metavar="NAME", help=USER_HELP)

    def handle(self, **options: Any) -> None:
        if options["batch"] == (options["query"] is not None):
            raise CommandError("Give either a query or --batch.")
        user = acting_user(options["user"])
        for note in search_notes():
            self.stderr.write(note)
        if options["batch"]:
            self.answer_lines(user)
            return
        given = {name: options[name] for name in Request.model_fields if options[name] is not None}
        response = respond(json.dumps(given), user)
        if options["json"]:
            self.stdout.write(json.dumps(response, ensure_ascii=False))
            return
        for hit in response["retrieved_chunks"]:
            self.stdout.write(plain("{score:.3f}  [{doc_id}#p{page_no}]  {title}".format(**hit)))
            self.stdout.write(indent(plain(hit["snippet"]), " " * 7) + "\n\n")
        if not response["count"]:
            self.stdout.write("No passage matches.")

    def answer_lines(self, user: User) -> None:
        """A bad line gets a line with `detail`, so that replies stay in step with requests."""
        refused = 0
        for line in filter(str.strip, sys.stdin):
            try:
                response = respond(line.lstrip("\ufeff"), user)
            except Refusal as refusal:
                response, refused = {"detail": str(refusal)}, refused + 1
            self.stdout.write(json.dumps(response))
            self.stdout.flush()
        if refused:
            raise CommandError(f"{refused} of the requests could not be served; their lines say why.")


def respond(line: str, user: User) -> dict[str, Any]:
    try:
        request = Request.model_validate_json(line)
    except ValidationError as error:
        causes = (": ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors())
        raise Refusal("; ".join(causes)) from error
    hits = [hit.model_dump() for hit in search(user=user, **request.model_dump())]
    return {"query": request.query, "alpha": request.alpha, "count": len(hits), "retrieved_chunks": hits}
