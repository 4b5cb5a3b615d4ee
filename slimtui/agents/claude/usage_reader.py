"""Claude Code logs, for their requests alone."""

from slimtui.agents.claude.reader import ClaudeReader
from slimtui.agents.claude.rows import USAGE_ROW
from slimtui.stores.logs.usage_only import UsageOnly
from slimtui.stores.logs.values import JsonObject, as_dicts, as_text, of_type


class ClaudeUsageReader(UsageOnly, ClaudeReader):
    row_type = USAGE_ROW

    def _follow(self, row: JsonObject, may_branch: bool) -> None:
        pass

    def _note_row(self, uuid: str, row: JsonObject) -> None:
        self.row_steps[uuid] = 0

    def _prepare_context(self, row: JsonObject, size: int) -> None:
        pass

    def _user(self, row: JsonObject, content: object) -> None:
        results = of_type(content, "tool_result")
        if not results:
            super()._user(row, content)
        self.open_reply, self.has_messages = None, True
        for block in results:
            self.add_result(as_text(block.get("tool_use_id")), [], False, [], None)

    def _add_reply(self, content: object) -> None:
        for block in as_dicts(content):
            if block.get("type") == "tool_use":
                self.add_call(as_text(block.get("id")), "", "")
