"""What the levers ask of a session's texts, answered by the engine's replay."""

from collections.abc import Iterator, Mapping

from slimtui.engines.settings import Settings
from slimtui.ledger.cache_keys import batch_of
from slimtui.ledger.scope import Scope
from slimtui.ledger.session_predictor import SessionPredictor, no_pause
from slimtui.levers.base import EngineSaving
from slimtui.stores.model import Session


class ReplayedTexts:
    def __init__(self, sessions: Mapping[str, SessionPredictor], scope: Scope) -> None:
        self._sessions, self._scope = sessions, scope._replace(keys=None)

    def key(self, session: Session, engine: Settings) -> str:
        return self._sessions[session.id].sums_name(batch_of((engine,)), self._scope) or ""

    def engine_saving(self, session: Session, engine: Settings) -> EngineSaving:
        summary = self._sessions[session.id].summary(batch_of((engine,)), self._scope, no_pause)
        totals = summary.totals
        money = totals.money_saved_net - totals.money_recorded
        return EngineSaving(summary.beyond_logged, money, totals.hiddenTokens, totals.findings)

    def edits(self, session: Session) -> Iterator[tuple[int, int]]:
        return ((edit.edit, edit.read) for edit in self._sessions[session.id].edits())
