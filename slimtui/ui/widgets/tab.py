"""What the main screen needs of each tab."""

from slimtui.engines.base import BudgetOption
from slimtui.i18n import _
from slimtui.stores.model import Home
from slimtui.ui.actions import AgentAction
from slimtui.ui.jobs import Jobs
from slimtui.ui.state import AppState
from slimtui.ui.widgets.hints import Hint
from slimtui.ui.widgets.panel import Component


class Tab(Component):
    DEFAULT_CLASSES = "tab"
    BLANK = True

    def __init__(self, state: AppState, jobs: Jobs) -> None:
        super().__init__()
        self.state, self.jobs = state, jobs

    def show(self, state: AppState) -> None:
        """It is called often, so it does only what has changed."""
        raise NotImplementedError

    def hints(self) -> list[Hint]:
        raise NotImplementedError

    def take_focus(self, other: bool = False) -> None:
        """Focus the main pane or, with `other`, the one that is not focused."""
        raise NotImplementedError

    def go_back(self) -> bool:
        """Undo the innermost step that was taken in this tab; False if there is none."""
        return False

    def home_in_view(self) -> Home | None:
        """That of the result or session in view. Its settings are then the ones shown."""
        return None

    def active_budget(self) -> BudgetOption | None:
        """The budget that acts on what is in view."""
        return None


def agent_hint(state: AppState) -> Hint:
    """The key that puts the settings to work."""
    if state.config.can_apply(state.settings.engine):
        return Hint(_("apply"), AgentAction.APPLY)
    return Hint(_("switch on"), AgentAction.ON)
