"""Each tab is imported when it is first shown, which keeps the first frame early."""

from slimtui.ui.actions import AppAction
from slimtui.ui.widgets.tab import Tab


def load_tab(action: AppAction) -> type[Tab]:
    if action is AppAction.TAB_LEDGER:
        from slimtui.ui.tabs.ledger import LedgerTab

        return LedgerTab
    if action is AppAction.TAB_FINDINGS:
        from slimtui.ui.tabs.findings import FindingsTab

        return FindingsTab
    if action is AppAction.TAB_TUNE:
        from slimtui.ui.tabs.tune import TuneTab

        return TuneTab
    from slimtui.ui.tabs.context import ContextTab

    return ContextTab
