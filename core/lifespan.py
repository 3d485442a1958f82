"""What must run for as long as a web process does. Apps register in `ready()`; the ASGI app enters `running`."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager

Hook = Callable[[], AbstractAsyncContextManager[object]]
_hooks: list[Hook] = []


def register(hook: Hook) -> Hook:
    _hooks.append(hook)
    return hook


@asynccontextmanager
async def running() -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        for hook in _hooks:
            await stack.enter_async_context(hook())
        yield
