"""The cache of a site on shared servers."""

from collections.abc import Callable
from typing import Any

from django.core.cache.backends import locmem, redis
from redis.exceptions import RedisError


def _or_local(name: str) -> Callable[..., Any]:
    def method(self: "RedisCache", *args: Any, **kwargs: Any) -> Any:
        try:
            return getattr(redis.RedisCache, name)(self, *args, **kwargs)
        except RedisError:
            return getattr(locmem.LocMemCache("redis-down", {}), name)(*args, **kwargs)

    return method


class RedisCache(redis.RedisCache):
    """Uses the process's memory while Redis is down, so requests are still served and rate limits still count."""

    add = _or_local("add")
    get = _or_local("get")
    set = _or_local("set")
    touch = _or_local("touch")
    incr = _or_local("incr")
    delete = _or_local("delete")
    has_key = _or_local("has_key")
    get_many = _or_local("get_many")
    set_many = _or_local("set_many")
    delete_many = _or_local("delete_many")
