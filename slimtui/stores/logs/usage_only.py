"""Reading a log for its requests alone, several times as fast as with its texts."""

from collections.abc import Hashable, Iterable

from slimtui.stores.logs.builder import OpenCall, SessionBuilder
from slimtui.stores.logs.context import ContextReplay
from slimtui.stores.logs.entries import NewEntry
from slimtui.stores.logs.values import JsonObject


class _NoContext(ContextReplay):
    def append(self, entries: list[NewEntry], name: Hashable = None) -> int:
        return 0

    def begin_step(self) -> None:
        pass


class UsageOnly(SessionBuilder):
    """Put before an agent's reader among a class's bases, it measures and keeps no text.

    The reader's own code still tells the requests apart, so both read the same bill. Give the
    class a `row_type` without the large fields, and override what only serves the context.
    """

    def start(self) -> None:
        super().start()
        self.context = _NoContext()
        self.has_text = False

    def is_session(self) -> bool:
        return super().is_session() or (self.has_text and not self.is_supplement)

    def _packed_state(self) -> bytes:
        return b""

    def entries(
        self, label: str, blocks: list[str], result: int = -1, name: str = ""
    ) -> list[NewEntry]:
        self.has_text = self.has_text or any(blocks)
        return []

    def recurring_entries(self, label: str, blocks: list[str]) -> list[NewEntry]:
        return self.entries(label, blocks)

    def tool_entries(self, definitions: Iterable[JsonObject]) -> list[NewEntry]:
        return []

    def add_call(self, call_id: str, name: object, arguments: object) -> list[str]:
        self.open_calls.setdefault(call_id, []).append(OpenCall("", "", len(self.requests) - 1))
        return []

    def add_result(
        self, call_id: str, blocks: list[str], failed: bool, images: list[NewEntry], name: Hashable
    ) -> int:
        self._take_call(call_id)
        self.has_text = True
        return 0
