"""Imports begun in the admin: the files wait in storage while a job previews, then stores them."""

import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone, translation

from core import jobs
from core.models import Job, User
from core.refusals import Refusal
from domains.models import Import
from domains.own import defining
from importing import advice
from importing.files import File
from importing.options import Options
from importing.report import Report

DRAFTS_KEPT = timedelta(days=7)
PROGRESS_SECONDS = 0.5


def begin(kind: str, files: Sequence[Any], options: dict[str, Any], user: User) -> Import:
    uploads = [default_storage.save(f"imports/uploads/{uuid.uuid4().hex}", file) for file in files]
    names = [file.name for file in files]
    return Import.objects.create(
        kind=kind, state=Import.State.DRAFT, files=names, uploads=uploads, options=options, created_by=user
    )


@contextmanager
def local_copies(source: Import) -> Iterator[list[File]]:
    """The storage may be on another host, and the readers need paths."""
    with tempfile.TemporaryDirectory(prefix="sumur-upload-") as folder:
        files = [File(name, Path(folder, str(number))) for number, name in enumerate(source.files)]
        for file, stored in zip(files, source.uploads, strict=True):
            with default_storage.open(stored) as upload, file.path.open("wb") as copy:
                shutil.copyfileobj(upload, copy)
        yield files


@contextmanager
def _if_idle(source: Import) -> Iterator[Import | None]:
    """The draft as it is now, unless a job is at work on it. A second click then does nothing."""
    with transaction.atomic():
        draft = Import.objects.select_for_update().filter(pk=source.pk, state=Import.State.DRAFT).first()
        yield draft if draft and not draft.is_busy else None


def set_options(source: Import, options: Options) -> None:
    """The last preview no longer holds."""
    with _if_idle(source) as draft:
        if draft:
            draft.rejects.delete(save=False)
            draft.options, draft.report, draft.job = options.stored(), {}, None
            draft.save()


def start(source: Import, user: User, dry_run: bool, preview: str | None = None, formulas: Sequence[str] = ()) -> bool:
    """Queue a preview or, once one has passed, the import itself. `preview` is the job whose report was agreed to,
    and `formulas` are those of its proposals that were.

    Returns False if that report is no longer the draft's.
    """
    with _if_idle(source) as draft:
        if draft and not dry_run and preview not in (None, str(draft.job_id)):
            return False
        if draft and (dry_run or (draft.report and not draft.report["error"])):
            draft.options.pop("formulas", None)
            if not dry_run and draft.report.get("formulas"):
                draft.options["formulas"] = list(formulas)
            draft.job = jobs.enqueue("import", user, source=draft.pk, dry_run=dry_run, lang=translation.get_language())
            draft.save()
    return True


def discard(source: Import) -> None:
    with _if_idle(source) as draft:
        if draft:
            draft.rejects.delete(save=False)
            for name in draft.uploads:
                default_storage.delete(name)
            draft.delete()


@jobs.handler("import")
def run_import(job: Job) -> None:
    # Every process registers this job, and few run it.
    from importing.guessing.drafting import name_of
    from importing.run import Run

    source = Import.objects.filter(pk=job.payload["source"], job=job, state=Import.State.DRAFT).first()
    if source is None or job.created_by is None:
        return  # an earlier attempt committed, and died before it could say so
    reported = 0.0

    def progress(fraction: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > PROGRESS_SECONDS:
            jobs.report_progress(job, fraction)
            reported = time.monotonic()

    dry_run = job.payload["dry_run"]
    previewed = None if dry_run else Report(**source.report)
    source.rejects.delete(save=False)
    options = Options(**source.options)
    if options.table:
        source.kind = name_of(options.table)  # which is saved only with the rows
    with translation.override(job.payload["lang"]), advice.on_a_page(), local_copies(source) as files:
        run = Run(source, options, job.created_by, progress)
        try:
            run.perform(files, dry_run, previewed)
        except Refusal as refusal:
            run.report.error = str(refusal)
    if dry_run or run.report.error:
        if run.rejects and not source.rejects:
            source.rejects.save("rejects.csv", ContentFile(run.rejects), save=False)
        drafts = Import.objects.filter(pk=source.pk, state=Import.State.DRAFT)
        options.suggested = run.options.suggested
        drafts.update(options=options.stored(), report=run.report.model_dump(), rejects=source.rejects.name or "")


@jobs.handler("discard_old_drafts", every=timedelta(days=1))
def discard_old_drafts(job: Job) -> None:
    for draft in Import.objects.filter(state=Import.State.DRAFT, created_at__lt=timezone.now() - DRAFTS_KEPT):
        discard(draft)
    defining.discard_older(timezone.now() - DRAFTS_KEPT)
