"""A palette as a Textual theme, which is how it reaches every widget."""

from rich.color import Color
from textual.theme import BUILTIN_THEMES, Theme

from slimtui.ui.themes import Palette


class PaletteTheme(Theme):
    """Textual's own widgets, the inputs and notifications, get the palette's colours."""

    def __init__(self, palette: Palette) -> None:
        colors = {role: _css(color) for role, color in palette.colors.items()}
        is_ansi = palette.colors["background"].is_default
        variables = {"block-cursor-background": colors["primary"]}
        if is_ansi:
            variables = BUILTIN_THEMES["ansi-dark"].variables
        super().__init__(
            f"slimtui-{palette.name}",
            primary=colors["primary"],
            warning=colors["warning"],
            error=colors["bad"],
            success=colors["good"],
            accent=colors["accent"],
            foreground=colors["foreground"],
            background=colors["background"],
            surface=colors["surface"],
            panel=colors["surface"],
            dark=palette.dark,
            variables=variables | {"faint": colors["faint"]},
            ansi=is_ansi,
        )
        self.palette = palette


def palette_of(theme: Theme) -> Palette:
    assert isinstance(theme, PaletteTheme)
    return theme.palette


def _css(color: Color) -> str:
    is_terminals_own = color.is_system_defined or color.is_default
    return f"ansi_{color.name}" if is_terminals_own else color.get_truecolor().hex
