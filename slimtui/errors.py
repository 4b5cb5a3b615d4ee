"""The one kind of error that is shown to the user as it is."""


class SlimtuiError(ValueError):
    """Bad usage or bad data. The message names the cause and, where there is one, the fix."""
