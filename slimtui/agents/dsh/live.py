"""What the live process must know of dsh."""

from collections.abc import Sequence
from functools import cache

from slimtui.agents.live_host import LiveHost
lazy from slimtui.agents.dsh.cordis.layers import is_slimming_plugin, plugin_named
lazy from slimtui.agents.live_protocol import NewResult

_PRUNED = "\n[... tool result middle pruned ...]\n"


class DshHost(LiveHost):
    def was_pruned(self, blocks: Sequence[str]) -> bool:
        return any(_PRUNED in block for block in blocks)

    def must_pass(self, result: NewResult) -> bool:
        # grep and glob save their full list of matches only if no plugin has replaced the text.
        return result.awaits_saving and result.tool in ("grep", "glob", None)

    def other_slimmers(self, result: NewResult) -> list[str]:
        return [name for name in result.plugins if name and _slims(name)]


@cache
def _slims(name: str) -> bool:
    return is_slimming_plugin(plugin_named(name))
