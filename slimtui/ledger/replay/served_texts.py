"""What the model would have received in a long session, kept so that a replay can go on from it.

An engine that uses the context would otherwise slim all of it again whenever the log has grown.
"""

from slimtui.ledger.cache_keys import Batch
from slimtui.ledger.replay.session import Job, SessionReplay

LONGEST_REPLAYED = 100
"""Results. So many are slimmed again in less time than a user notices."""


class ServedTexts:
    """One batch of settings has the cache's place at a time, since the texts are large."""

    def __init__(self, replay: SessionReplay, batch: Batch, rows_name: str, job: Job) -> None:
        self._replay, self._batch, self._rows_name, self._job = replay, batch, rows_name, job
        self._name = f"served {batch.engine} {job.is_many}"

    def restore(self, requests: int, history: int) -> None:
        """If they were saved when the session had so many requests, and this history."""
        saved = self._replay.session.cache.load_earlier(self._name)
        if saved and saved[0] == (self._rows_name, requests, history):
            _made_from, start, texts = saved
            results = self._replay.session.results[start:]
            for settings, served in zip(self._batch.settings, texts, strict=True):
                self._job.served_before[settings] = dict(zip(results, served, strict=False))

    def save(self, history: int) -> None:
        replay, session = self._replay, self._replay.session
        lifetimes, requests = replay.lifetimes, len(session.requests)
        stretch = lifetimes.stretch_of(len(session.results) - 1)
        if len(stretch) > LONGEST_REPLAYED:
            # `history` vouches only for what a request has carried.
            stop = next((p for p in stretch if lifetimes.arrivals[p] >= requests), stretch.stop)
            texts = [
                [replay.served_text(p, settings, self._job) for p in range(stretch.start, stop)]
                for settings in self._batch.settings
            ]
            made_from = self._rows_name, requests, history
            session.cache.save(self._name, (made_from, stretch.start, texts))
