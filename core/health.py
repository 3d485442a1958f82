"""Probes for a load balancer. They are open to all, so they name what failed and leave the cause to the log."""

import logging
import shutil
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from core.models import Generation

logger = logging.getLogger(__name__)

MIN_FREE_BYTES = 16 * 2**20


@never_cache
@require_safe
async def healthz(request: HttpRequest) -> JsonResponse:
    """The process answers."""
    return JsonResponse({"status": "ok"})


@never_cache
@require_safe
def readyz(request: HttpRequest) -> JsonResponse:
    """The process can do its work."""
    failed = [name for name, probe in PROBES.items() if not _passes(name, probe)]
    if not failed:
        return JsonResponse({"status": "ok"})
    return JsonResponse(
        {"status": "unavailable", "failed": failed, "detail": "Not ready: " + ", ".join(failed)}, status=503
    )


def _passes(name: str, probe: Callable[[], object]) -> bool:
    try:
        probe()
    except Exception as error:
        logger.warning("Not ready: %s: %s", name, error)
        return False
    return True


def _database() -> None:
    Generation.objects.exists()


def _disk() -> None:
    if (free := shutil.disk_usage(settings.SUMUR_HOME).free) < MIN_FREE_BYTES:
        raise OSError(f"{settings.SUMUR_HOME} has {free} bytes free")


def _redis() -> None:
    if settings.REDIS_URL:
        from core.events import redis_client

        redis_client().ping()


PROBES = {"database": _database, "disk": _disk, "redis": _redis}
