import os
import sys

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

_search_path = sys.path.copy()
app = Celery("sumur")
sys.path[:] = _search_path  # Celery puts the current folder first, where any `core` or `chat` would replace ours
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
