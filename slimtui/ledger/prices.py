"""The dated price table that every sum of money comes from."""

import tomllib
from fnmatch import fnmatchcase
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.decoding import decode_text
from slimtui.errors import SlimtuiError
from slimtui.folders import user_folder
from slimtui.i18n import _


class Rates(NamedTuple):
    """Per million tokens; None where the table gives no rate."""

    hit: float | None = None
    miss: float | None = None
    output: float | None = None


class Prices(NamedTuple):
    date: str
    currency: str
    models: dict[str, Rates]
    """By a pattern of the model's name, such as `deepseek*`; the first that fits holds."""
    path: Path | None = None

    def rates_for(self, model: str) -> Rates | None:
        fitting = (name for name in self.models if fnmatchcase(model.lower(), name.lower()))
        return self.models.get(next(fitting, ""))

    def money(self, amount: float | None) -> str:
        if amount is None:
            return _("unknown")
        digits = 2 if abs(amount) >= 10 or not amount else 4 if abs(amount) >= 0.001 else 6
        return f"{'-' * (amount < 0)}{self.currency}{abs(amount):,.{digits}f}"


BUILT_IN = Prices("2027-01-02", "¥", {"*deepseek*": Rates(hit=0.04, miss=2)})
"""The rates that token-slimmer's authors use, as noted on that date. They give none for output."""


def user_prices() -> Path:
    return user_folder("config") / "prices.toml"


def load_prices(path: Path | None = None) -> Prices:
    """The table at `path`, else the user's own, else the built-in one."""
    if path is None and not user_prices().exists():
        return BUILT_IN
    path = path or user_prices()
    text = decode_text(path.read_bytes(), str(path))
    try:
        data = tomllib.loads(text)
        models = data.get("models")
        if not (data.get("date") and data.get("currency") and isinstance(models, dict)):
            raise ValueError(_("it needs a date, a currency and a [models] table"))
        rates = {name: _rates(name, entry) for name, entry in models.items()}
    except (ValueError, RecursionError) as error:
        raise SlimtuiError(f"{path}: {error}") from None
    return Prices(str(data["date"]), str(data["currency"]), rates, path)


def _rates(model: str, entry: Any) -> Rates:
    if not isinstance(entry, dict) or not all(
        key in Rates._fields and type(rate) in (int, float) and isfinite(rate) and rate >= 0
        for key, rate in entry.items()
    ):
        raise ValueError(
            _("{model} takes hit, miss and output, each a number from 0").format(model=model)
        )
    return Rates(**entry)
