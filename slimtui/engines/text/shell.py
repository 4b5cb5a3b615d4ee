"""Find the commands in a shell line."""

import re
from collections.abc import Iterator
from itertools import groupby

_WORD = r"""(?:"[^"]*"|'[^']*'|[<>]&|&>|[^\s;&|()])+|[;&|()\n]"""
_SEPARATORS = frozenset(";&|()\n")
# These run the command that follows them.
_LAUNCHERS = (
    r"""(?i)^(?:(?:\w+=(?:"[^"]*"|'[^']*'|\S*)|sudo|env(?: -i)?|time|nice|exec|npx|timeout \d\S*"""
    r"|(?:uv|poetry|pipenv) run|bundle exec|\S*python[\d.]*(?:\.exe)? -m) )+"
)
_GIT_OPTIONS = r"""(?<=^git)(?: (?:-[Cc] (?:"[^"]*"|'[^']*'|\S+)|--[\w-]+(?:=\S+)?))+(?= \w)"""
_PREPARATION = (
    r"(?i)cd|chdir|sl|pushd|popd|(?:set|push|pop)-location|export|(?:un)?set|source|\.|echo|sleep"
    r"|[$\w:]+=.*|\$.*"
)
_SHELL_WITH_A_SCRIPT = r"(?i)(?:(?:ba|z)?sh|pwsh|powershell)(?: -\w+)* -(?:l?c|command)"


def commands_in(line: str) -> Iterator[list[str]]:
    """The words of each command, from its program's bare name. Those of `sh -c` follow it."""
    for is_separator, group in groupby(re.findall(_WORD, line), _SEPARATORS.__contains__):
        command = re.sub(_GIT_OPTIONS, "", re.sub(_LAUNCHERS, "", " ".join(group)))
        words = [word.strip("\"'") for word in re.findall(_WORD, command)]
        if words and not is_separator:
            words[0] = re.sub(r"(?is)^.*[/\\]|\.(?:exe|cmd|bat)$", "", words[0])
            yield words
            if _runs_a_script(words):
                yield from commands_in(words[-1])


def main_commands(line: str) -> list[list[str]]:
    """Without those that only prepare for the others, such as `cd`."""
    commands = (words for words in commands_in(line) if not _runs_a_script(words))
    return [words for words in commands if not re.fullmatch(_PREPARATION, words[0])]


def _runs_a_script(words: list[str]) -> bool:
    return bool(re.fullmatch(_SHELL_WITH_A_SCRIPT, " ".join(words[:-1])))
