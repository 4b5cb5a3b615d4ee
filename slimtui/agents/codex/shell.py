"""Which files a shell command shows, in the forms that models use to read one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from slimtui.stores.logs.calls import absolute

_MAX_COMMAND_CHARS = 4000
_WORD = re.compile(r"""&&|\|\||[|;\n]|(?:'[^']*'|"[^"]*"|[^\s|;&'"])+|\S""")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_EXPANDS = re.compile(r"[<>$`*?(){}&]")
_NOISE = re.compile(r" 2>(?:&1|/dev/null|\$null)|\[Console\]::\w+ ?= ?[^;\n]+[;\n]")
_SLICED = re.compile(r"(?i)\(((?:Get-Content|gc|cat|type) [^()]+)\)\[[\d\s.,-]+\]")
_RANGES = re.compile(r"(?:(?:\d+|\$)(?:,(?:\+?\d+|\$))?p;? ?)+")
_GET_CONTENT = ("get-content", "gc", "type")
_PATH_FLAGS = ("-path", "-literalpath", "-lp")
_VALUE_FLAGS = {
    "cat": (),
    "nl": ("-b", "-w", "-s", "-v", "-n"),
    "head": ("-n", "-c"),
    "tail": ("-n", "-c"),
}
_POWERSHELL_VALUE_FLAGS = (
    *("-encoding", "-totalcount", "-head", "-first", "-tail", "-last"),
    *("-readcount", "-erroraction", "-ea"),
)
_SELECT = re.compile(
    r"(?i)select(?:-object)?(?: -(?:first|last|skip|skiplast|index) \S+)+|out-string"
)
_READER = re.compile(rf"(?i)\b(?:sed|{'|'.join((*_VALUE_FLAGS, *_GET_CONTENT))}) ")
_INNER_SHELL = re.compile(
    r"(?i)(?:[^\s;&|]*[\\/])?(?:pwsh|powershell|cmd|bash|zsh|sh)(?:\.exe)?(?: -\w+(?: \w+)?)*?"
    r""" (?:-l?c|-command|/c) (?:'([^']+)'|"([^"]+)"|([^'"].*))\s*"""
)
_CHANGE_FOLDER = ("cd", "set-location", "pushd")


class FilesRead(NamedTuple):
    paths: tuple[str, ...]
    is_all: bool
    """Whether the command does nothing else."""


def files_read(command: str, folder: str) -> FilesRead:
    if len(command) > _MAX_COMMAND_CHARS or "<<" in command or not _READER.search(command):
        return FilesRead((), False)
    if inner := _INNER_SHELL.fullmatch(command):
        command = inner[1] or inner[2] or inner[3]
    paths: list[str] = []
    is_all = True
    for first, *filters in _pipelines(_SLICED.sub(r"\1", _NOISE.sub("", command))):
        if len(first) == 2 and first[0].lower() in _CHANGE_FOLDER and not filters:
            folder = absolute(_unquoted(first[1]), folder)
        elif (files := _operands(first)) and all(map(_picks_lines, filters)):
            paths += [absolute(_unquoted(file), folder) for file in files]
        else:
            is_all = False
    return FilesRead(tuple(paths), is_all)


def _pipelines(command: str) -> Iterator[list[list[str]]]:
    stages: list[list[str]] = [[]]
    for word in (*_WORD.findall(command), ";"):
        if word == "|":
            stages.append([])
        elif word not in ("&&", "||", ";", "\n"):
            stages[-1].append(word)
        else:
            if stages[0]:
                yield stages
            stages = [[]]


def _picks_lines(words: list[str]) -> bool:
    return _operands(words) == [] or _SELECT.fullmatch(" ".join(words)) is not None


def _operands(words: list[str]) -> list[str] | None:
    """The files that a program shows unchanged; None if it is no such program."""
    program, *given = words or [""]
    program = program.lower()
    value_flags: tuple[str, ...] = _POWERSHELL_VALUE_FLAGS
    if program == "sed":
        if len(given) < 2 or given[0] != "-n" or not _RANGES.fullmatch(_unquoted(given[1])):
            return None
        given = given[2:]
    elif program in _VALUE_FLAGS:
        value_flags += _VALUE_FLAGS[program]
    elif program not in _GET_CONTENT:
        return None
    files = []
    remaining = iter(given)
    for word in remaining:
        if word.lower() in value_flags:
            next(remaining, None)
        elif word.lower() in _PATH_FLAGS or (word.startswith("-") and word != "-"):
            continue
        elif _is_literal(word):
            files.append(word)
        else:
            return None
    return files


def _is_literal(word: str) -> bool:
    expands = any("$" in double or "`" in double for _single, double in _QUOTED.findall(word))
    return word != "-" and not expands and not _EXPANDS.search(_QUOTED.sub("", word))


def _unquoted(word: str) -> str:
    return _QUOTED.sub(lambda match: match[1] or match[2] or "", word)
