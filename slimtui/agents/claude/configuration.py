"""Claude Code's settings: slimtui is a mod in its skills folder."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from slimtui.agents.claude import json_splice
from slimtui.agents.installing import Configuration
from slimtui.agents.installing.edits import Installation
from slimtui.agents.installing.files import SeenFiles
from slimtui.agents.installing.live import LiveConfiguration
from slimtui.agents.live_files import PROTOCOL, encode_json, parse_json_object
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

OLDEST_VERSION = (2, 1, 287)
OUTPUT_WINDOW = ("env", "BASH_MAX_OUTPUT_LENGTH")
WIDEST_WINDOW = "150000"
PLUGINS = "enabledPlugins"

_ABOUT = "Slims tool results before the model sees them. `slimtui off` removes it."
"""By this the mod is known as slimtui's own, so it must not change."""
_ADDED_ENV = "env"
_SLIMMING_PLUGIN = re.compile(r"(?:rtk|headroom|context-mode|token-slim(?:mer)?)(?:@.*)?")
_SLIMMING_HOOK = re.compile(r"\b(?:rtk|slim --|headroom)")
_VERSION = re.compile(rb'"version":"(\d+)\.(\d+)\.(\d+)')
_LOG_END_BYTES = 1 << 18


def load(home: Path | None, profile: str | None = None) -> Configuration:
    return ClaudeConfiguration(home) if home else Configuration()


class ClaudeConfiguration(LiveConfiguration):
    agent_name = "claude"
    shim_inherits_environment = True

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self._user_settings = self.home / "settings.json"
        self._mod = self.home / "skills" / "slimtui"
        self._manifest = self._mod / ".claude-plugin" / "plugin.json"
        self._is_on = _ABOUT.encode() in (self.seen[self._manifest] or b"")

    @property
    def is_on(self) -> bool:
        return self._is_on

    @property
    def shim_folder(self) -> Path:
        return self._mod / "hooks"

    def reload(self) -> Configuration:
        return ClaudeConfiguration(self.home)

    def shim_files(self) -> dict[Path, bytes]:
        shim = Path(__file__).with_name("shim") / "register.js"
        if self.seen[self._manifest] and not self._is_on:
            problem = _("{folder} holds a plugin that slimtui did not write, and is left as it is")
            raise SlimtuiError(problem.format(folder=self._mod))
        return {
            self.shim_folder / shim.name: shim.read_bytes(),
            self.shim_folder / "hooks.json": encode_json({"modules": [f"./{shim.name}"]}),
            self._manifest: encode_json(
                {"name": "slimtui", "version": f"{PROTOCOL}.0.0", "description": _ABOUT}
            ),
        }

    def user_files(self) -> list[Path]:
        return [self._user_settings]

    def add_to(self, installation: Installation) -> None:
        files = installation.files
        try:
            settings = self._parsed(files.now)
        except SlimtuiError as error:
            installation.notes.append(_("{problem}. It is left as it is.").format(problem=error))
            return

        def put(keys: Sequence[str], value: object, mark: str) -> None:
            text = files.now.text(self._user_settings) or "{}\n"
            files.put(self._user_settings, json_splice.put(text, keys, value), mark)

        others = _slimming_plugins(settings)
        if others:
            installation.ask_to_disable(others)
        for name in others:
            put((PLUGINS, name), False, f"{PLUGINS} {name}")
        env = settings.get("env", {})
        offer = _(
            "Keep the ending of a long failing command? Claude Code now drops all after 30,000 "
            "characters. This sets BASH_MAX_OUTPUT_LENGTH, and makes no result larger."
        )
        is_unset = isinstance(env, dict) and OUTPUT_WINDOW[1] not in env
        if is_unset and installation.ask("failure-endings", offer, True):
            put(OUTPUT_WINDOW, WIDEST_WINDOW, OUTPUT_WINDOW[1] if "env" in settings else _ADDED_ENV)
        installation.notes += self._obstacles(settings)
        if _SLIMMING_HOOK.search(str(_section(settings, "hooks").get("PreToolUse"))):
            note = _(
                "A PreToolUse hook in {file} seems to slim commands' output too. "
                "slimtui changes no hook: remove it there."
            )
            installation.notes.append(note.format(file=self._user_settings))

    def remove_from(self, path: Path, text: str, marks: Sequence[str]) -> str:
        for mark in marks:
            settings = parse_json_object(text, path)
            section, _space, name = mark.partition(" ")
            env = _section(settings, "env")
            if section == PLUGINS:
                if _section(settings, PLUGINS).get(name) is False:
                    text = json_splice.put(text, (PLUGINS, name), True)
            elif env.get(OUTPUT_WINDOW[1]) == WIDEST_WINDOW:
                is_all = mark == _ADDED_ENV and len(env) == 1
                text = json_splice.remove(text, OUTPUT_WINDOW[:1] if is_all else OUTPUT_WINDOW)
        return text

    def agent_problems(self) -> Iterator[str]:
        settings: dict[str, Any] = {}
        with suppress(SlimtuiError):
            settings = self._parsed(self.seen)
        yield from self._obstacles(settings)
        if others := _slimming_plugins(settings):
            yield self.other_slimmers_problem(others)

    def _parsed(self, files: SeenFiles) -> dict[str, Any]:
        text = files.text(self._user_settings)
        return {} if text is None else parse_json_object(text, self._user_settings)

    def _obstacles(self, settings: dict[str, Any]) -> Iterator[str]:
        found = _VERSION.findall(self._end_of_latest_log())
        if found and (version := tuple(map(int, found[-1]))) < OLDEST_VERSION:
            problem = _(
                "The latest session ran on Claude Code {version}, which is too old: "
                "slimtui needs {oldest} or later. Update it with: claude update"
            )
            spelled = (".".join(map(str, numbers)) for numbers in (version, OLDEST_VERSION))
            yield problem.format(version=next(spelled), oldest=next(spelled))
        plugins = _section(settings, PLUGINS)
        keys = [key for key in plugins if key.startswith("slimtui@") and plugins[key] is False]
        keys += ["disableAllHooks"] * (settings.get("disableAllHooks") is True)
        for key in keys:
            problem = _("{key} in {file} stops Claude Code from loading slimtui.")
            yield problem.format(key=key, file=self._user_settings)

    def _end_of_latest_log(self) -> bytes:
        with suppress(OSError, ValueError):
            logs = self.home.glob("projects/*/*.jsonl")
            latest = max(logs, key=lambda log: log.stat().st_mtime)
            with latest.open("rb") as file:
                file.seek(max(0, latest.stat().st_size - _LOG_END_BYTES))
                return file.read()
        return b""


def _section(settings: dict[str, Any], key: str) -> dict[str, Any]:
    section = settings.get(key)
    return section if isinstance(section, dict) else {}


def _slimming_plugins(settings: dict[str, Any]) -> list[str]:
    plugins = _section(settings, PLUGINS)
    return [name for name in plugins if plugins[name] is True and _SLIMMING_PLUGIN.fullmatch(name)]
