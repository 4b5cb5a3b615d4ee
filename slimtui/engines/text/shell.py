"""Find the commands in a shell line."""

import re
from collections.abc import Iterator
from itertools import groupby

_WORD = r"""(?:"[^"]*"|'[^']*'|[<>]&|&>|[^\s;&|()])+|[;&|()\n]"""
_SEPARATORS = frozenset(";&|()\n")
# These run the command that follows them.
_LAUNCHERS = (
    r"""(?i)^(?:(?:\w+=(?:"[^"]*"|'[^']*'|\S*)|sudo|env|time|nice|exec|npx|timeout \d\S*"""
    r"|(?:uv|poetry|pipenv) run|bundle exec|\S*python[\d.]*(?:\.exe)? -m) )+"
)
_PREPARATION = r"(?i)cd|pushd|popd|export|set|source|\.|echo|sleep|set-location|[$\w:]+=.*|\$.*"


def commands_in(line: str) -> Iterator[list[str]]:
    """The words of each command, from its program's bare name."""
    for is_separator, group in groupby(re.findall(_WORD, line), _SEPARATORS.__contains__):
        words = re.findall(_WORD, re.sub(_LAUNCHERS, "", " ".join(group)))
        if words and not is_separator:
            program, *arguments = (word.strip("\"'") for word in words)
            yield [re.sub(r"(?is)^.*[/\\]|\.(?:exe|cmd|bat)$", "", program), *arguments]


def main_commands(line: str) -> list[list[str]]:
    """Without those that only prepare for the others, such as `cd`."""
    return [words for words in commands_in(line) if not re.fullmatch(_PREPARATION, words[0])]
