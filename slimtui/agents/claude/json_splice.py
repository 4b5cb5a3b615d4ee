"""Edits to a valid JSON object that leave every other character where it was."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

_BETWEEN = re.compile(r"[ \t\r\n,:]*")
_value_at = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


def put(text: str, keys: Sequence[str], value: object) -> str:
    """Set the value that `keys` lead to. Each but the last must be an object or be missing."""
    return _put(text, text.index("{"), keys, value)


def remove(text: str, keys: Sequence[str]) -> str:
    """Take out the member that `keys` lead to, which must be there."""
    opening = text.index("{")
    for key in keys[:-1]:
        opening = _named(_members(text, opening)[0])[key].value_start
    members, closing = _members(text, opening)
    index = members.index(_named(members)[keys[-1]])
    if len(members) == 1:
        return text[: opening + 1] + text[closing:]
    if index:
        return text[: members[index - 1].end] + text[members[index].end :]
    return text[: members[0].start] + text[members[1].start :]


def _put(text: str, opening: int, keys: Sequence[str], value: object) -> str:
    members, _closing = _members(text, opening)
    key, *rest = keys
    if member := _named(members).get(key):
        if rest:
            return _put(text, member.value_start, rest, value)
        return text[: member.value_start] + json.dumps(value) + text[member.end :]
    for inner in reversed(rest):
        value = {inner: value}
    added = f"{json.dumps(key)}: {json.dumps(value)}"
    if not members:
        return text[: opening + 1] + added + text[opening + 1 :]
    margin = text[opening + 1 : members[0].start] or " "
    return f"{text[: members[-1].end]},{margin}{added}{text[members[-1].end :]}"


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    """Those of the object that opens at `opening`, and where it closes."""
    members = []
    position = _skip(text, opening + 1)
    while text[position] != "}":
        key, after_key = _value_at(text, position)
        value_start = _skip(text, after_key)
        members.append(_Member(key, position, value_start, _value_at(text, value_start)[1]))
        position = _skip(text, members[-1].end)
    return members, position


def _named(members: list[_Member]) -> dict[str, _Member]:
    """Of two with one key, the later counts."""
    return {member.key: member for member in members}


def _skip(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position
