"""Runs the app under Pilot, and reads its screen as text."""

import asyncio
from contextlib import asynccontextmanager

from textual import events

from slimtui.commands.choosing import open_choice
from slimtui.commands.main import build_parser
from slimtui.ui.app import SlimtuiApp

CHARACTERS = {"space": " ", "enter": "\r"}


class Driver:
    def __init__(self, pilot, notices):
        self.pilot, self.app, self.main = pilot, pilot.app, pilot.app.main
        self.inspector = self.main.inspector
        self.comparison = self.inspector.viewer.comparison
        self.notices = notices

    @property
    def state(self):
        return self.main.state

    @property
    def subject(self):
        return self.inspector.viewer.subject

    @property
    def cursor_text(self):
        return self.comparison.painter.text.lines[self.comparison.line]

    async def settle(self):
        """Wait for the work that something on the screen waits for."""
        while self.app.is_running:
            await self.pilot.pause(0)
            await self.app.catch_up()
            if not (self.main.jobs.is_busy or self.app.message_queue_size):
                break
            await asyncio.sleep(0.005)
        await self.pilot.pause(0)

    async def follow_until(self, condition):
        """The system tells of a changed file a little later."""
        async with asyncio.timeout(30):
            while not condition():
                self.main.controller.reload()
                await self.settle()

    async def burst(self, *inputs):
        """Keys, or mouse events, all at once as they come over SSH."""
        for each in inputs:
            is_key = isinstance(each, str)
            self.app.post_message(events.Key(each, CHARACTERS.get(each)) if is_key else each)
        await self.settle()

    async def press(self, keys):
        for key in keys.split():
            await self.burst(key)

    async def answer(self, text):
        """Fill in the open prompt."""
        self.app.screen.query_one("Input").value = text
        await self.press("enter")

    async def click(self, text):
        y, row = next((y, row) for y, row in enumerate(self.rows) if text in row)
        await self.burst(*click_at(row.index(text), y))

    @property
    def strips(self):
        """What the terminal shows, row by row; widgets are painted in the order of the layers."""
        return self.app.screen._compositor.render_strips()

    @property
    def rows(self):
        return [strip.text for strip in self.strips]

    @property
    def screen(self):
        return "\n".join(self.rows)

    def style_of(self, text, after=0):
        """Of the first character of `text`, in the first row that has it."""
        y, row = next((y, row) for y, row in enumerate(self.rows) if text in row[after:])
        return self.app.screen.get_style_at(row.index(text, after), y)


def click_at(x, y):
    place = (None, x, y, 0, 0, 1, False, False, False, x, y)
    return events.MouseDown(*place), events.MouseUp(*place)


@asynccontextmanager
async def running(*arguments, size=(160, 45)):
    args = build_parser(["inspect"]).parse_args(["inspect", *map(str, arguments)])
    app, notices = SlimtuiApp(*open_choice(args), args.theme, args.ascii), []
    app.notify = lambda message, **_options: notices.append(message)
    async with app.run_test(size=size) as pilot:
        driver = Driver(pilot, notices)
        await driver.settle()
        yield driver
    if app.failure:
        raise app.failure
