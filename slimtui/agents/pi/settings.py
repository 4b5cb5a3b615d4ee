"""What pi's own files say: where its sessions are, and each model's window."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
lazy import shutil

from slimtui.errors import SlimtuiError
lazy from slimtui.agents.installing.files import SeenFiles
lazy from slimtui.agents.installing.json_file import JsonFile
lazy from slimtui.stores.logs.values import as_count, as_row, as_rows, as_text

USUAL_RESERVE = 16_384

_PACKAGES = "node_modules/@earendil-works"
_CATALOGUE = "pi-ai/dist/providers/data"
_CUSTOM_WINDOW = 128_000
_LATEST_LOGS = 20
_USED_MODEL = rb'"provider":"([^"\\]+)","model(?:Id)?":"([^"\\]+)"'


def session_folder(home: Path) -> str:
    path = home / "settings.json"
    with suppress(OSError, SlimtuiError):
        if path.is_file():
            return as_text(JsonFile(path).get(SeenFiles(), "sessionDir"))
    return ""


def models_in_use(home: Path, files: SeenFiles) -> set[str]:
    """As `provider/model`: the default one, the user's own, and those of the latest sessions."""
    settings = as_row(JsonFile(home / "settings.json").get(files))
    named = [as_text(settings.get(key)) for key in ("defaultProvider", "defaultModel")]
    models = {"/".join(named)} if all(named) else set()
    for provider, declared in _custom_providers(home, files).items():
        models.update(f"{provider}/{model.get('id')}" for model in _models_of(declared))
    for log in sorted(home.glob("sessions/*/*.jsonl"), key=os.path.basename)[-_LATEST_LOGS:]:
        with suppress(OSError), log.open("rb") as rows:
            found = filter(None, map(re.compile(_USED_MODEL).search, rows))
            models.update(b"/".join(match.groups()).decode(errors="replace") for match in found)
    return models


def window_of(model: str, home: Path, files: SeenFiles) -> int | None:
    """From the user's models, else the list that pi last fetched, else the one it came with."""
    provider, _slash, name = model.partition("/")
    custom = as_row(_custom_providers(home, files).get(provider))
    override = as_row(as_row(custom.get("modelOverrides")).get(name))

    def descriptions() -> Iterator[dict[str, Any]]:
        yield {"id": name} | override
        yield from ({"contextWindow": _CUSTOM_WINDOW} | each for each in _models_of(custom))
        yield from _models_of(JsonFile(home / "models-store.json").get(files, provider))
        for folder in _catalogues():
            for by_name in as_row(JsonFile(folder / f"{provider}.json").get(files)).values():
                yield from as_rows(list(as_row(by_name).values()))

    sizes = (each.get("contextWindow") for each in descriptions() if each.get("id") == name)
    return next(filter(None, map(as_count, sizes)), None)


def _custom_providers(home: Path, files: SeenFiles) -> dict[str, Any]:
    return as_row(JsonFile(home / "models.json").get(files, "providers"))


def _models_of(provider: object) -> list[dict[str, Any]]:
    return as_rows(as_row(provider).get("models"))


def _catalogues() -> Iterator[Path]:
    """Near the program, where npm puts its packages on any system."""
    program = shutil.which("pi")
    for folder in Path(program).resolve().parents if program else ():
        yield from folder.glob(f"{_PACKAGES}/{_CATALOGUE}")
        yield from folder.glob(f"{_PACKAGES}/pi-coding-agent/{_PACKAGES}/{_CATALOGUE}")
