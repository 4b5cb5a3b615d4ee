"""The kind of a text, as the token-slimmer plugin judges it from the first lines."""

import re
lazy import json

from slimtui.engines.text.measure import SPACE, ascii_view, units

FACTORS = {
    "diff": 1.3,
    "log": 0.8,
    "search": 1.0,
    "json": 0.9,
    "table": 0.9,
    "code": 1.2,
    "text": 1.0,
}

STAMP = rb"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d"
HUNK_HEADER = rb"@@ -\d++(?:,\d++)? \+\d++(?:,\d++)? @@"

_SAMPLE_LINES = 200
_DIFF_UNITS = 4000

# These run over the trimmed lines of the sample, each with an LF before it.
_LEVEL = rb"(?:INFO|DEBUG|WARN|WARNING|ERROR|TRACE|FATAL)\b"
_LOG_LINE = rb"\n(?:\[?+(?:%b|%b)|\d\d:\d\d:\d\d\b)" % (STAMP, _LEVEL)
_CODE_OPENING = (
    rb"\n(?=[a-z#])(?:(?:import|export|from|package|namespace|using|#include|public|private"
    rb"|protected|internal|static|final|async|def|class|interface|struct|enum|func|fn|impl|trait"
    rb"|if|for|while|switch|try|catch|return|yield|await)\b"
    rb"|(?:function|const|let|var|type)[^\S\n]++\w).*+(?<![{};])"
)
_TABLE_ROWS = (rb"\|[^|\n]*+\|.*+", rb"\t[^\t\n]*+\t.*+")
_JSON_TOKEN = (
    r'[ \t\n\r]*+(?:([][{}:,])|("(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+")'
    r"|(true|false|null|-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?)|[\s\S])"
)


def content_type(text: str, lines: list[bytes] | None = None) -> str:
    """One of the keys of `FACTORS`. `lines` are those of its `ascii_view`, if they are at hand."""
    if _is_diff(text):
        return "diff"
    lines = lines[:_SAMPLE_LINES] if lines else ascii_view(_first_lines(text)).split(b"\n")
    sample = list(filter(None, map(bytes.strip, lines)))
    trimmed = b"\n".join([b"", *sample, b""])
    size = len(sample)
    if size >= 5 and len(re.findall(_LOG_LINE, trimmed)) / size >= 0.5:
        return "log"
    if _is_hit(lines[0], rb":\d++:.") and sum(_is_hit(x, rb":\d++:") for x in lines[:5]) >= 2:
        return "search"
    if _is_json(text):
        return "json"
    if size >= 4:
        filled = b"\n".join([line for line in lines if not line.isspace()])
        if any(len(re.findall(row, filled)) / size >= 0.6 for row in _TABLE_ROWS):
            return "table"
    if size >= 3:
        closed = sum(map(trimmed.count, (b"{\n", b"}\n", b";\n")))
        if (closed + len(re.findall(_CODE_OPENING, trimmed))) / size >= 0.35:
            return "code"
    return "text"


def _first_lines(text: str) -> str:
    # Splitting copies the rest, so try a start that is nearly always long enough.
    for start in (text[:65536], text):
        lines = start.split("\n", _SAMPLE_LINES)
        if len(lines) > _SAMPLE_LINES:
            return start[: len(start) - len(lines[-1]) - 1]
    return text


def _is_diff(text: str) -> bool:
    start = text[:_DIFF_UNITS]
    if "@@ -" not in start and "diff --git " not in start:
        return False
    view = ascii_view(start)
    found = re.search(rb"(?<![^\n\r])(?:diff --git |%b)" % HUNK_HEADER, view)
    return found is not None and units(start[: found.end()]) <= _DIFF_UNITS


def _is_hit(line: bytes, position: bytes) -> bool:
    return bool(re.search(position, line)) and not re.match(rb"\s*+\d{4}-\d\d-\d\d", line)


def _is_json(text: str) -> bool:
    text = text.lstrip(SPACE)
    if not text.startswith(("{", "[")):
        return False
    if text[1:].lstrip(SPACE).startswith(('"', "]", "}")):
        return True
    text = text.rstrip(SPACE)
    if not text.endswith("]"):
        return False
    try:
        # `len` spares building the values; `int` refuses NaN and Infinity.
        json.loads(text, parse_int=len, parse_float=len, object_pairs_hook=len, parse_constant=int)
    except RecursionError:
        return _is_deep_json(text)
    except ValueError:
        return False
    return True


def _is_deep_json(text: str) -> bool:
    """Check the grammar without recursion. `"` stands for a string and `0` for another scalar."""
    value = '"0[{'
    closers: list[str] = []
    allowed = value
    for match in re.finditer(_JSON_TOKEN, text):
        token = match[1] or ('"' if match[2] else "0" if match[3] else "?")
        if token not in allowed:
            return False
        if token in "[{":
            closers.append("]" if token == "[" else "}")
            allowed = value + "]" if token == "[" else '"}'
        elif token in ":,":
            allowed = '"' if token == "," and closers[-1] == "}" else value
        elif token == '"' and "0" not in allowed:
            allowed = ":"
        else:
            if token in "]}":
                closers.pop()
            allowed = "," + closers[-1] if closers else ""
    return not closers
