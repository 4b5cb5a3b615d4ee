"""The `config` of the noise-filter row in cordis.patch.yml."""

from slimtui.engines.options import Option
from slimtui.i18n import N_
lazy from slimtui.engines.noise_filter.javascript import compile_pattern

COMMAND_CLASSES = {
    "test": r"(?<![a-z])(?:vitest|jest|mocha|jasmine|rspec|pytest|(?:go|cargo|gradle|mvn)\s++test"
    r"|(?:npm|pnpm|yarn)\s++(?:run\s++)?test)\b",
    "build": r"\b(?:(?:npm|pnpm|yarn)\s++(?:install|ci|add|build)|tsc|webpack|esbuild|make"
    r"|(?:vite|cargo)\s++build|gradle\s++(?:build|assemble)|mvn\s++(?:install|package))\b",
    "git": r"\bgit\s++(?:log|diff|status|show)\b",
    "list": r"\b(?:find|tree)\b",
}
"""A command's class is the first whose pattern it contains, in any case."""


def _verify_pattern(pattern: str) -> None:
    compile_pattern(pattern)


OPTIONS = (
    Option(
        "applyToTools",
        ("bash",),
        N_("Without bash in this list nothing is filtered. Other tools never are, even if listed."),
    ),
    Option(
        "enableClasses",
        tuple(COMMAND_CLASSES),
        N_("The kinds of command whose output is filtered."),
        choices=tuple(COMMAND_CLASSES),
        trials=(("test", "build"), ("test",)),
    ),
    Option("minChars", 2000, N_("The plugin accepts this option and ignores it.")),
    Option(
        "minSavingsChars",
        500,
        N_("A text stays whole unless filtering removes at least this many characters."),
        trials=(2000, 8000),
    ),
    Option("headLines", 10, N_("How many of the first undecided lines stay.")),
    Option(
        "tailLines",
        10,
        N_(
            "How many of the last undecided lines stay. By a fault of the plugin, 0 keeps them all."
        ),
    ),
    Option(
        "keepPatterns",
        (),
        N_("JavaScript regular expressions, case ignored, for more lines that always stay."),
        verify=_verify_pattern,
    ),
    Option(
        "noisePatterns",
        (),
        N_("JavaScript regular expressions, case ignored, for more lines that count as noise."),
        verify=_verify_pattern,
    ),
    Option(
        "marker",
        "[dsh-token-slim] suppressed {suppressed} of {total} lines ({before} -> {after} chars);"
        " errors preserved",
        N_("The line added to a filtered text. The first of each placeholder is filled in."),
    ),
)
