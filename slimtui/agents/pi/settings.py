"""What pi's own files say: where its sessions are, and each model's window."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
lazy import shutil

from slimtui.errors import SlimtuiError
lazy from slimtui.agents.installing.files import SeenFiles
lazy from slimtui.agents.installing.json_file import JsonFile
lazy from slimtui.agents.installing.per_model import saved_list
lazy from slimtui.stores.logs.values import JsonObject, as_count, as_dict, as_dicts, as_text

_CATALOGUE = "node_modules/@earendil-works/pi-ai/dist/providers/data"
_INSTALLS = (
    "",
    "node_modules/@earendil-works/pi-coding-agent",
    "global/*/.pnpm",
    "global/*/*/node_modules/.pnpm",
    "install/global",
    "install/releases/*",
)
"""From a folder above the program: npm's two layouts, pnpm's two, bun's and pi's installer's."""
_CUSTOM_WINDOW = 128_000
_LATEST_LOGS, _LATEST_BYTES = 20, 2**19
_USED_MODEL = rb'"provider":"([^"\\]+)","model(?:Id)?":"([^"\\]+)"'


def moved_sessions(home: Path, named: str = "") -> list[Path]:
    """The folder that is `named`, or else set. A relative one lies in each project."""
    with suppress(OSError, SlimtuiError):
        named = named or as_text(JsonFile(home / "settings.json").get(SeenFiles(), "sessionDir"))
    return [folder for folder in [Path(os.path.expanduser(named))] if folder.is_absolute()]


def windows_in_use(home: Path, files: SeenFiles) -> dict[str, int]:
    """By `provider/model`; 0 where it is not known."""
    custom = as_dict(JsonFile(home / "models.json").get(files, "providers"))
    windows = {}
    for model in sorted(_models_in_use(home, files, custom)):
        provider, _slash, name = model.partition("/")
        own = as_dict(custom.get(provider))
        override = {"id": name} | as_dict(as_dict(own.get("modelOverrides")).get(name))
        declared = [{"contextWindow": _CUSTOM_WINDOW} | each for each in _models_of(own)]
        # With too large a reserve pi would compact all the time, so the smaller window counts.
        windows[model] = next(_windows(name, [override, *declared]), 0) or min(
            _windows(name, _listed(home, provider)), default=0
        )
    return windows


def _models_in_use(home: Path, files: SeenFiles, custom: JsonObject) -> set[str]:
    """Those that the settings name, the user's own, and those of the latest sessions."""
    settings = as_dict(JsonFile(home / "settings.json").get(files))
    models = set(as_dict(as_dict(settings.get("compaction")).get("modelOverrides")))
    if all(named := [as_text(settings.get(key)) for key in ("defaultProvider", "defaultModel")]):
        models.add("/".join(named))
    for provider, declared in custom.items():
        models.update(f"{provider}/{model.get('id')}" for model in _models_of(declared))
    logs = [*home.glob("sessions/*/*.jsonl")]
    logs += [log for folder in moved_sessions(home) for log in folder.glob("*.jsonl")]
    for log in sorted(logs, key=os.path.basename)[-_LATEST_LOGS:]:
        with suppress(OSError), log.open("rb") as file:
            file.seek(max(log.stat().st_size - _LATEST_BYTES, 0))
            found = re.findall(_USED_MODEL, file.read())
            models.update(b"/".join(names).decode(errors="replace") for names in found)
    return models


def _listed(home: Path, provider: str) -> Iterator[JsonObject]:
    """In the list that pi last fetched, and in the one that it came with."""
    yield from _models_of(saved_list(home / "models-store.json").get(provider))
    program = shutil.which("pi")
    for folder in Path(program).resolve().parents if program else ():
        found = [path for each in _INSTALLS for path in folder.glob(os.path.join(each, _CATALOGUE))]
        for catalogue in found:
            for by_name in saved_list(catalogue / f"{provider}.json").values():
                yield from as_dicts(list(as_dict(by_name).values()))
        if found:
            return


def _windows(name: str, models: Iterable[JsonObject]) -> Iterator[int]:
    sizes = (model.get("contextWindow") for model in models if model.get("id") == name)
    return filter(None, map(as_count, sizes))


def _models_of(provider: object) -> list[JsonObject]:
    return as_dicts(as_dict(provider).get("models"))
