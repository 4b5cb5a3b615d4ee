"""Something to compare: a result, a block of reasoning, or any other text of a session."""

from collections.abc import Callable
from typing import NamedTuple

from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.i18n import _
from slimtui.report.paths import is_about_a_file, short_subject
from slimtui.report.words import moment, short_id
from slimtui.stores.model import Original, Result
lazy from slimtui.engines.whole import Whole
lazy from slimtui.ledger.predictor import Predictor


class Subject(NamedTuple):
    kind: str
    """The tool, or what else it is."""
    name: str
    load: Callable[[], list[str]]
    slim: Callable[[Settings], Slimmed]
    result: Result | None = None

    @property
    def is_read(self) -> bool:
        return self.result is not None and is_read(self.result)

    @property
    def is_path(self) -> bool:
        return self.result is not None and is_about_a_file(self.result)

    def remarks(self) -> list[str]:
        """Where the text came from, if that matters."""
        result = self.result
        return [
            *([_("saved original")] * bool(result and result.original is Original.SNAPSHOT)),
            *(
                [_("approximate: the agent had cut it already")]
                * bool(result and result.approximate)
            ),
        ]

    def source(self) -> str:
        result = self.result
        if result is None or result.time is None:
            return ""
        return _("session {id} · request {step} · {time}").format(
            id=short_id(result.session_id), step=result.request + 1, time=moment(result.time)
        )


def is_read(result: Result) -> bool:
    return result.origin.tool == "read" or result.call.path is not None


def result_subject(result: Result, predictor: Callable[[], Predictor]) -> Subject:
    def slim(settings: Settings) -> Slimmed:
        return predictor().slim(result, settings)

    name = short_subject(result, result.project)
    return Subject(result.call.tool, name, result.text.load, slim, result)


def text_subject(kind: str, name: str, blocks: list[str]) -> Subject:
    whole = Whole(blocks, "text", _("shown as it is stored"))
    return Subject(kind, name, lambda: blocks, lambda _settings: whole)
