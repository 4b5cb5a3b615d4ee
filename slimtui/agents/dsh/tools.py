"""Which of dsh's calls read or change a file. Tools keep their names, as its plugins see them."""

from collections.abc import Sequence

from slimtui.engines.context import FileChange
from slimtui.stores.logs.calls import Meaning, absolute
from slimtui.stores.logs.values import JsonObject, as_text

_EDITOR = "str_replace_editor"
_READS = ("read", "view")
_CHANGES = {
    "edit": ("old_string", "new_string"),
    "write": ("", "content"),
    "str_replace": ("old_str", "new_str"),
    "create": ("", "file_text"),
}
"""The arguments that hold the old and the new text, by tool or by the editor's command."""


def interpret(
    tool: str, arguments: JsonObject, folder: str, blocks: Sequence[str], failed: bool
) -> Meaning:
    command = as_text(arguments.get("command"))
    action, key = (command, "path") if tool == _EDITOR else (tool, "file_path")
    given = as_text(arguments.get(key))
    if given and action in _READS:
        return Meaning(tool, command, absolute(given, folder))
    if given and action in _CHANGES and not failed:
        old, new = (as_text(arguments.get(name)) for name in _CHANGES[action])
        return Meaning(tool, command, changes=[FileChange(absolute(given, folder), old, new)])
    return Meaning(tool, command)
