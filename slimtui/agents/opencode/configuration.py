"""OpenCode's plugin and its opencode.json. Both versions take the same."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from pathlib import Path

from slimtui.agents.installing import Configuration, Control
from slimtui.agents.installing.files import SeenFiles
from slimtui.agents.installing.json_file import JsonFile
from slimtui.agents.installing.per_model import models_to_change, saved_list
from slimtui.agents.installing.settings_file import Keys, SettingsFile
from slimtui.agents.installing.shim import Shim
from slimtui.agents.live_host import NODE_HOST, RESTORING
from slimtui.agents.opencode.database import OpenCodeDatabase
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.databases import reading_database
from slimtui.stores.logs.values import JsonObject, as_count, as_dict, as_text
lazy from slimtui.agents.installing.draft import Draft

_SHIM = Path(__file__).with_name("shim") / "slimtui.js"
_SECTIONS = ("provider", "providers")
"""In the first, a limit must have its context and output, or the whole entry is refused. The
second is version 2's own."""
_SIZES = ("context", "input", "output")
_RESERVE, _LONGEST_REPLY = 20_000, 32_000
"""Version 1's, unless a model's replies are shorter."""


class OpenCodeConfiguration(Configuration):
    agent_name = "opencode"

    def __init__(self, home: Path, folder: Path, databases: list[Path]) -> None:
        super().__init__(home)
        self._settings_folder, self._databases = folder, databases
        self._files = [JsonFile(folder / name) for name in ("opencode.json", "opencode.jsonc")]
        self._file = self._files[self.seen[self._files[1].path] is not None]
        """The second overrides the first."""

    def reload(self) -> OpenCodeConfiguration:
        return OpenCodeConfiguration(self.home, self._settings_folder, self._databases)

    def user_files(self) -> list[SettingsFile]:
        return [*self._files]

    @property
    def shim(self) -> Shim:
        folder, plugins = self._settings_folder / "slimtui", self._settings_folder / "plugins"
        shared = {folder / source.name: source for source in (NODE_HOST, RESTORING)}
        return Shim(folder, shared | {plugins / _SHIM.name: _SHIM})

    @property
    def controls(self) -> Mapping[str, Control]:
        return {"compactAt": Control(self._compact_at, self._set_compact_at)}

    def _section(self, files: SeenFiles, *keys: str) -> JsonObject:
        first, second = (as_dict(file.get(files, *keys)) for file in self._files)
        return first | second

    def _declared(self) -> set[str]:
        """The settings' models, as `provider/model`."""
        return {
            f"{provider}/{name}"
            for section in _SECTIONS
            for provider in self._section(self.seen, section)
            for name in self._section(self.seen, section, provider, "models")
        }

    def _own_limit(self, files: SeenFiles, model: str) -> JsonObject:
        old, new = (self._section(files, *_limit_keys(each, model)) for each in _SECTIONS)
        return old | new

    def _place(self, files: SeenFiles, model: str, version: int) -> tuple[JsonFile, Keys] | None:
        """Where the model's limit stands, or else can go."""
        old, new = (_limit_keys(section, model) for section in _SECTIONS)
        usual = [(file, keys) for file in reversed(self._files) for keys in (new, old)]
        places = [(file, keys) for file, keys in usual if file.get(files, *keys)]
        if version != 2:
            places.append((self._file, old))
        # An entry in the new section would replace its provider's in the old one of that file.
        places += [(f, new) for f in (self._file, *self._files) if not f.get(files, *old[:2])]
        return next(iter(places), None)

    def _compact_at(self) -> int | None:
        """slimtui's own value, while a model has it. The logs show what the user has set."""
        compaction, own = self._section(self.seen, "compaction"), self.stored.controls
        found = (
            _threshold(self._own_limit(self.seen, model), compaction, version)
            for model in self._declared()
            for version in (1, 2)
        )
        return next((each for each in found if each == own.get("compactAt")), None)

    def _set_compact_at(self, draft: Draft, tokens: int) -> None:
        """It lowers input limits, since a reserve acts on every model, the smallest too."""
        compaction = self._section(draft.now, "compaction")
        if compaction.get("auto") is False:
            problem = _("compaction is switched off in {file}")
            raise SlimtuiError(problem.format(file=self._file.path))
        largest, version = self._largest_prompts()
        limits = self._limits(draft.now, largest)
        thresholds = dict[str, int | None].fromkeys(limits)
        places = {m: place for m in limits if (place := self._place(draft.now, m, version))}
        for model in places:
            limit = limits[model]
            if limit.get("context") and (version == 2 or limit.get("output")):
                thresholds[model] = _threshold(limit, compaction, version)
            elif version == 2:
                # Its list of models is not in a file, but a window holds any prompt that was sent.
                least = _threshold({"context": largest.get(model)} | limit, compaction, version)
                thresholds[model] = least if least > tokens else None
        keep = as_dict(compaction.get("keep"))
        kept = keep.get("tokens") or compaction.get("preserve_recent_tokens")
        models = models_to_change(draft, tokens, thresholds, as_count(kept) or 0, self._file.path)
        if not version and len(models) == len(limits) and "reserved" not in compaction:
            # No session tells the version, and their defaults differ.
            compaction["reserved"] = _RESERVE
            draft.put(self._file, ("compaction", "reserved"), _RESERVE)
        for model in models:
            most = _input_for(tokens, limits[model], compaction, version)
            file, keys = places[model]
            others = limits[model] if keys[0] == _SECTIONS[0] else {}
            for key, value in (others | {"input": most}).items():
                draft.put(file, (*keys, key), value)

    def _largest_prompts(self) -> tuple[dict[str, int], int]:
        database = OpenCodeDatabase()
        for path in sorted(self._databases, key=os.path.getmtime)[-1:]:
            with reading_database(database, str(path)) as connection:
                return database.largest_prompts(connection)
        return {}, 0

    def _limits(self, files: SeenFiles, used: Iterable[str]) -> dict[str, JsonObject]:
        """Of each of the user's models: version 1's list, overridden by the settings."""
        cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
        listed, limits = saved_list(cache / "opencode" / "models.json"), {}
        usual = as_text(self._section(files).get("model"))
        for model in sorted({*used, *self._declared(), usual} - {""}):
            provider, _slash, name = model.partition("/")
            described = as_dict(as_dict(as_dict(listed.get(provider)).get("models")).get(name))
            limit = as_dict(described.get("limit")) | self._own_limit(files, model)
            limits[model] = {key: limit[key] for key in _SIZES if as_count(limit.get(key))}
        return limits


def _limit_keys(section: str, model: str) -> tuple[str, ...]:
    provider, _slash, name = model.partition("/")
    return section, provider, "models", name, "limit"


def _threshold(limit: JsonObject, compaction: JsonObject, version: int) -> int:
    """OpenCode compacts when a reserve is all that is left of a model's limit."""
    context, most, output = (as_count(limit.get(key)) or 0 for key in _SIZES)
    if version != 2:
        reply = min(output or _LONGEST_REPLY, _LONGEST_REPLY)
        reserve = as_count(compaction.get("reserved", min(reply, _RESERVE))) or 0
        return most - reserve if most else context - reply
    size = min(most or context, context or most)
    buffer = compaction.get("buffer", compaction.get("reserved"))
    share = re.fullmatch(r"(\d+(?:\.\d+)?)%", as_text(buffer))
    own = round(size * float(share[1]) / 100) if share else as_count(buffer)
    return size - (own if own is not None and own < size else max(size * 15 // 100, 16_000))


def _input_for(tokens: int, limit: JsonObject, compaction: JsonObject, version: int) -> int:
    def threshold(most: int) -> int:
        return _threshold(limit | {"input": most}, compaction, version)

    return bisect_left(range(2**30), tokens, lo=1, key=threshold)
