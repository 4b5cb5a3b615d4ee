"""Goes as soon as its last callers have switched."""

PLUGIN = "token-slimmer"
