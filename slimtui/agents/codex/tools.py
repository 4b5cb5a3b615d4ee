"""Codex reads files through its shell and edits them with patches. These tell which it did."""

import re
from collections.abc import Sequence

from slimtui.engines.context import FileChange
from slimtui.stores.logs.calls import Meaning, absolute
from slimtui.stores.logs.values import Row, as_count, as_row, as_text, parse_object

_SHELL_TOOLS = {"shell", "shell_command", "exec_command", "local_shell", "container.exec"}
_MAX_READ_COMMAND = 1000
_FILE = r"""(?P<file>'[^']+'|"[^"$`]+"|[^\s'"|&;<>$`*?(){}-][^\s'"|&;<>$`*?(){}]*)"""
_RANGE = r"""(?:sed -n ['"]?\d+(?:,(?:\+?\d+|\$))?p['"]?|(?:head|tail)(?: -n ?\+?\d+| -\d+)?)"""
_READ = (
    rf"(?:cd (?P<folder>[\w./:\\-]+) && )?"
    rf"(?:cat(?: -n)?|nl(?: -ba| -b a)?|{_RANGE}|(?i:Get-Content(?: -Raw)?(?: -(?:Literal)?Path)?))"
    rf" {_FILE}(?i: -Raw| -Encoding \w+| -TotalCount \d+)*(?: ?\| ?{_RANGE})?"
)
_EXIT = r"(?m)^(?:Exit code:|Process exited with code) (-?\d+)$"


def unwrap(output: str) -> str:
    """The JSON that early versions put around a shell's output, in the later versions' form."""
    wrapper = parse_object(output) if output.startswith('{"output":') else None
    if wrapper is None or "metadata" not in wrapper or not isinstance(wrapper["output"], str):
        return output
    code = as_row(wrapper["metadata"]).get("exit_code")
    header = f"Exit code: {code}\n" if type(code) is int and as_count(abs(code)) is not None else ""
    return f"{header}Output:\n{wrapper['output']}"


def interpret(
    tool: str, arguments: Row, folder: str, blocks: Sequence[str], failed: bool
) -> Meaning:
    tool, output = tool.lower(), blocks[0] if blocks else ""
    folder = (
        absolute(as_text(arguments.get("workdir")), folder) if "workdir" in arguments else folder
    )
    status = re.search(_EXIT, output[:300].partition("Output:")[0])
    succeeded = status is None or status[1] == "0"
    if tool == "apply_patch":
        patch = as_text(arguments.get("input")) or as_text(arguments.get("patch"))
        return _patch(patch, folder, succeeded and "Success" in output[:300])
    if tool == "read_file" and (path := as_text(arguments.get("file_path"))):
        return Meaning("read", path=absolute(path, folder))
    if tool not in _SHELL_TOOLS:
        return Meaning(tool)
    shell, command = _command(arguments, folder)
    if re.match(r"(?:cd \S+ && )?apply_?patch\b", command):
        if command.startswith("cd "):
            folder = absolute(command.split(None, 2)[1], folder)
        return _patch(command, folder, succeeded and "Success" in output[:300])
    read = len(command) < _MAX_READ_COMMAND and re.fullmatch(_READ, command.strip())
    if read and succeeded:
        folder = absolute(read["folder"], folder) if read["folder"] else folder
        return Meaning("read", command, absolute(read["file"].strip("'\""), folder), (), command)
    return Meaning(shell, command, subject=command)


def _command(arguments: Row, folder: str) -> tuple[str, str]:
    """The shell's name in dsh, and the script."""
    command = arguments.get("command") or arguments.get("cmd") or arguments.get("input")
    words = list(map(as_text, command)) if isinstance(command, list) else [as_text(command)]
    program = as_text(arguments.get("shell"))
    if len(words) >= 3 and words[-2].lower() in ("-c", "-lc", "-command"):
        program, words = words[0], words[-1:]
    on_windows = re.search("(?i)pwsh|powershell", program) if program else "\\" in folder
    return "pwsh" if on_windows else "bash", " ".join(words)


def _patch(patch: str, folder: str, applied: bool) -> Meaning:
    """Each hunk's old text is its context and removed lines."""
    files: list[str] = []
    hunks: list[tuple[str, list[str]]] = []
    path = ""
    for line in patch.split("\n"):
        if header := re.match(r"\*\*\* (Add|Update|Delete) File: (.+)", line):
            files.append(header[2].strip())
            path = absolute(files[-1], folder) if header[1] == "Update" else ""
        elif line.startswith("*** End Patch"):
            break
        if path and (header or line.startswith("@@")):
            hunks.append((path, []))
        elif path and line[:1] in ("", " ", "-"):
            hunks[-1][1].append(line[1:])
    edits = [FileChange(path, "\n".join(lines), "") for path, lines in hunks if any(lines)]
    return Meaning("edit", changes=edits if applied else (), subject=", ".join(files))
