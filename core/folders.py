"""Listing the files in a folder that a person named."""

import os
from collections.abc import Callable
from pathlib import Path

LEFT_BEHIND = (".", "~$", "__MACOSX", "lost+found", "Thumbs.db", "desktop.ini")  # by operating systems and Office


def files_in(folder: Path, on_error: Callable[[OSError], object]) -> list[Path]:
    """At any depth, in order. `rglob` would silently pass over what it cannot open, which goes to `on_error` here."""
    files = []
    for parent, subfolders, names in os.walk(folder, onerror=on_error):
        subfolders[:] = [name for name in subfolders if not name.startswith(LEFT_BEHIND)]
        for path in (Path(parent, name) for name in names if not name.startswith(LEFT_BEHIND)):
            try:
                files += [path] if path.is_file() else []
            except OSError as error:  # its folder may be listed, but not entered
                on_error(error)
    return sorted(files)
