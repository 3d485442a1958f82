"""Reading a folder: the files that are new or changed, once they have stopped changing."""

import errno
import hashlib
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from fnmatch import fnmatch
from pathlib import PurePosixPath
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from fsspec import AbstractFileSystem
from fsspec.utils import glob_translate

from core.phrases import first_of
from core.refusals import Refusal
from importing.feeds import filesystems, memory, receivers
from importing.feeds.addresses import LOCAL, local_path
from importing.feeds.parcels import Parcel, Visit
from importing.files import MAX_UNPACKED_BYTES

MAX_ENTRIES = 200_000
QUIET_SECONDS = 30  # a scheduled run can afford to outwait a writer that pauses
_SHARING_VIOLATION = 0xC0000043  # SMB's status for a file that is open for writing
# What Office, LibreOffice, operating systems, file servers and unfinished transfers leave in a folder.
_CLUTTER = re.compile(
    r"^[.~]|\.(tmp|part|partial|filepart|crdownload)$|^(__MACOSX|thumbs\.db|desktop\.ini|lost\+found"
    r"|System Volume Information|\$RECYCLE\.BIN|[#@]recycle|#snapshot|@eaDir)$",
    re.IGNORECASE,
)


@dataclass(frozen=True, order=True)
class Entry:
    modified: float
    name: str  # within the folder
    path: str
    size: int
    stamp: str
    problem: str = ""  # of a subfolder that could not be opened, whose name ends with a slash


def read(visit: Visit) -> Iterator[Parcel]:
    """Oldest first, so that a correction follows what it corrects."""
    with filesystems.opened(visit) as (files, root):
        folder = Folder(visit, files, root.rstrip("/") or "/")
        entries = sorted(folder.entries())
        if not visit.is_trial:
            memory.withdraw_missing(visit.feed, {entry.name for entry in entries})
        settled = memory.settled_stamps(visit.feed, retries=visit.is_by_hand)
        wanted = [entry for entry in entries if settled.get(entry.name) != entry.stamp]
        if visit.is_trial:
            counts = {"all": len(entries), "new": len(wanted), "names": first_of([e.name for e in wanted], 20) or "–"}
            visit.notes.append(_("Files that match: %(all)d. New or changed: %(new)d (%(names)s).") % counts)
        if wanted:
            time.sleep(settings.FEED_SETTLE_SECONDS)
        unfinished = []
        for entry in wanted:
            if parcel := folder.fetch(entry):
                yield parcel
            else:
                unfinished.append(entry.name)
        if unfinished:
            message = _("Still being written, and left for the next run: %(files)s.")
            visit.notes.append(message % {"files": first_of(unfinished)})


def _is_missing(error: OSError) -> bool:
    """SMB's errors have the number but not the class, and S3's the class but not the number."""
    return isinstance(error, FileNotFoundError) or error.errno == errno.ENOENT


