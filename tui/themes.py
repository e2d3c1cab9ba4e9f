"""The two themes. Panes take their colours from these variables and name none of their own."""

from textual.theme import Theme

THEMES = (
    Theme(
        name="dark",
        dark=True,
        primary="#7fb0f5",
        secondary="#b9a2f0",
        accent="#6fd0c8",
        success="#7ccf8e",
        warning="#e8bf6a",
        error="#f08a8a",
        foreground="#d8dde6",
        background="#14171d",
        surface="#1b1f27",
        panel="#252b36",
        variables={
            "border-blurred": "#39414f",
            "block-cursor-background": "#2f4468",
            "block-cursor-foreground": "#f0f3f8",
            "block-cursor-blurred-background": "#252b36",
            "scrollbar": "#39414f",
            "scrollbar-background": "#14171d",
        },
    ),
    Theme(
        name="light",
        dark=False,
        primary="#1f5fbf",
        secondary="#6f48c0",
        accent="#0d7a74",
        success="#1c7a38",
        warning="#946200",
        error="#bf2f36",
        foreground="#22272f",
        background="#fcfcfa",
        surface="#f2f3f2",
        panel="#e4e7ea",
        variables={
            "border-blurred": "#c3c9d1",
            "block-cursor-background": "#cfe0fa",
            "block-cursor-foreground": "#14171d",
            "block-cursor-blurred-background": "#e4e7ea",
            "scrollbar": "#c3c9d1",
            "scrollbar-background": "#fcfcfa",
        },
    ),
)
