"""The audit log: who did what, with which credential, and how it ended."""

from core.audit.changes import watch
from core.audit.entries import Action, Outcome, outcome_of, record, recording
from core.audit.origins import acting_as, signed_with

__all__ = ["Action", "Outcome", "acting_as", "outcome_of", "record", "recording", "signed_with", "watch"]
