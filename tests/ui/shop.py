"""A small Claude Code home that looks the same on every machine and in every time zone."""

import json
from datetime import UTC, datetime, timedelta

from tests.stores.agent_rows import save

CART = [
    line
    for n in range(110)
    for line in (
        f"def price_{n}(cart):",
        f"    total = cart.items[{n}].price * {n + 2}",
        "    return total",
        "",
    )
]
OLD_LINE = CART[241]
NEW_LINE = f"{OLD_LINE} - cart.discount"
EDITED_CART = [NEW_LINE if line == OLD_LINE else line for line in CART]
CAUSE = "ConnectionRefusedError: gateway pool exhausted"
TAX = [f"RATE_{region} = lookup('region-{region}', fallback={region})" for region in range(40)]


def service_log():
    rows = [
        f"2026-01-12T08:{n // 60:02}:{n % 60:02}Z INFO api req={n * 2654435761 % 16**8:08x} "
        f"GET /cart/{n * 7 % 90} status=200 latency={20 + n * 13 % 40}ms"
        for n in range(400)
    ]
    rows[170:170] = [
        "2026-01-12T08:02:49Z ERROR api POST /checkout status=500",
        "Traceback (most recent call last):",
        '  File "shop/checkout.py", line 88, in charge',
        "    reply = gateway.send(payload)",
        CAUSE,
    ]
    return "\n".join(rows)


def numbered(lines, first=1):
    return "\n".join(f"{number:>6}→{line}" for number, line in enumerate(lines, first))


class Conversation:
    """Its times are local, and its reported usage grows with its text."""

    def __init__(self, name, day, prompt):
        self.name, self.rows = name, []
        self.time, self.cached, self.fresh = datetime(2026, 1, day, 10), 0, 15_000
        self.say("user", prompt)

    def say(self, kind, content, message=(), **fields):
        self.time += timedelta(minutes=1)
        stamp = self.time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        row = {"type": kind, "sessionId": self.name, "cwd": "/srv/shop", "timestamp": stamp}
        self.rows.append({**row, **fields, "message": {"content": content, **dict(message)}})
        self.fresh += len(json.dumps(content, ensure_ascii=False)) * 2 // 5

    def reply(self, content="Done."):
        usage = {
            "input_tokens": 3,
            "cache_read_input_tokens": self.cached,
            "cache_creation_input_tokens": self.fresh,
            "output_tokens": 80,
        }
        self.cached, self.fresh = self.cached + self.fresh, 0
        name = f"{self.name}-{len(self.rows)}"
        self.say("assistant", content, {"id": name, "model": "claude-opus-4-6", "usage": usage})

    def call(self, tool, result, **arguments):
        call = f"toolu_{self.name}_{len(self.rows)}"
        self.reply([{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        self.say("user", [{"type": "tool_result", "tool_use_id": call, "content": result}])

    def compact(self, summary="The cart's discount is mended."):
        manual = {"compactMetadata": {"trigger": "manual"}}
        self.rows.append({"type": "system", "subtype": "compact_boundary", **manual})
        self.cached, self.fresh = 0, 15_000
        self.say("user", summary, isCompactSummary=True)

    def save(self, home):
        self.reply()
        save(home / "projects" / "shop" / f"{self.name}.jsonl", self.rows)


def shop_home(home):
    cart, tax = "/srv/shop/shop/orders/cart.py", "/srv/shop/shop/tax.py"
    first = Conversation("discount", 12, "Take the discount off the price")
    first.call("Read", numbered(CART), file_path=cart)
    first.call("Edit", "Updated.", file_path=cart, old_string=OLD_LINE, new_string=NEW_LINE)
    first.call("Read", numbered(EDITED_CART[40:], 41), file_path=cart, offset=41)
    first.call("Bash", service_log(), command="cat logs/service.log")
    first.call("Bash", "3 passed", command="pytest -q")
    first.compact()
    first.call("Bash", "On branch main", command="git status")
    first.save(home)
    second = Conversation("taxrates", 15, "Add the regional tax rates")
    second.call("Write", "Created.", file_path=tax, content="\n".join(TAX))
    second.call("Read", numbered(TAX), file_path=tax)
    second.save(home)
    return home
