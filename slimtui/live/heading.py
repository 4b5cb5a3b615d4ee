"""The line that says which agent a plan or a status is about."""

from slimtui.agents import get_agent
from slimtui.report.charts import Sentence
from slimtui.stores.model import Home


def home_heading(home: Home) -> Sentence:
    return Sentence(f"{get_agent(home.agent).title} · {home.folder}", "accent")
