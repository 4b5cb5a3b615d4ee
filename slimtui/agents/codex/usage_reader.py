"""Codex rollouts, for their requests alone."""

from msgspec import Raw

from slimtui.agents.codex.reader import CodexReader
from slimtui.stores.logs.entries import NewEntry
from slimtui.stores.logs.rows import only_fields
from slimtui.stores.logs.usage_only import UsageOnly
from slimtui.stores.logs.values import JsonObject

_PAYLOAD = (
    *("type", "id", "cwd", "source", "parent_thread_id", "agent_role", "history_base"),
    *("forked_from_id", "forked_from_ordinal_exclusive", "subagent_history_start_ordinal"),
    *("model", "service_tier", "thread_settings", "model_context_window", "num_turns"),
    *("role", "call_id", "arguments", "action", "content", "encrypted_content", "summary"),
    *("info", "total_token_usage", "last_token_usage", "response_id", "usage"),
    *("message", "compaction_response_id"),
)
"""The oldest rows have these with no envelope."""
_ENVELOPE = ("timestamp", "ordinal", "record_type")


class CodexUsageReader(UsageOnly, CodexReader):
    row_type = only_fields(
        *_ENVELOPE, *_PAYLOAD, output=Raw, payload=only_fields(*_PAYLOAD, output=Raw)
    )

    def _output(self, call_id: str, output: object) -> None:
        self.has_text = self.after_output = True

    def _note_action(self, item: JsonObject) -> None:
        pass

    def add_call(self, call_id: str, name: object, arguments: object) -> list[str]:
        return []

    def _labelled(self, label: str, content: object) -> list[NewEntry]:
        return self.message(label, content)
