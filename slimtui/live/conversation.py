"""The calls and results that one model still has, as its shim reports them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from slimtui.agents.base import Agent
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

    def update(self, kept: int, added: Sequence[Sequence[Any]], cwd: str) -> None:
        """Keep the first `kept` items, with an engine's index of them, and add the rest."""
        if kept > len(self._items):
            raise ValueError("the shim and the process disagree on the history")
        del self._items[kept:]
        for kind, call_id, *rest in added:
            if kind == "call":
                self._items.append(_Call(call_id, *rest))
                continue
            failed, *blocks = rest
            is_intact = not self._was_pruned(blocks)
            described = self._describe(call_id, self._folders.get(call_id, cwd), blocks, failed)
            self._items.append(Exchange(*described, blocks) if described and is_intact else None)

    def describe_new(
        self, call_id: str, cwd: str, blocks: Sequence[str], failed: bool
    ) -> tuple[Origin, CallDetails]:
        self._folders[call_id] = cwd
        if described := self._describe(call_id, cwd, blocks, failed):
            return described
        raise LookupError(f"the history has no call {call_id}")

    def _describe(
        self, call_id: str, cwd: str, blocks: Sequence[str], failed: bool
    ) -> tuple[Origin, CallDetails] | None:
        # Some providers use an id again, and then the latest call is meant.
        for item in reversed(self._items):
            if isinstance(item, _Call) and item.id == call_id:
                return self._agent.describe_call(*item, cwd, blocks, failed)
        return None
