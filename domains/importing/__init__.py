"""Reading tables of records, all or nothing.

files → sheets → layout (which column is what) → rows (typed and checked) → destination (staged, then stored).
"""

from domains.importing.options import Options
from domains.importing.report import ImportRefused, Report
from domains.importing.run import import_files

__all__ = ["ImportRefused", "Options", "Report", "import_files"]
