"""Sessions predicted in another process, which leaves their figures in the cache."""

from collections.abc import Mapping
from functools import cached_property
from itertools import takewhile

from slimtui.bill.billing import has_cached_usage, session_usage
from slimtui.decoding import chosen_encoding, use_encoding
from slimtui.ledger.cache_keys import Batch
from slimtui.ledger.inputs import StoreInputs
from slimtui.ledger.scope import Scope
from slimtui.ledger.session_predictor import SessionPredictor, no_pause
from slimtui.stores.model import Home


class Worker:
    """Pickled and sent to the other process, where it opens the same store."""

    def __init__(self, inputs: StoreInputs, batches: Mapping[Home, Batch], scope: Scope) -> None:
        self._open_store, self._prices = inputs.store.open_again, inputs.prices
        self._encoding = chosen_encoding()
        self._batches, self._scope = batches, scope._replace(keys=None)

    def __call__(self, session_id: str) -> None:
        if session := self._inputs.sessions.get(session_id):
            predictor = SessionPredictor(session, self._inputs)
            predictor.totals(self._batches[session.home], self._scope, no_pause)
            self._inputs.release_texts()

    @cached_property
    def _inputs(self) -> StoreInputs:
        assert self._open_store is not None
        use_encoding(self._encoding)
        store = self._open_store()
        # The parent sums these too, from the other end.
        for session in takewhile(lambda each: not has_cached_usage(each), reversed(store.sessions)):
            session_usage(session)
        return StoreInputs(store, self._prices)
