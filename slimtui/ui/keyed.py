"""A screen whose keys are the declared actions."""

from typing import TYPE_CHECKING, cast

from textual.binding import Binding
from textual.screen import Screen

if TYPE_CHECKING:
    from slimtui.ui.app import SlimtuiApp


class KeyedScreen(Screen[None], inherit_bindings=False):
    def __init__(self) -> None:
        super().__init__()
        for action, keys in self.slimtui.keys.items():
            # A comma would separate keys here.
            names = ("comma" if key == "," else key for key in keys)
            # Priority bindings are answered in the order typed, without bubbling first.
            own = (
                Binding(name, f"perform('{action}')", priority=True, id=action) for name in names
            )
            for binding in Binding.make_bindings(own):
                self._bindings.key_to_bindings.setdefault(binding.key, []).append(binding)

    @property
    def slimtui(self) -> "SlimtuiApp":
        return cast("SlimtuiApp", self.app)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "perform" or self.slimtui.handler(str(parameters[0])) is not None

    async def action_perform(self, action: str) -> None:
        await self.slimtui.perform(action)
