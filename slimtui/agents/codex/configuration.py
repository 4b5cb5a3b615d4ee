"""Codex has no setting that slimtui can change."""

from pathlib import Path

from slimtui.agents.installing import Configuration
from slimtui.i18n import _


def load(home: Path | None, profile: str | None = None) -> Configuration:
    refusal = _(
        "Codex cannot replace a tool's result on its current models, so slimtui cannot run "
        "inside it. Nothing is changed."
    )
    return Configuration(home, refusal)
