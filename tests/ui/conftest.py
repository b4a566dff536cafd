import asyncio
from contextlib import asynccontextmanager

import pytest
from textual.events import Key

from mltui.data.request import Request
from mltui.render.look import Look
from mltui.store.bookmark import mark_compiled
from mltui.ui.app import MltuiApp


class User:
    """Presses keys, and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def settle(self):
        """Wait until the workers, and all that their answers set off, are done."""
        quiet = 0
        async with asyncio.timeout(120):
            while quiet < 2:
                await self.pilot.pause(0.01)
                is_busy = any(lane.busy for lane in self.app.workspace.lanes)
                quiet = 0 if is_busy or self.app.tab is None else quiet + 1
        await self.pilot.pause(0.02)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()
        return self.screen

    async def rush(self, *keys):
        """Send keys all at once, and wait only until the last has been taken."""
        for key in keys:
            self.app.post_message(Key(key, key if len(key) == 1 else None))
        sent = asyncio.Event()
        self.app.call_later(sent.set)
        async with asyncio.timeout(120):
            await sent.wait()
            while self.app._type_ahead._keys:
                await asyncio.sleep(0.001)

    async def type(self, text):
        self.app.focused.value = str(text)
        await self.pilot.pause()
        return await self.press("enter")

    async def sees(self, text):
        async with asyncio.timeout(120):
            while text not in self.screen:
                await self.pilot.pause(0.02)


@pytest.fixture
def using(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mark_compiled()

    @asynccontextmanager
    async def session(data=None, size=(120, 40), look=None, **options):
        request = Request.from_keywords(data, options) if data else None
        async with MltuiApp(request, look or Look()).run_test(size=size) as pilot:
            user = User(pilot)
            await user.settle()
            yield user

    return session
