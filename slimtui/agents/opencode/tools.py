"""What OpenCode's tools do, in dsh's terms."""

from collections.abc import Sequence

from slimtui.agents.patches import patch_changes, patched_files
from slimtui.engines.context import FileChange
from slimtui.stores.logs.calls import Meaning, absolute
from slimtui.stores.logs.values import JsonObject, as_text

_CHANGES = {"edit": ("oldString", "newString"), "write": ("", "content")}
"""The arguments that hold the old and the new text."""


def interpret(
    tool: str, arguments: JsonObject, folder: str, blocks: Sequence[str], failed: bool
) -> Meaning:
    given = as_text(arguments.get("filePath") or arguments.get("path"))
    if given and tool == "read":
        return Meaning(tool, path=absolute(given, folder), subject=given)
    if given and tool in _CHANGES:
        old, new = (as_text(arguments.get(name)) for name in _CHANGES[tool])
        changes = [] if failed else [FileChange(absolute(given, folder), old, new)]
        return Meaning(tool, changes=changes, subject=given)
    if tool in ("apply_patch", "patch"):
        patch = as_text(arguments.get("patchText"))
        changes = [] if failed else list(patch_changes(patch, folder))
        return Meaning("edit", changes=changes, subject=", ".join(patched_files(patch)))
    return Meaning("bash" if tool == "shell" else tool, as_text(arguments.get("command")))
