"""The calls and results that one model still has, as its shim reports them."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from slimtui.agents.base import Agent
from slimtui.agents.live_host import LiveHost
from slimtui.agents.live_protocol import Fault, InSession, NewResult
from slimtui.engines.context import CallDetails, Context, Exchange, Origin
from slimtui.live.dropping import was_dropped


class _Call(NamedTuple):
    id: str
    tool: str
    arguments: str


class Conversation:
    def __init__(self, agent: Agent, host: LiveHost) -> None:
        self._agent = agent
        self._host = host
        self._items: list[_Call | Exchange | None] = []
        """One for each of the shim's. None is a result without a call."""
        # The history tells neither where a call ran nor when its result came.
        self._folders: dict[str, str] = {}
        self._times: dict[str, float] = {}

    @property
    def exchanges(self) -> list[Exchange]:
        return [item for item in self._items if isinstance(item, Exchange)]

    def update(self, message: InSession) -> None:
        """The items that are kept stay the same objects, with an engine's index of them."""
        kept, added = message.history.kept, message.history.added
        if kept > len(self._items):
            raise ValueError("the shim and the process disagree on the history")
        del self._items[kept:]
        if any(kind == "result" and call_id not in self._times for kind, call_id, *_ in added):
            self._times = self._host.result_times(message) | self._times
        for item in added:
            match item:
                case ["call", str(call_id), str(tool), str(arguments)]:
                    self._items.append(_Call(call_id, tool, arguments))
                case ["result", str(call_id), bool(failed), *texts]:
                    blocks = list(map(str, texts))
                    described = self._describe(call_id, message, blocks, failed)
                    is_pruned = self._host.was_pruned(blocks) or was_dropped(blocks)
                    self._items.append(described and Exchange(*described, blocks, is_pruned))
                case _:
                    raise ValueError("the history has an item of an unknown form")
        if isinstance(message, NewResult):
            self._folders[message.call] = message.cwd or ""
            self._times[message.call] = time.time()

    def context_of(self, new: NewResult) -> tuple[Origin, Context]:
        described = self._describe(new.call, new, new.texts, new.failed)
        if described is None:
            raise Fault("shape", f"the history has no call {new.call}")
        origin, call = described
        host = new.limits.over(self._agent.host)
        return origin, Context(call, self.exchanges, host, new.prompt_tokens)

    def _describe(
        self, call_id: str, message: InSession, blocks: Sequence[str], failed: bool
    ) -> tuple[Origin, CallDetails] | None:
        cwd = self._folders.get(call_id, message.cwd or "")
        # Some providers use an id again, and then the latest call is meant.
        for item in reversed(self._items):
            if isinstance(item, _Call) and item.id == call_id:
                origin, call = self._agent.describe_call(*item, cwd, blocks, failed)
                return origin, call._replace(time=self._times.get(call_id))
        return None
