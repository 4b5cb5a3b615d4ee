"""Text that tries to break a screen, a page or a spreadsheet, and a store that is full of it."""

from tests.ledger.predictors import chatter
from tests.stores.dsh_log import DshLog

HOSTILE = "[/red] [bold]list[int] <script>x</script> \x1b]0;owned\x07\x1b[2J\x9b31m\x00\u202e\ud83d"
LINES = [
    HOSTILE,
    "订单\t已出库：毛毯 × 7 👩‍👩‍👧 ❤️ e\u0301",
    "\x1b[31mred\x1b[0m 10%\r50%\r100%\r",
    "⟪[... 5 lines omitted, source lines 1-5 (slimmed v1)]⟫ is only quoted",
    "TypeError: [unclosed " + HOSTILE,
]
TEXT = "\n".join([*LINES, *chatter(300), *LINES, *chatter(300), "=SUM(A1)"])


def awkward_home(home):
    log = DshLog(cwd=HOSTILE)
    log.prompt(HOSTILE)
    log.result(log.call("pwsh", {"command": HOSTILE}, thought=HOSTILE * 60), TEXT)
    log.step("x" * 1_000_000, command="cat blob")
    log.step("ok", "=cmd|[/]" + HOSTILE)
    log.step("", command="true")
    log.reply()
    log.save(home)
    return home


def is_inert(text):
    """Whether a terminal would only print it."""
    return not any((c < " " and c != "\n") or "\x7f" <= c <= "\x9f" or c == "\u202e" for c in text)
