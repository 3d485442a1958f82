"""Reasons not to answer that are no fault of the program. Their messages are written for the user."""


class Refusal(Exception):
    reason = "invalid"
    status = 400


class Forbidden(Refusal):
    reason = "forbidden"
    status = 403


class UnknownName(Refusal):
    reason = "unknown_name"
    status = 404


class NotRecorded(Refusal):
    """The field or measure has no value in any row, or the data is too coarse to give it."""

    reason = "not_recorded"
    status = 422
