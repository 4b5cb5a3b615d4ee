"""Where a session's snapshots would go. Their paths stand in markers, so they cost tokens."""

from slimtui.agents import get_agent
from slimtui.engines import get_engine
from slimtui.engines.settings import Settings
from slimtui.recovery.base import predicted_location
from slimtui.recovery.locations import Location
from slimtui.stores.model import Home, Session, Store


def snapshot_home(store: Store, home: Home) -> str:
    """Logs that are in no home, and the demo, borrow the agent's usual one."""
    is_own = home.folder and not store.is_demo
    return str(home.folder if is_own else get_agent(home.agent).usual_home())


def snapshot_location(store: Store, session: Session, settings: Settings) -> Location:
    agent, home = get_agent(session.home.agent), snapshot_home(store, session.home)
    live = agent.snapshot_location(home, session.id, str(session.path))
    plugin_home = home if agent.hosts_plugins else None
    return predicted_location(get_engine(settings.engine), settings, live, plugin_home, session.id)
