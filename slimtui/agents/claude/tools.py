"""What Claude Code's tools do, in dsh's terms."""

from collections.abc import Sequence

from slimtui.engines.context import FileChange
from slimtui.stores.logs.calls import Meaning, absolute
from slimtui.stores.logs.values import JsonObject, as_dicts, as_text

CLEARED = "[Old tool result content cleared]"
"""What is left of any tool's result once Claude Code has cleared it."""


def interpret(
    tool: str, arguments: JsonObject, folder: str, blocks: Sequence[str], failed: bool
) -> Meaning:
    name = tool.lower()
    given = as_text(arguments.get("file_path"))
    if given and name == "read":
        return Meaning(name, path=absolute(given, folder))
    if given and name == "write" and not failed:
        written = FileChange(absolute(given, folder), "", as_text(arguments.get("content")))
        return Meaning(name, changes=[written])
    if given and name in ("edit", "multiedit") and not failed:
        path = absolute(given, folder)
        changes = [
            FileChange(path, as_text(edit.get("old_string")), as_text(edit.get("new_string")))
            for edit in as_dicts(arguments.get("edits")) or [arguments]
        ]
        return Meaning("edit", changes=changes)
    if name == "grep" and arguments.get("-n") is False:
        return Meaning(name, "rg --no-line-number")
    return Meaning("pwsh" if name == "powershell" else name, as_text(arguments.get("command")))
