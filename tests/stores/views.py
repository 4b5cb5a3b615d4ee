"""A store as plain values, to compare two readings of it."""

from pathlib import Path

DATA = Path(__file__).resolve().parents[1] / "data"


def texts(store):
    return [result.text.load()[0] for result in store.results]


def carried(session, request):
    """The labels of what one request carried, in order."""
    return [entry.label for entry in session.entries if entry.first <= request < entry.stop]


def sends(session):
    return [entry.sends for entry in session.entries if entry.result]


def sent_tokens(store):
    entries = [entry for session in store.sessions for entry in session.entries]
    return sum(entry.sends * entry.result.text_stats.tokens for entry in entries if entry.result)


def everything(store):
    return [
        (
            (session.id, session.title, session.skipped_rows, session.gaps),
            (session.requests, session.side_requests, session.compactions, session.tools),
            (session.request_count, session.result_count),
            [(e.label, e.tokens, e.first, e.stop, e.results_until) for e in session.entries],
            [(e.features, e.text and e.text.load()) for e in session.entries],
            [
                (r.key, r.text_stats, r.origin, r.request, r.inherited, r.original, r.text.load())
                for r in session.results
            ],
            [(r.call.arguments.load(), r.details()) for r in session.results],
        )
        for session in store.sessions
    ]
