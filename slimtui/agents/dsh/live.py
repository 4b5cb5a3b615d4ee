"""What the live process must know of dsh."""

from collections.abc import Sequence
from functools import cache

from slimtui.agents.dsh.cordis.layers import is_slimming_plugin, plugin_named
from slimtui.agents.live_host import LiveHost, Request

_PRUNED = "\n[... tool result middle pruned ...]\n"


class DshHost(LiveHost):
    def was_pruned(self, blocks: Sequence[str]) -> bool:
        return any(_PRUNED in block for block in blocks)

    def must_pass(self, request: Request) -> bool:
        # grep and glob save their full list of matches only if no plugin has replaced the text.
        return bool(request["awaitsSaving"])

    def other_slimmers(self, request: Request) -> list[str]:
        return list(filter(_slims, request["plugins"]))


@cache
def _slims(name: str | None) -> bool:
    return is_slimming_plugin(plugin_named(name or ""))
