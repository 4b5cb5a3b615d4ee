"""What a reader could not read or replay, and what that means for the figures."""

from collections.abc import Mapping

from slimtui.i18n import N_, _

UNREADABLE = N_(
    "Rows that could not be read: {count}. Requests and results in them are not counted."
)
UNKNOWN_MESSAGE = N_(
    "Messages of an unknown kind: {count}. The bill is right, but they are missing from the "
    "context; a newer slimtui may know them."
)
NO_CALL = N_("Results whose call is not in the log: {count}. They are listed as the tool unknown.")
TOO_MANY_RETURNS = N_(
    "Returns to an earlier branch that were too many to follow: {count}. The bill is right; "
    "the context and savings after them are rough."
)
NO_PARENT = N_(
    "Forks whose parent's log is missing or cut short: {count}. The bill is right, but their "
    "context lacks what they inherited, so savings there are too low."
)
DROPPED_UNLOGGED = N_(
    "Times that text left the context without the log saying which, as after a long pause: "
    "{count}. The bill is right; savings in those sessions may be a little too high."
)


def describe_gaps(counts: Mapping[str, int]) -> list[str]:
    return [_(message).format(count=count) for message, count in counts.items()]
