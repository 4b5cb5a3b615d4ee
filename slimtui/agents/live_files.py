"""What `slimtui on` keeps in an agent's home, as both the commands and the live process read it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.decoding import decode_text
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

FOLDER = "slimtui"
SETTINGS_FILE = "settings.json"


class LiveSettings(NamedTuple):
    """The engine that runs live, and the values that differ from the defaults."""

    engine: str
    options: Mapping[str, Mapping[str, object]]
    """By engine, or by feature such as selective-context; keys are dotted."""

    @classmethod
    def parse(cls, data: bytes, path: Path) -> "LiveSettings":
        saved = parse_json_object(decode_text(data, str(path)), path)
        engine, options = saved.get("engine"), saved.get("options", {})
        sections = options.values() if isinstance(options, dict) else [options]
        if not isinstance(engine, str) or not all(isinstance(one, dict) for one in sections):
            problem = _('{file} must hold an "engine", and "options" for each engine by name')
            raise SlimtuiError(problem.format(file=path))
        return cls(engine, options)

    def over(self, defaults: Settings) -> Settings:
        return defaults.with_values(self.options.get(defaults.engine, {}))

    def with_settings(self, settings: Settings) -> "LiveSettings":
        return self._replace(options={**self.options, settings.engine: settings.changes()})

    def encode(self) -> bytes:
        return encode_json(self._asdict())


def parse_json_object(text: str, path: Path) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SlimtuiError(
            _("{file}: invalid JSON: {cause}").format(file=path, cause=error)
        ) from None
    if not isinstance(value, dict):
        raise SlimtuiError(_("{file} must hold one JSON object").format(file=path))
    return value


def encode_json(value: object) -> bytes:
    return f"{json.dumps(value, indent=2, ensure_ascii=False)}\n".encode()