class Folder:
    def __init__(self, visit: Visit, files: AbstractFileSystem, root: str) -> None:
        self.visit, self.files, self.root = visit, files, root
        pattern = visit.feed.pattern
        self.pattern = re.compile(glob_translate(pattern), re.IGNORECASE) if pattern else None
        self.suffixes = receivers.suffixes(visit.feed)

    def entries(self) -> Iterator[Entry]:
        """fsspec's own walk would pass over a lost connection, as if the folder were empty."""
        self._check_root()
        folders, count = [(self.root, "")], 0
        while folders:
            path, prefix = folders.pop()
            try:
                listed = self.files.ls(path, detail=True)
            except OSError as error:
                if not prefix:
                    raise
                self._check_root()  # a lost server is no fault of this folder
                problem = _("The folder %(name)s could not be opened.") % {"name": prefix}
                yield Entry(0, prefix, path, 0, "unopened", f"{problem} {self.visit.address.scrub(str(error))}")
                continue
            for info in listed:
                if (count := count + 1) > MAX_ENTRIES:
                    message = _("The folder holds more than %(most)d files. Move old ones out of it.")
                    raise Refusal(message % {"most": MAX_ENTRIES})
                own = PurePosixPath(info["name"]).name.encode(errors="surrogateescape").decode(errors="replace")
                if _CLUTTER.search(own) or info["name"].rstrip("/") == path.rstrip("/"):
                    continue
                if info["type"] == "directory" and self._may_hold_matches(prefix + own):
                    folders.append((info["name"], f"{prefix}{own}/"))
                elif self._matches(prefix + own) and (entry := self._entry(prefix + own, info)):
                    yield entry

    def _check_root(self) -> None:
        if self._info(self.root).get("type") != "directory":
            raise Refusal(_("There is no folder %(path)s.") % {"path": self.root})

    def _info(self, path: str) -> dict[str, Any]:
        """With links followed. It is empty for what is not there."""
        try:
            return self.files.info(path)
        except OSError as error:
            if not _is_missing(error):
                raise
            return {}

    def _may_hold_matches(self, subfolder: str) -> bool:
        pattern = (self.visit.feed.pattern or "**").casefold().split("/")
        for depth, name in enumerate(subfolder.casefold().split("/")):
            if pattern[depth] == "**":
                return True
            if depth == len(pattern) - 1 or not fnmatch(name, pattern[depth]):
                return False
        return True

    def _matches(self, name: str) -> bool:
        return bool(self.pattern.match(name)) if self.pattern else PurePosixPath(name).suffix.lower() in self.suffixes

    def _entry(self, name: str, info: dict[str, Any]) -> Entry | None:
        path = info.get("name", "")
        if info.get("islink") or info.get("type") == "link":
            info = self._info(path)
        if info.get("type") != "file":
            return None
        modified = info.get("mtime", info.get("LastModified", 0))
        modified = modified.timestamp() if isinstance(modified, datetime) else modified
        stamp = memory.stamp(info["size"], modified, info.get("ETag", info.get("created", "")))
        return Entry(modified, name, path, info["size"], stamp)

    def fetch(self, entry: Entry) -> Parcel | None:
        """None for a file that has changed or gone since it was listed, or that its writer still holds."""
        parcel = Parcel(entry.name, self.visit.scratch / "file", "", entry.stamp, folder_has=self._has)
        if entry.problem:
            return replace(parcel, problem=entry.problem)
        if (not self.visit.is_by_hand or not entry.size) and abs(time.time() - entry.modified) < QUIET_SECONDS:
            return None
        try:
            if not self._is_still(entry):
                return None
            self._copy(entry, parcel)
            return parcel if self._is_still(entry) and parcel.path.stat().st_size == entry.size else None
        except (OSError, Refusal) as error:
            if getattr(error, "ntstatus", None) == _SHARING_VIOLATION:
                return None
            self._check_root()  # a lost server is no fault of this file
            return replace(parcel, checksum="", problem=self.visit.address.scrub(str(error)))

    def _has(self, name: str) -> bool:
        try:
            return bool(self._info(f"{self.root.rstrip('/')}/{name}"))
        except OSError:  # what cannot be looked at may well be there
            return True

    def _is_still(self, entry: Entry) -> bool:
        now = self._entry(entry.name, self._info(entry.path))
        return now is not None and now.stamp == entry.stamp

    def _copy(self, entry: Entry, parcel: Parcel) -> None:
        if entry.size > MAX_UNPACKED_BYTES:
            raise Refusal(_("It is larger than %(size)d GB.") % {"size": MAX_UNPACKED_BYTES // 2**30})
        path = local_path(entry.path, self.visit.feed) if self.visit.address.scheme == LOCAL else entry.path
        checksum = hashlib.sha256()
        with self.files.open(str(path), "rb") as source, parcel.path.open("wb") as copy:
            while copy.tell() <= entry.size and (block := source.read(2**20)):
                checksum.update(block)
                copy.write(block)
        parcel.checksum = checksum.hexdigest()
