from chat.admin import reviews, verified

__all__ = ["reviews", "verified"]
