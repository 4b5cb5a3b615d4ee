"""Codex rollouts, for their requests alone."""

from typing import Any, TypedDict

from msgspec import Raw

from slimtui.agents.codex.reader import CodexReader
from slimtui.stores.logs.context import Part
from slimtui.stores.logs.usage_only import UsageOnly
from slimtui.stores.logs.values import Row


class _Payload(TypedDict, total=False):
    """Of a header, the settings, an item or an event."""

    type: Any
    id: Any
    cwd: Any
    source: Any
    parent_thread_id: Any
    agent_role: Any
    history_base: Any
    forked_from_id: Any
    forked_from_ordinal_exclusive: Any
    subagent_history_start_ordinal: Any
    model: Any
    service_tier: Any
    thread_settings: Any
    role: Any
    call_id: Any
    arguments: Any
    action: Any
    content: Any
    encrypted_content: Any
    summary: Any
    output: Raw
    info: Any
    total_token_usage: Any
    last_token_usage: Any
    model_context_window: Any
    response_id: Any
    usage: Any
    num_turns: Any
    message: Any
    compaction_response_id: Any


class _UsageRow(_Payload, total=False):
    """The oldest rows have no envelope."""

    timestamp: Any
    ordinal: Any
    record_type: Any
    payload: _Payload


class CodexUsageReader(UsageOnly, CodexReader):
    row_type = _UsageRow

    def _output(self, call_id: str, output: object) -> None:
        self.has_text = self.after_output = True

    def _note_action(self, item: Row) -> None:
        pass

    def add_call(self, call_id: str, name: object, arguments: object) -> list[str]:
        return []

    def _labelled(self, label: str, content: object) -> list[Part]:
        return self.message(label, content)
