"""What the live process must know of Claude Code."""

from collections.abc import Sequence

from slimtui.agents.live_host import LiveHost, Request

_CLEARED = "[Old tool result content cleared]"


class ClaudeHost(LiveHost):
    def session_id(self, request: Request) -> str:
        subagent = request.get("subagent")
        return f"agent-{subagent}" if subagent else super().session_id(request)

    def was_pruned(self, blocks: Sequence[str]) -> bool:
        return list(blocks) == [_CLEARED]

    def must_pass(self, request: Request) -> bool:
        # Without a log there is no folder that it reads without asking. REPL's output has no call.
        return not request["log"] or request.get("tool") == "REPL"
