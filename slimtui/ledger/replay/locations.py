"""Where a session's snapshots would go. Their paths stand in markers, so they cost tokens."""

from slimtui.agents import agent_of
from slimtui.engines import get_engine
from slimtui.engines.settings import Settings
from slimtui.recovery.base import predicted_location
from slimtui.recovery.locations import Location
from slimtui.stores.model import Session, Store


def snapshot_home(store: Store) -> str:
    """Logs that are in no home, and the demo, borrow the agent's usual one."""
    return str(store.home if store.home and not store.is_demo else agent_of(store).usual_home())


def snapshot_location(store: Store, session: Session, settings: Settings) -> Location:
    agent, home = agent_of(store), snapshot_home(store)
    live = agent.snapshot_location(home, session.id, str(session.path))
    plugin_home = home if agent.hosts_plugins else None
    return predicted_location(get_engine(settings.engine), settings, live, plugin_home, session.id)
