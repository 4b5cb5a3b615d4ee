"""What `slimtui on` keeps in an agent's home, as both the commands and the live process read it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.decoding import decode_text
from slimtui.engines import get_engine
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

FOLDER = "slimtui"
SETTINGS_FILE = "settings.json"
RECORD_FILE = "installed.json"
ERROR_FILE = "latest-error.json"
HEARTBEAT_FILE = "latest-call"
"""What became of the latest results; see `live_record`."""
LAUNCH_FILE = "launch.json"
LINK = Path(__file__).with_name("link.mjs")
PROTOCOL = 1
"""As in link.mjs. Raise both when a shim that is installed would no longer be understood."""
ENABLED = "enabled"
NO_ENGINE = ""
"""With this for an engine, every result stays whole."""


class LiveSettings(NamedTuple):
    """The engine that runs live, and the values that differ from the defaults."""

    engine: str
    options: Mapping[str, Mapping[str, object]]
    """By engine, or by feature such as selective-context; keys are dotted."""
    controls: Mapping[str, Any] = {}
    """The levers' options that slimtui has set. The shim serves those that the agent lacks."""

    @classmethod
    def parse(cls, data: bytes | None, path: Path) -> LiveSettings:
        if data is None:
            raise SlimtuiError(_("{file} is missing or damaged").format(file=path))
        saved = parse_json_object(decode_text(data, str(path)), path)
        engine, options = saved.get("engine"), saved.get("options", {})
        sections = options.values() if isinstance(options, dict) else [options]
        if not isinstance(engine, str) or not all(isinstance(one, dict) for one in sections):
            problem = _('{file} must hold an "engine", and "options" for each engine by name')
            raise SlimtuiError(problem.format(file=path))
        if not isinstance(controls := saved.get("controls", {}), dict):
            raise SlimtuiError(_("{file} is missing or damaged").format(file=path))
        return cls(engine and get_engine(engine).name, options, controls)

    def over(self, defaults: Settings, lenient: bool = False) -> Settings:
        """`defaults` under the saved values. A bad one raises, unless `lenient`."""
        for key, value in self.options.get(defaults.engine, {}).items():
            try:
                if key != ENABLED or key in defaults.options:
                    defaults = defaults.with_values({key: value})
            except SlimtuiError:
                if not lenient:
                    raise
        return defaults

    def is_enabled(self, feature: str) -> bool:
        return self.options.get(feature, {}).get(ENABLED) is True

    def with_settings(self, settings: Settings) -> LiveSettings:
        name = settings.engine
        values = {k: list(v) if isinstance(v, tuple) else v for k, v in settings.changes().items()}
        if ENABLED not in settings.options and self.is_enabled(name):
            values[ENABLED] = True
        return self._replace(options={**self.options, name: values})

    def with_enabled(self, feature: str, is_enabled: bool) -> LiveSettings:
        values = {**self.options.get(feature, {}), ENABLED: is_enabled}
        return self._replace(options={**self.options, feature: values})

    def encode(self) -> bytes:
        return encode_json({k: v for k, v in self._asdict().items() if v or k != "controls"})


NO_SETTINGS = LiveSettings(NO_ENGINE, {})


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
