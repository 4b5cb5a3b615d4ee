"""Each tab is imported when it is first shown, which keeps the first frame early."""

from slimtui.ui.actions import AppAction
from slimtui.ui.widgets.tab import Tab
lazy from slimtui.ui.tabs.context import ContextTab
lazy from slimtui.ui.tabs.findings import FindingsTab
lazy from slimtui.ui.tabs.ledger import LedgerTab
lazy from slimtui.ui.tabs.tune import TuneTab


def load_tab(action: AppAction) -> type[Tab]:
    if action is AppAction.TAB_LEDGER:
        return LedgerTab
    if action is AppAction.TAB_FINDINGS:
        return FindingsTab
    if action is AppAction.TAB_TUNE:
        return TuneTab
    return ContextTab
