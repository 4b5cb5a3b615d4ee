"""Settings in JSON, which may have comments and trailing commas."""

import json
import re
from typing import Any, NamedTuple

from slimtui.agents.installing.settings_file import Keys, SettingsFile, nested
from slimtui.agents.live_files import parse_json_object

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z))")
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])")
_BETWEEN = re.compile(r"[ \t\r\n,:]*")
_COMMA = re.compile(r"\s*,")
_REST_OF_LINE = re.compile(r"[ \t]*(?=[\r\n])")
_COMMENTS_ON_LINE = re.compile(r"(?:[ \t]*+(?://[^\r\n]*+|(?>/\*.*?\*/)))+")
_MARGIN = re.compile(r"(\r\n|[\r\n])[ \t]*\Z")
_value_at = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


class JsonFile(SettingsFile):
    new_text = "{}\n"

    def parse(self, text: str) -> dict[str, Any]:
        return parse_json_object(_plain(text), self.path)

    def with_value(self, text: str, keys: Keys, value: Any) -> str:
        plain = _plain(text)
        opening, depth = plain.index("{"), 0
        while member := _named(_members(plain, opening)).get(keys[depth]):
            if depth == len(keys) - 1:
                return text[: member.value_start] + json.dumps(value) + text[member.end :]
            opening, depth = member.value_start, depth + 1
        added = json.dumps(nested(keys[depth:], value))[1:-1]
        if not (members := _members(plain, opening)):
            return text[: opening + 1] + added + text[opening + 1 :]
        bare, end = _blanked(_COMMENT, text), members[-1].end
        margin = _MARGIN.search(text, opening, members[0].start)
        comma = _COMMA.match(bare, end)
        after = comma.end() if comma else end
        # A comment stays on the line of the member that it is about.
        if margin and (rest := _COMMENTS_ON_LINE.match(text, after)):
            after = rest.end()
        added = (margin[0] if margin else " ") + added + "," * bool(comma)
        return text[:end] + "," * (not comma) + text[end:after] + added + text[after:]

    def without_value(self, text: str, keys: Keys) -> str:
        plain, bare = _plain(text), _blanked(_COMMENT, text)
        opening = plain.index("{")
        for key in keys[:-1]:
            opening = _named(_members(plain, opening))[key].value_start
        members = _members(plain, opening)
        index = members.index(_named(members)[keys[-1]])
        before, end = text[: members[index].start], members[index].end
        after = text[end:]
        if comma := _COMMA.match(bare, end):
            after = text[end : comma.end() - 1] + text[comma.end() :]
        elif index:
            earlier_comma = bare.index(",", members[index - 1].end)
            before = before[:earlier_comma] + before[earlier_comma + 1 :]
        margin = _MARGIN.search(before)
        if margin and _REST_OF_LINE.match(after):
            return before[: margin.start()] + after
        return before.rstrip(" ") + after if index and not margin else before + after.lstrip(" ")


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """With spaces for the pattern's group, so that every position stays the same."""
    return pattern.sub(lambda m: re.sub(r"[^\r\n]", " ", m[1]) if m[1] else m[0], text)


def _plain(text: str) -> str:
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _members(plain: str, opening: int) -> list[_Member]:
    members = []
    position = _skip(plain, opening + 1)
    while plain[position] != "}":
        key, after_key = _value_at(plain, position)
        value_start = _skip(plain, after_key)
        members.append(_Member(key, position, value_start, _value_at(plain, value_start)[1]))
        position = _skip(plain, members[-1].end)
    return members


def _named(members: list[_Member]) -> dict[str, _Member]:
    """Of two with one key, the later counts."""
    return {member.key: member for member in members}


def _skip(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position
