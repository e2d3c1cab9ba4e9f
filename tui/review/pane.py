"""The pane in which a proposal is decided, hunk by hunk."""

from ..pane import Pane


class ReviewPane(Pane, can_focus=True):
    BORDER_TITLE = "Review"
