"""What a request costs: by the user's own table where it names the model, else by list prices."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple
lazy import tomllib

from slimtui.bill.price_list import Rates, listed_currencies, listed_rates, price_list
from slimtui.errors import SlimtuiError
from slimtui.folders import user_folder
from slimtui.i18n import _
lazy from slimtui.decoding import decode_text

_SIGNS = {
    **dict.fromkeys(("USD", "US$"), "$"),
    **dict.fromkeys(("CNY", "RMB", "CN¥", "￥", "元"), "¥"),
}


class Prices(NamedTuple):
    own: Mapping[str, Rates] = {}
    """The user's rates by a pattern such as `deepseek*`; the first that fits holds."""
    own_currency: str = ""
    own_date: str = ""
    path: Path | None = None
    currency: str = "$"
    """That of every total. What has no price in it is listed apart, and never added."""

    @property
    def date(self) -> str:
        return self.own_date or price_list().date

    def for_usage(self, tokens_by_model: Mapping[str, int]) -> Prices:
        """These prices in the currency that covers the most tokens.

        Of currencies that cover as many, the user's comes first, and then yuan, which only
        DeepSeek states.
        """
        if not any(map(self._currencies, tokens_by_model)):
            return self

        choices = [self._replace(currency=sign) for sign in (self.own_currency, "¥", "$")]
        return max(choices, key=lambda prices: prices.tokens_priced(tokens_by_model))

    def tokens_priced(self, tokens_by_model: Mapping[str, int]) -> int:
        """In `currency`, with one more for each model, which may have reported none."""
        used = tokens_by_model.items()
        return sum(1 + tokens for model, tokens in used if self.currency in self._currencies(model))

    def currency_of(self, model: str) -> str:
        """That of the totals, unless the model is priced only in another."""
        currencies = self._currencies(model)
        return currencies[0] if currencies and self.currency not in currencies else self.currency

    def own_rates(self, model: str) -> Rates | None:
        fitting = (name for name in self.own if fnmatchcase(model.lower(), name.lower()))
        return next((self.own[name] for name in fitting), None)

    def rates_for(
        self,
        model: str,
        time: float | None = None,
        prompt_size: int = 0,
        tier: str = "",
        is_regional: bool = False,
    ) -> Rates | None:
        """In the currency that `currency_of` gives; None for a request without a price."""
        listed = listed_rates(model, self.currency_of(model), time, prompt_size, tier, is_regional)
        own = self.own_rates(model)
        if own is None:
            return listed
        # In a user's table `miss` has always included cache writes.
        unnamed = (listed or Rates())._replace(
            **({} if own.miss is None else {"write_5m": own.miss, "write_1h": own.miss})
        )
        return Rates(*(b if a is None else a for a, b in zip(own, unnamed, strict=True)))

    def money(self, amount: float | None) -> str:
        return show_money(amount, self.currency)

    def _currencies(self, model: str) -> list[str]:
        return listed_currencies(model) if self.own_rates(model) is None else [self.own_currency]


def show_money(amount: float | None, currency: str) -> str:
    if amount is None:
        return _("unknown")
    digits = 2 if abs(amount) >= 0.1 or not amount else 4 if abs(amount) >= 0.001 else 6
    return f"{'-' * (amount < 0)}{currency}{abs(amount):,.{digits}f}"


def user_prices() -> Path:
    return user_folder("config") / "prices.toml"


def load_prices(path: Path | None = None) -> Prices:
    """The list prices, under the table at `path` or else the user's own, if there is one."""
    if path is None and not user_prices().exists():
        return Prices()
    path = path or user_prices()
    text = decode_text(path.read_bytes(), str(path))
    try:
        data = tomllib.loads(text)
        models = data.get("models")
        if not (data.get("date") and data.get("currency") and isinstance(models, dict)):
            raise ValueError(_("it needs a date, a currency and a [models] table"))
        own = {name: _rates(name, entry) for name, entry in models.items()}
    except (ValueError, RecursionError, OverflowError) as error:
        raise SlimtuiError(f"{path}: {error}") from None
    currency = "".join(filter(str.isprintable, str(data["currency"])))
    currency = _SIGNS.get(currency.strip().upper(), currency)
    return Prices(own, currency, str(data["date"]), path, currency)


def _rates(model: str, entry: Any) -> Rates:
    if not isinstance(entry, dict) or not all(
        key in Rates._fields and type(rate) in (int, float) and isfinite(rate) and rate >= 0
        for key, rate in entry.items()
    ):
        message = _("{model} takes hit, miss, output, write_5m and write_1h, each a number from 0")
        raise ValueError(message.format(model=model))
    return Rates(**entry)
