import gc
import os

from config.celery import app as celery_app

__all__ = ["celery_app"]

# These libraries report their use to their makers unless told not to before they load. Child processes inherit it.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", HF_XET_TELEMETRY_ENABLED="0")

gc.set_threshold(50_000)  # at the default of 700, a quarter of each start goes on looking for garbage
