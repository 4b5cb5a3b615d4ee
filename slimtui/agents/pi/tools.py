"""What pi's tools do, in dsh's terms."""

from collections.abc import Sequence

from slimtui.engines.context import FileChange
from slimtui.stores.logs.calls import Meaning, absolute
from slimtui.stores.logs.values import JsonObject, as_dicts, as_text

_NAMES = {"powershell": "pwsh", "find": "glob"}


def interpret(
    tool: str, arguments: JsonObject, folder: str, blocks: Sequence[str], failed: bool
) -> Meaning:
    given = as_text(arguments.get("path")).removeprefix("@")
    path = absolute(given, folder) if given else ""
    if path and tool == "read":
        return Meaning(tool, path=path)
    if path and tool == "write" and not failed:
        return Meaning(tool, changes=[FileChange(path, "", as_text(arguments.get("content")))])
    if path and tool == "edit" and not failed:
        changes = [
            FileChange(path, as_text(edit.get("oldText")), as_text(edit.get("newText")))
            for edit in as_dicts(arguments.get("edits")) or [arguments]
        ]
        return Meaning(tool, changes=changes)
    return Meaning(_NAMES.get(tool, tool), as_text(arguments.get("command")))
