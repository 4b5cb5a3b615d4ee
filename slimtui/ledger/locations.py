"""Where a session's snapshots would go. Their paths stand in markers, so they cost tokens."""

from slimtui.agents import agent_of
from slimtui.engines import get_engine
from slimtui.engines.settings import Settings
from slimtui.recovery.base import predicted_location
from slimtui.recovery.locations import Location, live_location
from slimtui.stores.model import Session, Store


def snapshot_home(store: Store) -> str:
    """Logs that are in no home, and the demo, borrow the agent's usual one."""
    return str(store.home if store.home and not store.is_demo else agent_of(store).usual_home())


def snapshot_location(store: Store, session: Session, settings: Settings) -> Location:
    home = snapshot_home(store)
    live = live_location(home, session.id)
    plugin_home = home if agent_of(store).name == "dsh" else None
    return predicted_location(get_engine(settings.engine), settings, live, plugin_home, session.id)
