"""The one kind of error that is shown to the user as it is, and words for the others."""

from slimtui.i18n import _


class SlimtuiError(ValueError):
    """Bad usage or bad data. The message names the cause and, where there is one, the fix."""


def describe(error: Exception) -> str:
    if isinstance(error, SlimtuiError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    return _("internal error: {error}; set SLIMTUI_DEBUG=1 for a trace to report").format(
        error=f"{type(error).__name__}: {error}"
    )
