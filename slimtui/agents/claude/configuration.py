"""Claude Code's settings: slimtui is a mod in its skills folder."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from slimtui.agents.installing import Configuration, Control, check_range
from slimtui.agents.installing.agent_home import other_slimmers_problem
from slimtui.agents.installing.files import SeenFiles, is_read_only
from slimtui.agents.installing.json_file import JsonFile
from slimtui.agents.installing.settings_file import SettingsFile, WrittenValue
from slimtui.agents.installing.shim import SIGNATURE, OwnFiles, Shim
from slimtui.agents.live_files import PROTOCOL, parse_json_object
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
lazy from slimtui.agents.installing.draft import Draft

OLDEST_VERSION = (2, 1, 287)
OUTPUT_WINDOW = ("env", "BASH_MAX_OUTPUT_LENGTH")
WIDEST_WINDOW = "150000"
PLUGINS = "enabledPlugins"

_COMPACT_WINDOW = "autoCompactWindow"
_COMPACT_WINDOWS = range(100_000, 1_000_001)
"""It ignores any other."""
_COMPACT_RESERVE = 33_000
"""It compacts this far below that window."""
_COMPACT_VARIABLES = (
    *("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"),
    *("DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"),
)
_CACHE_LIFETIME = "promptCacheTtl"
"""Of the main thread. Subagents seldom pause, so theirs is left alone."""
_CREDENTIALS = (
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"),
    *("ANTHROPIC_FOUNDRY_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_OAUTH_REFRESH_TOKEN"),
    *("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
    *("AWS_BEARER_TOKEN_BEDROCK", "DEEPSEEK_API_KEY", "OPENAI_API_KEY"),
)
_SLIMMING_PLUGIN = re.compile(r"(?:rtk|headroom|context-mode|token-slim(?:mer)?)(?:@.*)?")
_SLIMMING_HOOK = re.compile(r"\b(?:rtk|slim --|headroom)")
_VERSION = re.compile(rb'"version":"(\d+)\.(\d+)\.(\d+)')
_LOG_END_BYTES = 1 << 18


class ClaudeConfiguration(Configuration):
    agent_name = "claude"

    def __init__(self, home: Path, profile: str | None = None) -> None:
        super().__init__(home, profile)
        self._file = JsonFile(self.home / "settings.json")

    def user_files(self) -> list[SettingsFile]:
        return [self._file]

    @property
    def shim(self) -> Shim:
        mod = self.home / "skills" / "slimtui"
        about = f"Slims tool results before the model sees them. {SIGNATURE}."
        manifest = {"name": "slimtui", "version": f"{PROTOCOL}.0.0", "description": about}
        files: OwnFiles = {
            mod / "hooks" / "register.js": Path(__file__).with_name("shim") / "register.js",
            mod / "hooks" / "hooks.json": {"modules": ["./register.js"]},
            mod / ".claude-plugin" / "plugin.json": manifest,
        }
        return Shim(mod / "hooks", files, inherits_environment=True, credentials=_CREDENTIALS)

    @property
    def controls(self) -> Mapping[str, Control]:
        return {
            "compactAt": Control(self._compact_at, self._set_compact_at),
            "cacheLifetime": Control(self._cache_lifetime, self._set_cache_lifetime),
            "deferTools": self.shim_control("deferTools"),
        }

    def add_shim_to(self, draft: Draft) -> None:
        try:
            settings = self._as_obeyed(draft.now)
        except SlimtuiError as error:
            draft.notes.append(_("{problem}. It is left as it is.").format(problem=error))
            return
        draft.notes += self._obstacles(settings)
        if not draft.runs_engine:
            return
        if others := _slimming_plugins(settings):
            draft.ask_to_disable(others)
        for name in others:
            draft.put(self._file, (PLUGINS, name), False)
        env = settings.get("env", {})
        offer = _(
            "Keep the ending of a long failing command? Claude Code now drops all after 30,000 "
            "characters. This sets BASH_MAX_OUTPUT_LENGTH, and makes no result larger."
        )
        is_unset = isinstance(env, dict) and OUTPUT_WINDOW[1] not in env
        can_set = is_unset and not is_read_only(self._file.path)
        if can_set and draft.ask("failure-endings", offer, True):
            draft.put(self._file, OUTPUT_WINDOW, WIDEST_WINDOW)
        if _SLIMMING_HOOK.search(str(_section(settings, "hooks").get("PreToolUse"))):
            note = _(
                "A PreToolUse hook in {file} seems to slim commands' output too. "
                "slimtui changes no hook: remove it there."
            )
            draft.notes.append(note.format(file=self._file.path))

    def upgrade_mark(self, mark: str) -> WrittenValue:
        section, _space, name = mark.partition(" ")
        if section == PLUGINS:
            return WrittenValue((PLUGINS, name), False, (True,))
        return WrittenValue(OUTPUT_WINDOW, WIDEST_WINDOW, new_sections=int(mark == "env"))

    def agent_problems(self) -> Iterator[str]:
        settings: dict[str, Any] = {}
        with suppress(SlimtuiError):
            settings = self._as_obeyed(self.seen)
        yield from self._obstacles(settings)
        if self.live_engine and (others := _slimming_plugins(settings)):
            yield other_slimmers_problem(others)

    def _compact_at(self) -> int | None:
        window = self._as_obeyed(self.seen).get(_COMPACT_WINDOW)
        if isinstance(window, int) and window in _COMPACT_WINDOWS:
            return window - _COMPACT_RESERVE
        return None

    def _set_compact_at(self, draft: Draft, tokens: int) -> None:
        least, most = (_COMPACT_WINDOWS[end] - _COMPACT_RESERVE for end in (0, -1))
        check_range("compactAt", tokens, least, most)
        settings = self._as_obeyed(draft.now)
        overriding = [name for name in _COMPACT_VARIABLES if name in _section(settings, "env")]
        if settings.get("autoCompactEnabled") is False:
            overriding.append("autoCompactEnabled")
        if overriding:
            problem = _("{key} in {file} would override compactAt. Remove it there first")
            raise SlimtuiError(problem.format(key=overriding[0], file=self._file.path))
        draft.put(self._file, (_COMPACT_WINDOW,), tokens + _COMPACT_RESERVE)

    def _cache_lifetime(self) -> str | None:
        lifetime = self._as_obeyed(self.seen).get(_CACHE_LIFETIME)
        return lifetime if lifetime in ("5m", "1h") else None

    def _set_cache_lifetime(self, draft: Draft, lifetime: str) -> None:
        self._as_obeyed(draft.now)
        draft.put(self._file, (_CACHE_LIFETIME,), lifetime)

    def _as_obeyed(self, files: SeenFiles) -> dict[str, Any]:
        """Claude Code passes over a file with a comment, so a value written there does nothing."""
        text = files.text(self._file.path)
        return {} if text is None else parse_json_object(text, self._file.path)

    def _obstacles(self, settings: dict[str, Any]) -> Iterator[str]:
        found = _VERSION.findall(self._end_of_latest_log())
        if found and (version := tuple(map(int, found[-1]))) < OLDEST_VERSION:
            problem = _(
                "The latest session ran on Claude Code {version}, which is too old: "
                "slimtui needs {oldest} or later. Update it with: claude update"
            )
            ran_on, oldest = (".".join(map(str, numbers)) for numbers in (version, OLDEST_VERSION))
            yield problem.format(version=ran_on, oldest=oldest)
        plugins = _section(settings, PLUGINS)
        keys = [key for key in plugins if key.startswith("slimtui@") and plugins[key] is False]
        keys += ["disableAllHooks"] * (settings.get("disableAllHooks") is True)
        for key in keys:
            problem = _("{key} in {file} stops Claude Code from loading slimtui.")
            yield problem.format(key=key, file=self._file.path)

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
