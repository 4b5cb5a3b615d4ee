"""Codex reads files through its shell and edits them with patches. These tell which it did."""

import json
import re
from collections.abc import Sequence
lazy from urllib.parse import unquote

from slimtui.agents.codex.shell import files_read
from slimtui.agents.patches import patch_changes, patched_files, reported_changes
from slimtui.stores.logs.calls import Meaning, absolute
from slimtui.stores.logs.values import (
    JsonObject,
    as_count,
    as_dict,
    as_text,
    of_type,
    parse_object,
)

SCRIPT_TOOLS = ("exec", "wait")
"""In code mode the first runs a script, and the second gets more of its output."""

_SHELL_TOOLS = {"shell", "shell_command", "exec_command", "local_shell", "container.exec"}
_EXIT = r"(?m)^(?:Exit code:|Process exited with code) (-?\d+)$"
_LITERAL = re.compile(
    r"""(?:["']?\b(?P<key>cmd|command|workdir)["']?\s*:\s*)?"""
    r"""(?P<text>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\[\s\S])*+`)"""
)
_MAX_SCRIPT_CHARS = 200_000


def unwrap(output: str) -> str:
    """The JSON that early versions put around a shell's output, in the later versions' form."""
    wrapper = parse_object(output) if output.startswith('{"output":') else None
    if wrapper is None or "metadata" not in wrapper or not isinstance(wrapper["output"], str):
        return output
    code = as_dict(wrapper["metadata"]).get("exit_code")
    header = f"Exit code: {code}\n" if type(code) is int and as_count(abs(code)) is not None else ""
    return f"{header}Output:\n{wrapper['output']}"


def interpret(
    tool: str,
    arguments: JsonObject,
    folder: str,
    blocks: Sequence[str],
    failed: bool,
    events: Sequence[JsonObject] = (),
) -> Meaning:
    """`events` are the commands and patches that a script is logged to have run."""
    tool, opening = tool.lower(), blocks[0][:300] if blocks else ""
    if tool in SCRIPT_TOOLS:
        script = as_text(arguments.get("input"))
        actions = [_of_event(event, folder) for event in events]
        return _combined(tool, actions or _of_script(script, folder, not failed))
    if workdir := as_text(arguments.get("workdir")):
        folder = absolute(workdir, folder)
    status = re.search(_EXIT, opening.partition("Output:")[0])
    succeeded = status is None or status[1] == "0"
    applied = succeeded and "Success" in opening
    if tool == "apply_patch":
        patch = as_text(arguments.get("input")) or as_text(arguments.get("patch"))
        return _patch(patch, folder, applied)
    if tool == "read_file" and (path := as_text(arguments.get("file_path"))):
        return Meaning("read", path=absolute(path, folder))
    return _shell(arguments, folder, succeeded, applied) if tool in _SHELL_TOOLS else Meaning(tool)


def command_of(arguments: JsonObject) -> tuple[str, str]:
    """The shell's program, if it is named, and the script."""
    command = arguments.get("command") or arguments.get("cmd") or arguments.get("input")
    words = list(map(as_text, command)) if isinstance(command, list) else [as_text(command)]
    if len(words) >= 3 and words[-2].lower() in ("-c", "-lc", "-command"):
        return words[0], words[-1]
    return as_text(arguments.get("shell")), " ".join(words)


def _shell(arguments: JsonObject, folder: str, succeeded: bool, applied: bool) -> Meaning:
    program, command = command_of(arguments)
    if patch := re.match(r"(?:cd (\S+) && )?apply_?patch\b", command):
        return _patch(command, absolute(patch[1] or "", folder), applied)
    paths, is_all = files_read(command, folder) if succeeded else ((), False)
    if is_all and len(paths) == 1:
        return Meaning("read", command, paths[0], subject=command)
    on_windows = re.search("(?i)pwsh|powershell", program) if program else "\\" in folder
    reads = tuple(dict.fromkeys(paths))
    return Meaning("pwsh" if on_windows else "bash", command, subject=command, other_reads=reads)


def _patch(patch: str, folder: str, applied: bool) -> Meaning:
    changes = list(patch_changes(patch, folder)) if applied else []
    return Meaning("edit", changes=changes, subject=", ".join(patched_files(patch)))


def _of_event(event: JsonObject, folder: str) -> Meaning:
    if "changes" in event:
        changes = as_dict(event["changes"])
        applied = event.get("status", "completed") == "completed" and event.get("success", True)
        made = list(reported_changes(changes, folder)) if applied else []
        return Meaning("edit", changes=made, subject=", ".join(changes))
    folder = _local_path(as_text(event.get("cwd"))) or folder
    succeeded = event.get("exit_code") in (0, None)
    meaning = _shell(event, folder, succeeded, False)
    if meaning.path or meaning.other_reads or not succeeded:
        return meaning
    parsed = of_type(event.get("parsed_cmd"), "read")
    named = filter(None, (as_text(each.get("path")) for each in parsed))
    return meaning._replace(other_reads=tuple(absolute(path, folder) for path in named))


def _local_path(location: str) -> str:
    if not location.startswith("file://"):
        return location
    path = unquote(location.removeprefix("file://"))
    if re.match("/[A-Za-z]:", path):
        return path[1:] + "/" * (len(path) == 3)
    return path if path.startswith("/") else "\\\\" + path


def _of_script(script: str, folder: str, succeeded: bool) -> list[Meaning]:
    """Where no events are logged, the commands and patches that stand in the script as literals."""
    calls: list[JsonObject] = []
    for match in _LITERAL.finditer(script[:_MAX_SCRIPT_CHARS]):
        key, text = match["key"], match["text"]
        if key == "workdir" and calls:
            calls[-1]["workdir"] = _unescaped(text)
        elif key in ("cmd", "command") and "${" not in text:
            calls.append({"cmd": _unescaped(text)})
        elif "*** Begin Patch" in text[:20]:
            calls.append({"patch": _unescaped(text)})
    return [
        _patch(call["patch"], folder, succeeded)
        if "patch" in call
        else _shell(call, absolute(call.get("workdir", ""), folder), succeeded, succeeded)
        for call in calls
    ]


def _unescaped(literal: str) -> str:
    def plain(escape: re.Match[str]) -> str:
        text: str = json.loads(f'"{escape[0]}"') if escape[1] else escape[2]
        return text

    return re.sub(r"\\(?:(u[0-9a-fA-F]{4}|[nrtbf])|([\s\S]))", plain, literal[1:-1])


def _combined(tool: str, actions: list[Meaning]) -> Meaning:
    """A script that does one thing is that thing."""
    if len(actions) < 2:
        return actions[0] if actions else Meaning(tool)
    shells = [action.tool for action in actions if action.tool in ("bash", "pwsh")]
    commands = [action.command for action in actions if action.command]
    reads = (path for each in actions for path in (each.path, *each.other_reads) if path)
    return Meaning(
        shells[0] if shells else "bash" if commands else "edit",
        "\n".join(commands),
        changes=[change for action in actions for change in action.changes],
        subject="; ".join(action.subject for action in actions),
        other_reads=tuple(dict.fromkeys(reads)),
    )
