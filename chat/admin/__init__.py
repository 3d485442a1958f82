from chat.admin import reviews, verified, webhooks

__all__ = ["reviews", "verified", "webhooks"]
