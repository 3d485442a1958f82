"""Subjects, declared once. Queries, tool schemas, the parser's words and import headers all derive from these."""

from domains.catalog.fields import Field, Ratio, Row, column_of, flag, measured
from domains.catalog.kinds import Agg, Entity, Kind, Purpose, Role, Shape
from domains.catalog.registry import SUBJECTS, register_of, subject_of
from domains.catalog.subjects import Subject
from domains.catalog.validation import faults_of, register
from domains.catalog.words import WORDS_DIR, split_words

__all__ = [
    "SUBJECTS",
    "WORDS_DIR",
    "Agg",
    "Entity",
    "Field",
    "Kind",
    "Purpose",
    "Ratio",
    "Role",
    "Row",
    "Shape",
    "Subject",
    "column_of",
    "faults_of",
    "flag",
    "measured",
    "register",
    "register_of",
    "split_words",
    "subject_of",
]
