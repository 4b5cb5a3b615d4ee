"""The `config` of the token-slimmer row in cordis.patch.yml."""

from slimtui.engines import recovery
from slimtui.engines.options import Option
from slimtui.i18n import N_

OPTIONS = (
    Option("enabled", True, N_("Off, every result passes whole.")),
    Option(
        "maxResultTokens",
        2000,
        N_(
            "The token budget of every tool but read, before the content type's factor."
            " 0 leaves those results whole."
        ),
    ),
    Option(
        "readMaxResultTokens",
        5000,
        N_(
            "The token budget of a file read, before the content type's factor."
            " 0 leaves reads whole."
        ),
    ),
    Option(
        "headBudgetRatio",
        0.55,
        N_(
            "How much of the budget goes to the opening and closing lines."
            " Lower leaves more for the lines that score best."
        ),
        trials=(0.25, 0.85),
    ),
    Option(
        "payloadLineGuardChars",
        2000,
        N_(
            "If a line longer than this would be omitted, nothing is omitted from the result."
            " 0 turns the guard off."
        ),
        trials=(0, 8000),
    ),
    Option(
        "stripCarriageReturns",
        False,
        N_("In logs, turn each carriage return into a line break, which splits up progress bars."),
        trials=(True,),
    ),
    Option(
        "stripTrailingWhitespace",
        False,
        N_("In logs, remove spaces and tabs from the end of each line."),
        trials=(True,),
    ),
    Option(
        "foldRepeatedLines",
        False,
        N_(
            "Replace a run of equal lines by one of them and a count."
            " Acts on logs, and on everything when foldTemplatedLines is on."
        ),
        trials=(True,),
    ),
    Option("repeatedLineMinRun", 4, N_("The fewest equal lines that are folded."), minimum=2),
    Option("repeatedLineMinChars", 16, N_("Equal lines shorter than this are not folded.")),
    Option(
        "foldTemplatedLines",
        False,
        N_(
            "Replace a run of lines that differ only in numbers, times and ids by the first and"
            " a count. Acts on every result, reads included."
        ),
        trials=(True,),
    ),
    Option(
        "templatedLineMinRun", 3, N_("The fewest lines of one pattern that are folded."), minimum=2
    ),
    Option(
        "maxConsecutiveBlankLines",
        2,
        N_("In logs, the most blank lines that stay in a row; a count stands for the rest."),
    ),
    Option(
        "genericMaxLineChars",
        0,
        N_(
            "Cut the middle out of longer lines, except in reads. Dense lines such as base64 stay"
            " whole and count in payloadLinesPreserved. 0 is off."
        ),
        trials=(300, 1000),
    ),
    Option(
        "readMaxLineChars",
        0,
        N_("Cut the middle out of longer lines of a read, dense lines excepted. 0 is off."),
        trials=(300, 1000),
    ),
    Option(
        "truncatedLineHeadChars",
        200,
        N_("How many characters stay at the start of a line that is cut."),
        minimum=1,
    ),
    Option(
        "fullTextOnRepeat",
        False,
        N_("When the agent repeats a call with the same arguments, serve that result whole."),
        trials=(True,),
    ),
    Option(
        "statsPath",
        "<DSH_HOME>/token-slimmer-stats.json",
        N_("Where the plugin writes its own totals. Empty turns them off."),
    ),
    recovery.ENABLED,
    Option(
        "recovery.rootDir",
        "",
        N_("The folder for snapshots. Empty means token-slimmer-results in the dsh home."),
    ),
    recovery.MAX_BYTES._replace(
        help=N_("The most bytes that snapshots may take. Past it, results are served whole."),
    ),
    Option(
        "reasoning.strategy",
        "never",
        N_(
            "Which reasoning would be cut: none, the newest, all not yet sent, all once the cache"
            " is cold, or auto (cold after a pause, else newest)."
        ),
        choices=("never", "newest", "cold", "all", "auto"),
    ),
    Option(
        "reasoning.budgetTokens",
        500,
        N_("The tokens that a block of reasoning may keep. 0 leaves it whole."),
    ),
    Option(
        "reasoning.coldAfterMs",
        300_000,
        N_("The pause between steps, in milliseconds, after which the cache counts as cold."),
    ),
    Option(
        "reasoning.dryRun",
        True,
        N_("Only report what would be cut from reasoning. The plugin never cuts it either way."),
    ),
    Option(
        "reasoning.headRatio",
        0.55,
        N_("The share of the reasoning budget that goes to the start; the rest goes to the end."),
    ),
)
