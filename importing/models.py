from importing.feeds.models import Delivery, Feed, FeedRun

__all__ = ["Delivery", "Feed", "FeedRun"]
