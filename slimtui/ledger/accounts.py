"""Goes as soon as its last callers have switched."""

from slimtui.ledger.figures import Group

Sent = Group
