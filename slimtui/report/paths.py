"""Paths as a person knows them: from the project's folder, without the home above it."""

import re
from functools import lru_cache

from slimtui.stores.model import Result

_HOME = re.compile(
    r"(?i)(?<![\w./\\-])(?:(?:[a-z]:|/[a-z]|/mnt/[a-z])?[\\/](?:users|home)[\\/][^\\/\s]+)"
)


def from_project(text: str, project: str) -> str:
    """A path or a command, with the project's folder taken off each path and a home as `~`."""
    if folder := _folder_pattern(project):
        text = folder.sub(lambda match: "" if match[1] else ".", text)
    return _HOME.sub("~", text)


def short_subject(result: Result, project: str) -> str:
    """The call's command, path or pattern."""
    subject = from_project(result.call.subject, project)
    return re.sub(r"^cd \"?\.\"? ?(?:&&|;) ", "", subject)


def project_file(result: Result, project: str) -> str:
    """For others to read: the call's file, and of one outside the project only its name."""
    if not is_about_a_file(result):
        return ""
    path = from_project(result.call.subject, project)
    is_outside = re.match(r"[\\/~…]|\.\.|[A-Za-z]:", path)
    return "…/" + re.split(r"[\\/]", path)[-1] if is_outside else path


def is_about_a_file(result: Result) -> bool:
    """Whether the subject is a path, whose end says the most."""
    return result.origin.tool in ("read", "edit", "write") and not result.origin.command


@lru_cache(maxsize=256)
def _folder_pattern(project: str) -> re.Pattern[str] | None:
    parts = re.split(r"[\\/]", project.rstrip("\\/"))
    if len(parts) < 2:
        return None
    folder = r"[\\/]".join(map(re.escape, parts))
    is_windows = parts[0].endswith(":")
    return re.compile(
        rf"(?<![\w./\\-]){folder}(?:([\\/])(?=[^\s\"'])|[\\/]?(?![^\s\"';]))",
        re.IGNORECASE if is_windows else 0,
    )
