"""Turning paths into the plain files that they hold."""

import gzip
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.folders import LEFT_BEHIND, files_in
from core.phrases import first_of
from importing.report import Findings, ImportRefused

TEXT = (".csv", ".tsv")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
XML = (".xml",)
ARCHIVES = (".zip", ".gz")
SUFFIXES = (*TEXT, *WORKBOOKS, *XML, *ARCHIVES)

WELL_LOG = gettext_lazy("%(file)s is a LAS well log. It gives measurements by depth, and Sumur keeps no such records.")

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_FILES = 20_000
MAX_NESTING = 3


@dataclass(frozen=True)
class File:
    name: str  # as the person knows it
    path: Path
    part_of: str = ""  # parts of one whole are judged together, as a workbook's sheets are

    def __post_init__(self) -> None:
        # A file system may give names that are not text.
        object.__setattr__(self, "name", self.name.encode(errors="surrogateescape").decode(errors="replace"))

    @property
    def whole(self) -> object:
        return self.part_of or id(self)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


@contextmanager
def unpacked(given: Iterable[File], findings: Findings) -> Iterator[list[File]]:
    """Yield the tables and XML files in these files, folders and archives, in the order of their names."""
    with tempfile.TemporaryDirectory(prefix="sumur-import-") as scratch:
        unpacker = _Unpacker(Path(scratch))
        files = [found for file in given for found in unpacker.open(file)]
        if unpacker.others:
            findings.note(_("Left out, as they are not tables: %(files)s.") % {"files": first_of(unpacker.others)})
        if not files and unpacker.others and all(name.lower().endswith(".las") for name in unpacker.others):
            raise ImportRefused(WELL_LOG % {"file": unpacker.others[0]})
        if not files:
            raise ImportRefused(_("There is no CSV, TSV, XLSX, XLS, ODS or XML file to read."))
        yield files


def _refuse_folder(error: OSError) -> None:
    message = _("The folder %(name)s could not be opened.") % {"name": error.filename}
    raise ImportRefused(f"{message} {error.strerror}")


class _Unpacker:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.others: list[str] = []
        self.count = self.size = 0

    def open(self, file: File, depth: int = 0) -> Iterator[File]:
        if file.path.is_dir():
            for path in files_in(file.path, _refuse_folder):
                if self._is_wanted(name := path.relative_to(file.path).as_posix()):
                    yield from self.open(File(name, path))
        elif not file.path.is_file():
            raise ImportRefused(_("%(file)s: there is no such file.") % {"file": file.path})
        elif not file.path.stat().st_size:
            raise ImportRefused(_("%(file)s is empty.") % {"file": file.name})
        elif file.suffix not in ARCHIVES:
            yield file
        elif depth == MAX_NESTING:
            raise ImportRefused(_("%(file)s: archives are nested too deeply. Unpack it first.") % {"file": file.name})
        else:
            try:
                members = list(self._members(file))
            except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
                message = _("%(file)s cannot be unpacked: %(error)s.")
                raise ImportRefused(message % {"file": file.name, "error": error}) from None
            for member in members:
                yield from self.open(member, depth + 1)

    def _members(self, file: File) -> Iterator[File]:
        if file.suffix == ".gz":
            with gzip.open(file.path) as stream:
                yield self._copy(file.name[: -len(".gz")], stream)
            return
        with zipfile.ZipFile(file.path) as archive:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                if not member.is_dir() and self._is_wanted(member.filename):
                    with archive.open(member) as stream:
                        yield self._copy(member.filename, stream)

    def _is_wanted(self, name: str) -> bool:
        path = PurePosixPath(name)
        if any(part.startswith(LEFT_BEHIND) and part != ".." for part in path.parts):
            return False
        if path.suffix.lower() not in SUFFIXES:
            self.others.append(name)
            return False
        self.count += 1
        if self.count > MAX_FILES:
            raise ImportRefused(_("An import takes at most %(count)d files.") % {"count": MAX_FILES})
        return True

    def _copy(self, name: str, stream: IO[bytes] | Any) -> File:
        # The member's own name never becomes a path.
        with tempfile.NamedTemporaryFile(dir=self.scratch, delete=False) as copy:
            while block := stream.read(2**20):
                self.size += len(block)
                if self.size > MAX_UNPACKED_BYTES:
                    message = _("The archives unpack to more than %(size)d GB. Import them in parts.")
                    raise ImportRefused(message % {"size": MAX_UNPACKED_BYTES // 2**30})
                copy.write(block)
        return File(name, Path(copy.name))
