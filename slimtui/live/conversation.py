"""The calls and results that one model still has, as its shim reports them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from slimtui.agents.base import Agent
from slimtui.agents.live_protocol import Fault, History
from slimtui.engines.context import CallDetails, Exchange, Origin


class _Call(NamedTuple):
    id: str
    tool: str
    arguments: str


class Conversation:
    def __init__(self, agent: Agent, was_pruned: Callable[[Sequence[str]], bool]) -> None:
        self._agent = agent
        self._was_pruned = was_pruned
        self._items: list[_Call | Exchange | None] = []
        """One for each of the shim's. None is a result that is no longer as it was served."""
        self._folders: dict[str, str] = {}
        """The working directory of each call that this process saw; the history does not tell."""

    @property
    def exchanges(self) -> list[Exchange]:
        return [item for item in self._items if isinstance(item, Exchange)]

    def update(self, history: History, cwd: str) -> None:
        """The items that are kept stay the same objects, with an engine's index of them."""
        if history.kept > len(self._items):
            raise ValueError("the shim and the process disagree on the history")
        del self._items[history.kept :]
        for item in history.added:
            match item:
                case ["call", str(call_id), str(tool), str(arguments)]:
                    self._items.append(_Call(call_id, tool, arguments))
                case ["result", str(call_id), bool(failed), *texts]:
                    self._items.append(self._exchange(call_id, cwd, list(map(str, texts)), failed))
                case _:
                    raise ValueError("the history has an item of an unknown form")

    def describe_new(
        self, call_id: str, cwd: str, blocks: Sequence[str], failed: bool
    ) -> tuple[Origin, CallDetails]:
        self._folders[call_id] = cwd
        if described := self._describe(call_id, cwd, blocks, failed):
            return described
        raise Fault("shape", f"the history has no call {call_id}")

    def _exchange(self, call_id: str, cwd: str, blocks: list[str], failed: bool) -> Exchange | None:
        described = self._describe(call_id, self._folders.get(call_id, cwd), blocks, failed)
        return Exchange(*described, blocks) if described and not self._was_pruned(blocks) else None

    def _describe(
        self, call_id: str, cwd: str, blocks: Sequence[str], failed: bool
    ) -> tuple[Origin, CallDetails] | None:
        # Some providers use an id again, and then the latest call is meant.
        for item in reversed(self._items):
            if isinstance(item, _Call) and item.id == call_id:
                return self._agent.describe_call(*item, cwd, blocks, failed)
        return None
