"""A store as plain values, to compare two readings of it."""

import re
from compression import zstd
from contextlib import suppress
from pathlib import Path

from slimtui.folders import user_folder
from slimtui.stores.cache import Cache

DATA = Path(__file__).resolve().parents[1] / "data"


def cached_files():
    return sorted(path for path in user_folder("cache").rglob("*") if path.is_file())


def empty_cache():
    Cache().run("DELETE FROM kept")


def cached_names():
    return sorted(Cache().run("SELECT log, name FROM kept"))


def is_cached(word):
    """Whether any file of the cache has `word`, compressed or not, in use or left over."""
    for file in cached_files():
        found = [data := file.read_bytes()]
        for frame in re.finditer(b"\\(\xb5/\xfd", data):
            with suppress(zstd.ZstdError):
                found.append(zstd.ZstdDecompressor().decompress(data[frame.start() :]))
        if any(word.encode() in each for each in found):
            return True
    return False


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
