"""What a host puts around a tool's output. None of it is ever changed or referred to."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from slimtui.engines.context import Origin
lazy from slimtui.engines.text.plain import lines_at

_FILE_TOOLS = ("read", "edit", "write", "grep", "glob")
_EXIT_CODE = r"(?:Exit code:? |\[exit code: |Process exited with code )"
_FAILED = (
    rf"\n(?:(?:{_EXIT_CODE}|<exit_code>)-?[1-9]|Script failed|<tool_use_error>"
    r"|<status>(?:failed|killed)|\[(?:timed out|killed)|Command timed out)"
    r'|"exit_code": ?-?[1-9]'
)
_NOTICE = (
    rf"\n(?:{_EXIT_CODE}|Wall time|Chunk ID: |Original token count: |Total output lines: "
    r"|Output:(?=\r?\n)|Process running with |Script (?:completed|failed|running)"
    r"|Warning: truncated|Shell cwd was reset|Command (?:running in|timed out)|agentId: "
    r"|Output too large|Preview \(first|Found \d+ |File sandbox: "
    r"|The file .* has been updated|Here's the (?:content|result) of "
    r"|</?(?:path|type|content|persisted-output|tool_use_error|usage|exit_code|status)>"
    r"|<(?:retrieval_status|task_id|task_type)>"
    r"|\[(?:stderr\]|\.\.\.|output truncated|Showing results|timed out|killed|sandbox|Request )"
    r"|\((?:Omitted \d|Showing |Results are truncated|End of file|Output capped|Full \w+ result)"
    r"|\.\.\. \[\d+ \w+ truncated)"
    r"|…\d+ \w+ truncated…|<response clipped>"
)
_JSON_OUTPUT = r'\{[^\n]{0,400}?"output": ?"'


class Wrapping(NamedTuple):
    """The JSON object in which Codex gives a command's output as one escaped string."""

    head: str
    tail: str

    def around(self, text: str) -> str:
        return f"{self.head}{json.dumps(text, ensure_ascii=False)}{self.tail}"


def unwrap(block: str) -> tuple[str, Wrapping | None]:
    """The output that a block holds, and the JSON around it, if there is any."""
    if not block.startswith("{") or not (opening := re.match(_JSON_OUTPUT, block)):
        return block, None
    try:
        text, end = json.JSONDecoder().raw_decode(block, opening.end() - 1)
    except ValueError:
        return block, None
    wrapping = Wrapping(block[: opening.end() - 1], block[end:])
    is_exact = "\n" not in wrapping.tail and wrapping.around(text) == block
    return (text, wrapping) if is_exact else (block, None)


def reports_failure(origin: Origin, blocks: Sequence[str]) -> bool:
    """Whether the host says that the call failed: by a flag, or at either end of a block."""
    if origin.is_error or (origin.tool in _FILE_TOOLS and not origin.command):
        return origin.is_error
    return any(re.search(_FAILED, f"\n{block[:500]}\n{block[-200:]}") for block in blocks)


def may_be_clipped(text: str) -> bool:
    """Whether the host may have put a notice inside a line, where it cut the text."""
    return " truncated…" in text or "<response clipped>" in text


def notice_lines(lines: Sequence[str]) -> set[int]:
    text = "\n".join(["", *lines, ""])
    places = (match.start() + 1 for match in re.finditer(_NOTICE, text))
    notices = {line - 1 for line in lines_at(text, places)}
    if "<system-reminder>" in text:
        is_open = False
        for index, line in enumerate(lines):
            is_open = is_open or line.startswith("<system-reminder>")
            if is_open:
                notices.add(index)
                is_open = "</system-reminder>" not in line
    return notices
