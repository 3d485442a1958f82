"""A site in one ZIP file, which any later release can restore on either database.

    manifest.json        the format, the migrations that had run, the time zone, and each table's columns and row count
    tables/NAME.jsonl    one JSON list for each row
    files/...            what the file storage holds

It holds no secret key and no search index.
"""

from core.backups._archive import Manifest
from core.backups._restore import restore
from core.backups._write import write

__all__ = ["Manifest", "restore", "write"]
