"""What every session's figures need of the rest of its store, each made when first wanted."""

from functools import cache, cached_property

from slimtui.bill.billing import Billing
from slimtui.bill.prices import Prices, load_prices
from slimtui.ledger.cache_keys import code_key, digest
from slimtui.ledger.replay.locations import snapshot_home
from slimtui.stores.model import Session, Store
lazy from slimtui.ledger.replay.loaded import Loaded
lazy from slimtui.ledger.replay.session import StoreReplay


class StoreInputs:
    def __init__(
        self, store: Store, prices: Prices | None = None, earlier: StoreInputs | None = None
    ) -> None:
        self.store = store
        self._prices: Prices | None = prices or (earlier._prices if earlier else None)
        self._loaded: Loaded | None = earlier._loaded if earlier else None
        self.sessions = {session.id: session for session in store.sessions}
        self._home_key = cache(lambda home: digest((code_key(), snapshot_home(store, home))))

    @cached_property
    def prices(self) -> Prices:
        return self._prices or load_prices(None)

    @cached_property
    def billing(self) -> Billing:
        return Billing(self.store.sessions, self.prices)

    @cached_property
    def replay(self) -> StoreReplay:
        """Cached figures need neither this nor the modules behind it."""
        self._loaded = self._loaded or Loaded()
        return StoreReplay(self.store, self._loaded)

    def release_texts(self) -> None:
        if self._loaded:
            self._loaded.clear()

    def key(self, session: Session) -> str:
        """Of all that slimming a session depends on, its own log and the settings aside."""
        key: str = self._home_key(session.home)
        parents = sorted(session.inherits_from & self.sessions.keys())
        return digest((key, [self.sessions[name].identity for name in parents])) if parents else key
