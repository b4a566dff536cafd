"""Keys that arrive in a burst, as on a slow link, act as if typed one by one.

Textual hands every waiting key to the widget that has the focus now. So the keys after one that
opens a dialog would go to the tab beneath it.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

from textual.app import App
from textual.events import Key

_ROUNDS = 2  # One for the key to rise to its binding, and one for the messages that it sends.
_PATIENCE = 0.5  # Seconds. A widget that is being removed never answers.


class TypeAhead:
    def __init__(self, app: App[None], deliver: Callable[[Key], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        self._keys: deque[Key] = deque()

    async def take(self, key: Key) -> None:
        self._keys.append(key)
        if len(self._keys) == 1:
            await self._deliver_first()

    async def _deliver_first(self) -> None:
        await self._deliver(self._keys[0])
        self._waiting = asyncio.create_task(self._await_effects())

    async def _await_effects(self) -> None:
        app = self._app
        for _ in range(_ROUNDS):
            for node in (app.focused or app.screen).ancestors_with_self if app.screen_stack else ():
                caught_up = asyncio.Event()
                if node.call_later(caught_up.set):
                    with suppress(TimeoutError):
                        await asyncio.wait_for(caught_up.wait(), _PATIENCE)
        self._keys.popleft()
        if self._keys:
            app.call_later(self._deliver_first)
