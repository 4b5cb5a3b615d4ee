"""Finding results by their text."""

from collections.abc import Sequence

from slimtui.stores.model import Progress, Result, Session, no_progress


def results_containing(
    sessions: Sequence[Session],
    text: str,
    ignore_case: bool = True,
    progress: Progress = no_progress,
) -> list[Result]:
    """The results whose original holds `text`, in the store's order and without forks' copies."""
    fold = str.lower if ignore_case else str
    wanted = fold(text)
    found = []
    for done, session in enumerate(sessions):
        progress(done, len(sessions))
        found += [
            result
            for result in session.results
            if not result.inherited and any(wanted in fold(block) for block in result.text.load())
        ]
    return found
