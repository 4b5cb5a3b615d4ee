"""Runs the app under Pilot, and reads its screen as text."""

import asyncio
from contextlib import asynccontextmanager

from slimtui.commands.choosing import open_choice
from slimtui.commands.main import build_parser
from slimtui.ui.app import SlimtuiApp


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.bench = self.app.bench
        self.inspector = self.app.main.inspector
        self.comparison = self.inspector.comparison

    async def settle(self):
        """Wait for the work that something on the screen waits for."""
        await self.pilot.pause(0)
        while self.app.jobs.awaited:
            await asyncio.sleep(0.005)
        await self.pilot.pause(0)

    async def press(self, keys):
        for key in keys.split():
            self.app.simulate_key({",": "comma"}.get(key) or _key_name(key))
            await self.settle()

    async def answer(self, text):
        """Fill in the open prompt."""
        self.app.screen.query_one("Input").value = text
        await self.pilot.press("enter")
        await self.settle()

    async def click(self, text):
        y, row = next((y, row) for y, row in enumerate(self.rows) if text in row)
        await self.pilot.click(offset=(row.index(text), y))
        await self.settle()

    @property
    def rows(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.rows)

    @property
    def told(self):
        return " ".join(notification.message for notification in self.app._notifications)


def _key_name(key):
    from textual.keys import _character_to_key

    return _character_to_key(key) if len(key) == 1 else key


@asynccontextmanager
async def running(*arguments, size=(160, 45)):
    args = build_parser(["inspect"]).parse_args(["inspect", *map(str, arguments)])
    app = SlimtuiApp(*open_choice(args), args.theme)
    async with app.run_test(size=size) as pilot:
        driver = Driver(pilot)
        await driver.settle()
        yield driver
    if app.failure:
        raise app.failure
